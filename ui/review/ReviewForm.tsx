import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { Button } from "../controls/Button";
import { Checkbox } from "../controls/Checkbox";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { go, isAskingForReview } from "../shell/route";
import { useForm } from "../sources/useForm";

const METRICS = ["client_time", "real_time", "cpu_time", "memory"];

export function ReviewForm(): ReactElement {
  const reviewing = useForm(
    "review",
    "review",
    {
      pr: "",
      arch: "",
      metric: "",
      test: "",
      run: "",
      source: "",
      master: "",
      artifacts: "",
    },
    (value) => value.trim(),
  );
  const { typed, field } = reviewing;
  const artifacts = typed.artifacts !== "";
  const sources = useRead("sources", {}).data ?? [];
  const options = (any: string, values: string[]): [string, string][] => [
    ["", any],
    ...values.map((value): [string, string] => [value, value]),
  ];
  const named = (wanted: string): string[] =>
    sources.filter(({ kind }) => kind === wanted).map(({ name }) => name);
  const digits = /^(?:.*\/pull\/|#)?(\d+)(?:[/#?].*)?$/.exec(typed.pr)?.[1];
  const pr = Number.isSafeInteger(Number(digits)) ? digits : undefined;
  const problem = digits
    ? "No pull request has so large a number."
    : "Write it as 104350, or paste its address.";
  const [arch, metric, test, run] = [typed.arch, typed.metric, typed.test, typed.run].map(
    (value) => value || undefined,
  );
  return (
    <section className="pane" aria-label="Review a PR">
      <div className="toolbar">
        <h1>Review a PR</h1>
      </div>
      <form
        className="page"
        onSubmit={(event) => {
          event.preventDefault();
          const services = { source: typed.source || null, master: typed.master || null };
          reviewing.send(
            {
              request: {
                pr: Number(pr),
                ...services,
                filter: { arch, metric, test, run },
                artifacts,
                refresh: false,
              },
            },
            ({ investigation }) => go({ place: "investigations", item: investigation }),
          );
        }}
      >
        <p className="muted">
          Judges each row that ClickHouse's performance CI marks as changed, from{" "}
          {named("perf-ci").length > 0 ? "the workspace's" : "the public"} dashboard.
        </p>
        <div className="row">
          <Field label="Pull request" size={30} placeholder="its number or address" {...field("pr")} />
          {typed.pr !== "" && pr === undefined && (
            <span className="worse" role="status">
              {problem}
            </span>
          )}
          {named("perf-ci").length > 1 && (
            <Choice
              label="Dashboard"
              options={options("Which dashboard", named("perf-ci"))}
              {...field("source")}
            />
          )}
          {named("clickhouse").length > 1 && (
            <Choice
              label="Master"
              options={options("Which master", named("clickhouse"))}
              {...field("master")}
            />
          )}
        </div>
        <div className="row">
          <Choice
            label="Architecture"
            options={options("Both architectures", ["amd", "arm"])}
            {...field("arch")}
          />
          <Choice label="Metric" options={options("All metrics", METRICS)} {...field("metric")} />
          <Field label="Test" placeholder="all" {...field("test")} />
          <Field label="Run" placeholder="all" {...field("run")} />
        </div>
        <Checkbox
          label="Also fetch the job's artifacts, which can be large"
          checked={artifacts}
          onChange={(is) => field("artifacts").onChange(is ? "yes" : "")}
        />
        <div className="row">
          <Button primary type="submit" disabled={pr === undefined || reviewing.isPending}>
            Start the review
          </Button>
          <Button onClick={() => isAskingForReview.set(false)}>Close</Button>
        </div>
        <FailureNote failure={reviewing.error} />
      </form>
    </section>
  );
}
