import type { ReactElement } from "react";
import type { RunLink } from "../api/types";
import { WebLink } from "../controls/WebLink";
import { minute, shortCommit } from "../controls/words";
import { go } from "../shell/route";

/** Leads from a point to its stored run, its commit and its page. */
export function RunLinks({ run }: { run: RunLink }): ReactElement {
  return (
    <>
      <span className="muted" title="The time of its commit. Where that is unknown, the time at which it ran">
        {minute(run.time)} UTC
      </span>
      {run.commit && (
        <WebLink url={run.commit_url}>
          <code>{shortCommit(run.commit)}</code>
        </WebLink>
      )}
      {run.commit_subject && (
        <span className="clip" title={run.commit_subject}>
          {run.commit_subject}
        </span>
      )}
      <button
        type="button"
        className="link clip"
        title="Show the stored run, with its times and its machine"
        onClick={() => go({ place: "data", item: run.run_id })}
      >
        {run.source}
      </button>
      {run.url && run.url !== run.commit_url && <WebLink url={run.url}>Its page</WebLink>}
    </>
  );
}
