import type { ReactElement } from "react";
import type { SeriesEntry, TrendOf } from "../api/types";
import { ListItem } from "../controls/ListItem";
import { useLongNames } from "../controls/LongName";
import { capitalised, count, tagged } from "../controls/words";

const MAX_LISTED = 300;

export function selector({ signal, subject, metric, place }: TrendOf): TrendOf {
  return { signal, subject, metric, place };
}

export const keyOf = (of: TrendOf): string => JSON.stringify(selector(of));

function detail({ metric, variant, runs, rule }: SeriesEntry): string {
  const facts = [
    capitalised(metric ?? "test"),
    tagged(variant),
    runs && count(runs, "run"),
    rule?.mute && "muted",
  ];
  return facts.filter(Boolean).join(" · ");
}

type Props = { entries: SeriesEntry[]; selected?: string; onPick: (of: TrendOf) => void };

export function SeriesList({ entries, selected, onPick }: Props): ReactElement {
  const listed = entries.slice(0, MAX_LISTED);
  const named = useLongNames(listed.map(({ title }) => title));
  return (
    <>
      {listed.map((entry) => (
        <ListItem
          key={keyOf(entry) + entry.last_run}
          name={named(entry.title)}
          detail={detail(entry)}
          title={entry.subject}
          isSelected={keyOf(entry) === selected}
          onSelect={() => onPick(selector(entry))}
        />
      ))}
      {entries.length > MAX_LISTED && (
        <p className="card-body muted">
          The first {MAX_LISTED} of {entries.length.toLocaleString("en")}. Type a name to find another.
        </p>
      )}
    </>
  );
}
