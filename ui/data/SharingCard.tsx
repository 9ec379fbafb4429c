import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { Shared, useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { LongRun } from "../measuring/LongRun";
import { RunProgress } from "../measuring/RunProgress";

const pushing = new LongRun("push_history");
const pulling = new LongRun("pull_history");
/** The one whose progress or result is shown. */
const latest = new Shared<typeof pushing | typeof pulling>(pulling);

function push(): void {
  latest.set(pushing);
  pushing.start({ request: { remote: null } });
}

function pull(): void {
  latest.set(pulling);
  pulling.start({ request: { remote: null, since: null, branch: null } });
}

export function SharingCard(): ReactElement {
  const { data: remote, error } = useRead("history_remote", {});
  const transfer = useShared(latest);
  const state = useShared(transfer.state);
  const isIdle = Boolean(remote) && state.stage !== "running";
  return (
    <section className="card" aria-label="Shared history">
      <div className="card-head">
        <h2>Shared history</h2>
        <span className="muted grow">{remote}</span>
        <Button disabled={!isIdle} onClick={pull}>
          Pull
        </Button>
        <Button disabled={!isIdle} onClick={push}>
          Push
        </Button>
      </div>
      <div className="card-body">
        {remote === null ? (
          <p className="muted">
            To share runs with your team, name a folder, a git branch or a bucket under <code>[history]</code>{" "}
            in driftbook.toml, as in <code>remote = "origin#driftbook-history"</code>.
          </p>
        ) : (
          <p className="muted">
            A push sends your runs and the files that they came from, with their logs. Costs, paid answers and
            credentials stay here.
          </p>
        )}
        {state.stage === "done" && <p role="status">{state.reply.summary}</p>}
      </div>
      <FailureNote failure={error} />
      <RunProgress state={state} onCancel={transfer.cancel} />
      {state.stage === "done" &&
        [...new Set(state.reply.problems)].map((message) => (
          <FailureNote
            key={message}
            failure={{ kind: "input", message, help: null, position: null, sql: null }}
          />
        ))}
    </section>
  );
}
