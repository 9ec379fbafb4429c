import { type ComponentProps, type ReactElement, useState } from "react";
import { forgetKept, useKept } from "../api/kept";
import { dismiss, type Step, useLasting } from "../api/lasting";
import type { SourceEntry } from "../api/types";
import { Button } from "../controls/Button";
import { ConfirmRemoval } from "../controls/ConfirmRemoval";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { age } from "../controls/words";
import { FetchForm } from "./FetchForm";
import { SOURCE_KINDS } from "./kinds";
import { PyroscopeForm } from "./PyroscopeForm";
import { RunsForm } from "./RunsForm";
import { ZStackForm } from "./ZStackForm";

type Panel = "sign in" | "fetch" | "remove" | null;

export function SourceCard({ source }: { source: SourceEntry }): ReactElement {
  const { name, kind, url, project, trusted, tested_at, problem, fetched_at } = source;
  const key = `source ${name}`;
  const [panel, setPanel] = useKept<Panel>(`${key} panel`, null);
  // A secret is the one thing that is not kept.
  const [secret, setSecret] = useState("");
  // The card's buttons share one outcome, so it is always that of the last.
  const acting = useLasting<string>(key);
  const test = (step: Step): Promise<string> => step("test_source", { name });
  const signIn = (secret: string | null): void =>
    acting.start(async (step) => {
      await step("log_in", { name, secret });
      setSecret("");
      setPanel(null);
      return test(step);
    });
  const remove = (): void =>
    acting.start(async (step) => {
      await step("remove_source", { name });
      forgetKept(`${key} `);
      return "";
    });
  const show = (next: Panel): void => {
    dismiss(key);
    setPanel(next);
  };
  const toggle = (own: Panel): ComponentProps<typeof Button> => ({
    "aria-pressed": panel === own,
    onClick: () => show(panel === own ? null : own),
  });
  // A test or a fetch since then, here or on the command line, knows better.
  const isOutdated = [tested_at, fetched_at].some((time) => time && Date.parse(time) > (acting.endedAt ?? 0));
  const { data: answer, error: failure } = isOutdated ? { data: undefined, error: undefined } : acting;
  const tested = tested_at
    ? `${problem ? `Failed ${age(tested_at)}: ${problem}` : `Answered ${age(tested_at)}`}.`
    : fetched_at
      ? ""
      : "Not tested.";
  return (
    <section className="card" aria-label={name}>
      <div className="card-head source-head">
        <h2 className="clip">{name}</h2>
        <span className="muted clip grow" title={url}>
          {[SOURCE_KINDS[kind], kind === "bigquery" && `billed to ${project}`, url]
            .filter(Boolean)
            .join(" · ")}
        </span>
        <Button disabled={acting.isPending} onClick={() => acting.start(test)}>
          Test
        </Button>
        {kind !== "perf-ci" && <Button {...toggle("sign in")}>Sign in</Button>}
        {kind === "bigquery" && <Button {...toggle("fetch")}>Mirror CI data</Button>}
        {["pyroscope", "zstack", "github", "gitlab", "prow"].includes(kind) && (
          <Button {...toggle("fetch")}>Fetch</Button>
        )}
        <Button {...toggle("remove")}>Remove</Button>
      </div>
      {!trusted && (
        <div className="caution row">
          <span className="grow">
            This workspace names a host that you have not approved, so your credentials are not sent to {url}.
          </span>
          <Button onClick={() => signIn(null)}>Trust this host</Button>
        </div>
      )}
      <FailureNote failure={failure} />
      <p className="card-body" role="status">
        {answer || (failure ? "" : tested)}{" "}
        {fetched_at ? `Last fetch ${age(fetched_at)}.` : "Nothing fetched yet."}
      </p>
      {panel === "sign in" && (
        <form
          className="card-foot"
          onSubmit={(event) => {
            event.preventDefault();
            signIn(secret);
          }}
        >
          <Field
            label="Secret"
            type="password"
            size={36}
            placeholder={kind === "bigquery" ? "a token, or a key file's text" : "the password or token"}
            value={secret}
            onChange={setSecret}
          />
          <span className="muted grow">
            It goes to the system's keyring.
            {kind === "bigquery" && " Without one, Google's default credentials or gcloud are used."}
          </span>
          <Button primary type="submit" disabled={secret === ""}>
            Keep it
          </Button>
        </form>
      )}
      {panel === "remove" && (
        <ConfirmRemoval
          verb={`Remove ${name}`}
          disabled={acting.isPending}
          onKeep={() => show(null)}
          onRemove={remove}
        >
          Remove {name} and its secret? What was fetched stays.
        </ConfirmRemoval>
      )}
      {panel === "fetch" && kind === "bigquery" && <FetchForm source={name} />}
      {panel === "fetch" && kind === "pyroscope" && <PyroscopeForm source={name} />}
      {panel === "fetch" && kind === "zstack" && <ZStackForm source={name} />}
      {panel === "fetch" && (kind === "github" || kind === "gitlab" || kind === "prow") && (
        <RunsForm source={name} kind={kind} />
      )}
    </section>
  );
}
