import type { ReactElement } from "react";
import type { SeriesEntry, TrendOf } from "../api/types";
import { capitalised, count, tagged } from "../controls/words";

const MOST_LISTED = 300;

export function selector({ signal, subject, metric, place }: TrendOf): TrendOf {
  return { signal, subject, metric, place };
}

export const keyOf = (of: TrendOf): string => JSON.stringify(selector(of));

type Props = { entries: SeriesEntry[]; selected?: string; onPick: (of: TrendOf) => void };

export function SeriesList({ entries, selected, onPick }: Props): ReactElement {
  return (
    <>
      {entries.slice(0, MOST_LISTED).map((entry) => (
        <button
          key={keyOf(entry) + entry.last_run}
          type="button"
          className="list-item"
          title={entry.subject}
          aria-current={keyOf(entry) === selected}
          onClick={() => onPick(selector(entry))}
        >
          <span className="two-lines">
            <span className="clip">{entry.title}</span>
            <small className="clip">
              {[
                capitalised(entry.metric ?? "test"),
                tagged(entry.variant),
                entry.runs && count(entry.runs, "run"),
                entry.rule?.mute && "muted",
              ]
                .filter(Boolean)
                .join(" · ")}
            </small>
          </span>
        </button>
      ))}
      {entries.length > MOST_LISTED && (
        <p className="card-body muted">
          The first {MOST_LISTED} of {entries.length.toLocaleString("en")}. Type a name to find another.
        </p>
      )}
    </>
  );
}
