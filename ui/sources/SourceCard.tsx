import { type ComponentProps, type ReactElement, useState } from "react";
import { useAction } from "../api/hooks";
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
  const [panel, setPanel] = useState<Panel>(null);
  const [secret, setSecret] = useState("");
  const testing = useAction("test_source");
  const removing = useAction("remove_source");
  const signing = useAction("log_in", () => {
    setSecret("");
    setPanel(null);
    testing.mutate({ name });
  });
  const toggle = (own: Panel): ComponentProps<typeof Button> => ({
    "aria-pressed": panel === own,
    onClick: () => setPanel(panel === own ? null : own),
  });
  const tested = tested_at
    ? `${problem ? `Failed ${age(tested_at)}: ${problem}` : `Answered ${age(tested_at)}`}.`
    : "Not tested.";
  return (
    <section className="card" aria-label={name}>
      <div className="card-head">
        <h2>{name}</h2>
        <span className="muted clip grow" title={url}>
          {[SOURCE_KINDS[kind], kind === "bigquery" && `billed to ${project}`, url]
            .filter(Boolean)
            .join(" · ")}
        </span>
        <Button disabled={testing.isPending} onClick={() => testing.mutate({ name })}>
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
          <Button onClick={() => signing.mutate({ name, secret: null })}>Trust this host</Button>
        </div>
      )}
      <FailureNote failure={signing.error ?? removing.error ?? testing.error} />
      <p className="card-body" role="status">
        {testing.data ?? (testing.error ? "" : tested)}{" "}
        {fetched_at ? `Last fetch ${age(fetched_at)}.` : "Nothing fetched yet."}
      </p>
      {panel === "sign in" && (
        <form
          className="card-foot"
          onSubmit={(event) => {
            event.preventDefault();
            signing.mutate({ name, secret });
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
          disabled={removing.isPending}
          onKeep={() => setPanel(null)}
          onRemove={() => removing.mutate({ name })}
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
