import { ArrowDown, ArrowUp, Trash2 } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";
import { cache, useStatus } from "../api/hooks";
import { useShared } from "../api/shared";
import type { Cell } from "../api/types";
import { Button, IconButton } from "../controls/Button";
import { ExportButton } from "../controls/ExportButton";
import { ProfileCell } from "../profiles/ProfileCell";
import { ReviewCell } from "../review/ReviewCell";
import { go } from "../shell/route";
import { TrendCell } from "../trends/TrendCell";
import { type Draft, type KeyedCell, keyed } from "./draft";
import { FindingsCell } from "./FindingsCell";
import { ProseCell } from "./ProseCell";
import { SaveTrouble } from "./SaveTrouble";
import { SqlCell } from "./SqlCell";

const BLANK_CELLS: [string, Cell][] = [
  ["Prose", { kind: "prose", text: "" }],
  ["SQL", { kind: "sql", name: null, sql: "", options: [] }],
  ["Findings", { kind: "findings", findings: [], options: [] }],
  [
    "Trend",
    { kind: "trend", of: { signal: "benchmark", subject: "", metric: null, place: {} }, options: [] },
  ],
  ["Profile", { kind: "profile", base: "", new: "", options: [] }],
];

function focusCell(key: number | undefined): void {
  setTimeout(() => {
    const cell = document.querySelector<HTMLElement>(`[data-cell="${key}"]`);
    (cell?.querySelector<HTMLElement>(".cm-content, textarea") ?? cell)?.focus();
  });
}

export function Notebook({ name, draft }: { name: string; draft: Draft }): ReactElement {
  const { title, cells, isDirty, failure } = useShared(draft.state);
  const [deleted, setDeleted] = useState<{ at: number; keyed: KeyedCell }[]>([]);
  const stamp = useStatus().data?.files_stamp;
  useEffect(() => {
    if (stamp) void draft.reload();
  }, [draft, stamp]);

  const splice = (at: number, removed: number, ...added: KeyedCell[]): void => {
    // The list of investigations reorders on a save, and must not take the selection with it.
    go({ place: "investigations", item: name });
    draft.edit(({ cells }) => ({ cells: cells.toSpliced(at, removed, ...added) }));
  };
  const add = (cell: Cell): void => {
    const added = keyed(cell);
    splice(cells.length, 0, added);
    focusCell(added.key);
  };
  const swap = (at: number): void => splice(at, 2, ...cells.slice(at, at + 2).reverse());
  const lastDeleted = deleted.at(-1);
  const saved = async (): Promise<void> => {
    await draft.save();
    const { failure } = draft.state.get();
    if (failure) throw failure;
  };

  return (
    <>
      <div className="toolbar">
        <span className="muted clip grow">
          investigations / {name}.md ·{" "}
          <span role="status">{failure ? "not saved" : isDirty ? "saving…" : "saved"}</span>
        </span>
        {lastDeleted && (
          <Button
            onClick={() => {
              splice(lastDeleted.at, 0, lastDeleted.keyed);
              setDeleted(deleted.slice(0, -1));
            }}
          >
            Undo delete
          </Button>
        )}
        <Button onClick={() => void cache.invalidateQueries({ queryKey: ["run_cell"] })}>
          Run local cells
        </Button>
        <ExportButton what={{ kind: "investigation", name }} before={saved}>
          Export Markdown
        </ExportButton>
      </div>
      {failure && <SaveTrouble draft={draft} failure={failure} />}
      <div className="scroll">
        <div className="page notebook">
          <input
            className="title"
            aria-label="Title"
            placeholder={name}
            value={title}
            onChange={({ target }) => draft.edit(() => ({ title: target.value }))}
          />
          {cells.map(({ key, cell }, at) => {
            const shared = {
              onChange: (cell: Cell) => splice(at, 1, { key, cell }),
              onDone: () => focusCell(cells[at + 1]?.key),
            };
            return (
              <div key={key} className="cell" data-cell={key} tabIndex={-1}>
                {cell.kind === "prose" && <ProseCell cell={cell} {...shared} />}
                {cell.kind === "sql" && <SqlCell cell={cell} {...shared} />}
                {cell.kind === "profile" && <ProfileCell cell={cell} {...shared} />}
                {cell.kind === "trend" && <TrendCell cell={cell} {...shared} />}
                {cell.kind === "review" && <ReviewCell cell={cell} {...shared} />}
                {cell.kind === "findings" && <FindingsCell cell={cell} {...shared} />}
                <div className="cell-tools">
                  <IconButton
                    icon={ArrowUp}
                    label="Move up"
                    disabled={at === 0}
                    onClick={() => swap(at - 1)}
                  />
                  <IconButton
                    icon={ArrowDown}
                    label="Move down"
                    disabled={at === cells.length - 1}
                    onClick={() => swap(at)}
                  />
                  <IconButton
                    icon={Trash2}
                    label="Delete cell"
                    onClick={() => {
                      setDeleted([...deleted, { at, keyed: { key, cell } }]);
                      splice(at, 1);
                    }}
                  />
                </div>
              </div>
            );
          })}
          <div className="row">
            {BLANK_CELLS.map(([words, cell]) => (
              <Button key={words} onClick={() => add(cell)}>
                + {words}
              </Button>
            ))}
          </div>
        </div>
      </div>
    </>
  );
}
