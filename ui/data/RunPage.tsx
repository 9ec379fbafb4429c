import "../findings/findings.css";
import type { ReactElement } from "react";
import type { RunInfo } from "../api/types";
import { Facts } from "../controls/Facts";
import { WebLink } from "../controls/WebLink";
import { count, minute, tagged } from "../controls/words";
import { CommitLine } from "../findings/CommitLine";
import { Picture } from "../review/Picture";
import { RunsCard } from "./RunsCard";
import { contentsOf } from "./runs";

function factsOf(run: RunInfo): Record<string, ReactElement | string | null> {
  const { cpu, cores, system } = run.machine;
  const time = (own: string, isShown: boolean): string =>
    `${minute(own)} UTC${isShown ? ". This is its time in Trends and in the table of runs" : ""}`;
  return {
    Holds: `${contentsOf(run)}, read as ${run.format}`,
    Lacks: run.missing_files.join(", "),
    Commit: run.commit && <CommitLine commit={run.commit} />,
    Committed: run.commit_time && time(run.commit_time, true),
    Ran: time(run.started_at, run.commit_time === null),
    Branch: run.branch,
    Label: run.label,
    Job: run.job,
    Tags: tagged(run.tags),
    Machine: [cpu, cores && count(cores, "core"), system].filter(Boolean).join(", "),
    Page: run.url && <WebLink url={run.url}>{run.url}</WebLink>,
    Id: <code>{run.run_id}</code>,
  };
}

/** Without a run, it says that the one asked for is gone. */
export function RunPage({ run, id }: { run: RunInfo | undefined; id: string }): ReactElement {
  return (
    <>
      {run ? (
        <section className="card" aria-label="Run">
          <div className="card-head">
            <h2 className="whole">{run.source}</h2>
          </div>
          <div className="card-body">
            <dl className="facts">
              <Facts facts={factsOf(run)} />
            </dl>
          </div>
          {run.format === "svg" && <Picture run={id} name={run.source} />}
        </section>
      ) : (
        <p className="muted">The run {id} is not stored.</p>
      )}
      <RunsCard runs={run ? [run] : []} keptAs={`data/${id}`} />
    </>
  );
}
