import { type ReactElement, useState } from "react";
import type { Event } from "../api/types";
import { count } from "../controls/words";
import { BisectButton, Bisecting } from "./Bisecting";
import { SuspectRow } from "./SuspectRow";

const MAX_COMMITS = 5;

export function CauseCard({ event }: { event: Event }): ReactElement {
  const { commits, cause_text } = event;
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? commits : commits.slice(0, MAX_COMMITS);
  return (
    <section className="card cause" aria-label="Cause">
      <div className="card-head">
        <h2>Cause</h2>
        <span className="muted grow">{cause_text}</span>
        <BisectButton event={event} />
      </div>
      {shown.map((commit) => (
        <SuspectRow key={commit.commit} suspect={commit} />
      ))}
      {shown.length < commits.length && (
        <button type="button" className="table-row muted" onClick={() => setShowsAll(true)}>
          Show all {count(commits.length, "commit")}
        </button>
      )}
      <Bisecting event={event} />
    </section>
  );
}
