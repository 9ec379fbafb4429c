import type { KeyboardEvent } from "react";
import type { Cell, TrendOf } from "../api/types";
import { freeName, HEAT_MAP_OPTION, isCollapsed, nameOf } from "./cellOptions";
import type { Draft } from "./draft";
import { keyed } from "./reconcile";

type Kind = Cell["kind"] | "heat_map";

export const CELL_KINDS: [Kind, string][] = [
  ["prose", "Prose"],
  ["sql", "SQL"],
  ["query", "Saved query"],
  ["chart", "Chart"],
  ["findings", "Findings"],
  ["trend", "Trend"],
  ["heat_map", "Heat map"],
  ["profile", "Profile"],
  ["review", "Review"],
];

/** For a frame that got the focus from someone who is typing: their next letters must not act on the cell. */
export function rest(frame: HTMLElement | null): void {
  if (!frame) return;
  frame.focus();
  frame.dataset.resting = "";
  frame.addEventListener("blur", () => delete frame.dataset.resting, { once: true });
}

/** With `toType`, the focus goes into its editor. */
export function focusCell(key: number | undefined, toType = false): void {
  setTimeout(() => {
    const cell = document.querySelector<HTMLElement>(`[data-cell="${key}"]`);
    const editor = cell?.querySelector<HTMLElement>(".cm-content, textarea");
    if (toType && !editor) rest(cell);
    else (toType ? editor : cell)?.focus();
  });
}

/** A new chart draws the nearest table above it. */
function blank(kind: Kind, cells: Cell[], at: number): Cell {
  const [options, name] = [[], freeName(kind === "sql" ? "result" : "answer", cells)];
  const of = cells.slice(0, at).map(nameOf).findLast(Boolean) ?? "";
  const series: TrendOf = { signal: "benchmark", subject: "", metric: null, place: {} };
  const blanks: Record<Kind, Cell> = {
    prose: { kind: "prose", text: "" },
    sql: { kind: "sql", name, sql: "", options },
    query: { kind: "query", name, query: "", parameters: [], options },
    chart: { kind: "chart", spec: { of, mark: null, x: null, y: null, by: null }, options },
    findings: { kind: "findings", findings: [], options },
    trend: { kind: "trend", of: series, options },
    heat_map: { kind: "trend", of: series, options: [HEAT_MAP_OPTION] },
    profile: { kind: "profile", base: "", new: "", options },
    review: { kind: "review", pr: "", options },
  };
  return blanks[kind];
}

export function addCell(draft: Draft, kind: Kind, at: number): void {
  const added = keyed(blank(kind, draft.investigation.cells, at));
  draft.splice("add", at, 0, added);
  focusCell(added.key, true);
}

/** From an editor to the next cell. After the last prose comes more prose. */
export function moveOn(draft: Draft, at: number): void {
  const [own, next] = draft.state.get().cells.slice(at);
  if (next) focusCell(next.key, true);
  else if (own?.cell.kind === "prose" && own.cell.text.trim() !== "") addCell(draft, "prose", at + 1);
}

export function moveCell(draft: Draft, at: number, by: -1 | 1): void {
  const { cells } = draft.state.get();
  const first = Math.min(at, at + by);
  if (!cells[at + by]) return;
  draft.splice("move", first, 2, ...cells.slice(first, first + 2).reverse());
  focusCell(cells[at]?.key);
}

export function duplicateCell(draft: Draft, at: number): void {
  const { cells } = draft.investigation;
  const cell = cells[at];
  if (!cell) return;
  const copy = keyed("name" in cell && cell.name ? { ...cell, name: freeName(cell.name, cells) } : cell);
  draft.splice("duplicate", at + 1, 0, copy);
  focusCell(copy.key);
}

export function deleteCell(draft: Draft, at: number): void {
  const { cells } = draft.state.get();
  draft.splice("delete", at, 1);
  focusCell((cells[at + 1] ?? cells[at - 1])?.key);
}

/** Letters act on a cell that has the focus itself. Esc leads there from its editor, and Enter back. */
export function onCellKey(event: KeyboardEvent<HTMLElement>, draft: Draft, at: number): void {
  const { cells } = draft.state.get();
  const [own, frame] = [cells[at], event.currentTarget];
  if (event.target !== frame) {
    if (event.key === "Escape" && !event.defaultPrevented) frame.focus();
    return;
  }
  if (event.key === "Escape") delete frame.dataset.resting;
  if ("resting" in frame.dataset && event.key.length === 1 && !event.ctrlKey && !event.metaKey) return;
  const step = (by: number) => (): void => focusCell(cells[at + by]?.key);
  const run = (): void => frame.querySelector<HTMLElement>("[data-run]")?.click();
  const travel = (act: () => void) => (): void => {
    act();
    const now = draft.state.get().cells;
    focusCell((now[at] ?? now.at(-1))?.key);
  };
  const actions: Record<string, () => void> = {
    j: step(1),
    k: step(-1),
    ArrowDown: step(1),
    ArrowUp: step(-1),
    "Alt+ArrowDown": () => moveCell(draft, at, 1),
    "Alt+ArrowUp": () => moveCell(draft, at, -1),
    a: () => addCell(draft, "sql", at),
    b: () => addCell(draft, "sql", at + 1),
    m: () => addCell(draft, "prose", at + 1),
    d: () => duplicateCell(draft, at),
    x: () => deleteCell(draft, at),
    c: () => draft.view(own?.key, { isCollapsed: own && !isCollapsed(own) }),
    z: travel(() => draft.undo()),
    "Ctrl+z": travel(() => draft.undo()),
    Z: travel(() => draft.redo()),
    "Ctrl+Z": travel(() => draft.redo()),
    "Ctrl+Enter": run,
    Enter: () => {
      if (event.shiftKey) run();
      else frame.querySelector<HTMLElement>(".prose > .button, .collapsed")?.click();
      focusCell(cells[event.shiftKey ? at + 1 : at]?.key, !event.shiftKey);
    },
  };
  const action =
    actions[`${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${event.key}`];
  if (!action) return;
  event.preventDefault();
  action();
}
