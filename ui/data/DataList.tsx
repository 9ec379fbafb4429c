import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import type { PastChange } from "../api/types";
import { ListItem } from "../controls/ListItem";
import { useLongNames } from "../controls/LongName";
import { capitalised, count, day, size, withoutFolders } from "../controls/words";
import { go } from "../shell/route";
import { effectOf } from "./ChangePage";
import { changeTitle } from "./importing";

const PAGE_OF_CHANGES = 100;

export const TITLES = {
  runs: "All runs",
  tables: "Tables",
  cache: "Cached answers",
  mirror: "Mirror",
  scan: "Scan the history",
  sharing: "Shared history",
  workspace: "Workspace",
};

type Props = { selected: string; runs: number | undefined; changes: PastChange[] };

export function DataList({ selected, runs, changes }: Props): ReactElement {
  const cached = useRead("cached_results", {});
  const mirrored = useRead("mirrored", {});
  const remote = useRead("history_remote", {}).data;
  const [limit, setLimit] = useKept("data/listed", PAGE_OF_CHANGES);
  const imports = changes.filter(({ undoes }) => undoes === null);
  const listed = imports.slice(0, limit);
  const nameOf = ({ title }: PastChange): string => capitalised(withoutFolders(changeTitle(title)));
  const named = useLongNames(listed.map(nameOf));
  const [answers = [], held = []] = [cached.data, mirrored.data] as const;
  // A page without a line here has nothing to show.
  const details: Record<keyof typeof TITLES, string | undefined> = {
    runs: runs === undefined ? "…" : count(runs, "run"),
    tables: "What SQL can read",
    cache:
      answers.length > 0
        ? `${count(answers.length, "answer")}, ${size(answers.reduce((sum, own) => sum + own.size, 0))}`
        : cached.error?.message,
    mirror:
      held.length > 0
        ? [...new Set(held.map(({ only, table }) => only || table))].join("; ")
        : mirrored.error?.message,
    scan: "For a branch, tags or days",
    sharing: remote ?? "Not set up",
    workspace: "Space, downloads and repair",
  };
  const item = (id: string) => ({
    isSelected: id === selected,
    onSelect: () => go({ place: "data", item: id }),
  });
  return (
    <section className="pane list data-list" aria-label="Contents">
      <div className="toolbar">
        <h1>Data</h1>
      </div>
      <div className="scroll">
        {Object.entries(TITLES).map(([id, title]) => {
          const detail = details[id as keyof typeof TITLES];
          return (
            detail && <ListItem key={id} className="data-page" name={title} detail={detail} {...item(id)} />
          );
        })}
        {listed.length > 0 && <h2 className="list-heading">Imports and removals</h2>}
        {listed.map((change) => (
          <ListItem
            key={change.id}
            name={named(nameOf(change))}
            detail={`${effectOf(change)} · ${day(change.at)}`}
            title={changeTitle(change.title)}
            {...item(change.id)}
          />
        ))}
        {imports.length > limit && (
          <button type="button" className="list-item muted" onClick={() => setLimit(limit + PAGE_OF_CHANGES)}>
            Show earlier ones ({(imports.length - limit).toLocaleString("en")})
          </button>
        )}
      </div>
    </section>
  );
}
