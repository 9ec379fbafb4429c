import type { ReactElement } from "react";
import type { SeriesEntry, SeriesPage, TrendOf } from "../api/types";
import { ListItem } from "../controls/ListItem";
import { useLongNames } from "../controls/LongName";
import { capitalised, count, tagged } from "../controls/words";

export const LISTED = 300;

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

type Props = { page?: SeriesPage; selected?: string; onPick: (of: TrendOf) => void };

export function SeriesList({ page, selected, onPick }: Props): ReactElement {
  const { entries = [], unlisted = 0 } = page ?? {};
  const listed = entries.slice(0, LISTED);
  const more = entries.length - listed.length + unlisted;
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
      {more > 0 && (
        <p className="card-body muted">
          There are at least {more.toLocaleString("en")} more. Type a name to find one.
        </p>
      )}
    </>
  );
}
