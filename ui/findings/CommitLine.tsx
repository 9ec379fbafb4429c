import type { ReactElement } from "react";
import type { Commit } from "../api/types";
import { WebLink } from "../controls/WebLink";
import { day, shortCommit } from "../controls/words";

/** A commit's hash as a link to its page, with its subject, its author and its day. */
export function CommitLine({ commit: { id, url, subject, author, time } }: { commit: Commit }): ReactElement {
  return (
    <>
      <WebLink url={url}>
        <code>{shortCommit(id)}</code>
      </WebLink>{" "}
      {subject} <span className="muted">{[author, time && day(time)].filter(Boolean).join(", ")}</span>
    </>
  );
}
