import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { Remembered } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { useForm } from "../sources/useForm";

/** One of a fetch's options. */
type Option = { key: string; label: string; hint: string; isList?: true; isNeeded?: true };

const since = (hint: string): Option => ({ key: "since", label: "Since", hint });
const BRANCH: Option = { key: "branch", label: "Branch", hint: "any" };
const ADDRESS: Option[] = [{ key: "url", label: "Address", hint: "https://…/data.js", isNeeded: true }];

/** By the kind of source. One that is not here has nothing that changes from day to day. */
const OPTIONS: Record<string, Option[]> = {
  bigquery: [
    since("-7d"),
    { key: "releases", label: "Releases", hint: "all", isList: true },
    { key: "detail", label: "Detail", hint: "rows, counts or jobs" },
  ],
  github: [
    { key: "workflows", label: "Workflows", hint: "all, or ci.yml", isList: true },
    BRANCH,
    { key: "artifact", label: "Artifacts", hint: "all, or junit-*" },
    since("90 days"),
  ],
  gitlab: [{ key: "jobs", label: "Jobs", hint: "all, or rspec*", isList: true }, BRANCH, since("90 days")],
  prow: [
    { key: "jobs", label: "Jobs", hint: "whole names, with commas", isList: true, isNeeded: true },
    since("200 runs"),
  ],
  pyroscope: [
    { key: "selector", label: "Selector", hint: '{service_name="shop"}', isNeeded: true },
    since("-1h"),
  ],
};

export function RememberForm({ onClose }: { onClose: () => void }): ReactElement {
  const sources = (useRead("sources", {}).data ?? []).filter(({ kind }) => kind in OPTIONS);
  const remembering = useForm<"remember", string>("new request", "remember", {});
  const { typed, field } = remembering;
  const chosen = typed.from;
  const close = (): void => {
    remembering.clear();
    onClose();
  };
  const source = chosen === undefined ? sources[0] : sources.find(({ name }) => name === chosen);
  const fields = (source && OPTIONS[source.kind]) ?? ADDRESS;
  const text = (key: string): string => typed[key]?.trim() ?? "";
  const given = fields
    .filter(({ key }) => text(key) !== "")
    .map(({ key, isList }) => [
      key,
      isList
        ? text(key)
            .split(",")
            .map((item) => item.trim())
            .filter(Boolean)
        : text(key),
    ]);
  const request: Remembered = source
    ? { kind: "fetch", source: source.name, options: Object.fromEntries(given) }
    : { kind: "import", url: text("url"), format: null, details: { tags: {} }, table: { columns: {} } };
  return (
    <form
      className="card"
      onSubmit={(event) => {
        event.preventDefault();
        remembering.send({ request }, close);
      }}
    >
      <div className="card-body">
        <div className="row">
          <Choice
            label="From"
            value={source?.name ?? ""}
            options={[
              ...sources.map(({ name }): [string, string] => [name, `From ${name}`]),
              ["", "From a web address"],
            ]}
            onChange={field("from").onChange}
          />
          {fields.map(({ key, label, hint, isNeeded }) => (
            <Field
              key={key}
              label={label}
              placeholder={hint}
              size={isNeeded ? 40 : 14}
              value={typed[key] ?? ""}
              onChange={field(key).onChange}
            />
          ))}
          <span className="grow" />
          <Button onClick={close}>Cancel</Button>
          <Button primary type="submit" disabled={fields.some((own) => own.isNeeded && text(own.key) === "")}>
            Remember
          </Button>
        </div>
        <p className="muted">It goes to driftbook.toml. Nothing is fetched until you sync.</p>
      </div>
      <FailureNote failure={remembering.error} />
    </form>
  );
}
