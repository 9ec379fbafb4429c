import type { Cell } from "../api/types";
import { nameOf } from "./cellOptions";

/** A cell with a key that follows it through edits and moves, and what only this window knows of it. */
export type KeyedCell = {
  key: number;
  cell: Cell;
  /** The SQL that it last ran, once it has been edited since. */
  ran?: string;
  isCollapsed?: boolean;
};

let lastKey = 0;

export function keyed(cell: Cell): KeyedCell {
  lastKey += 1;
  return { key: lastKey, cell };
}

const GAP = "\n\n";

const textOf = ({ cell }: KeyedCell): string => (cell.kind === "prose" ? cell.text : "");
const isBlank = (own: KeyedCell): boolean => own.cell.kind === "prose" && textOf(own).trim() === "";
/** Saving trims prose, and marks the cells that it quotes. */
const asSaved = (text: string): string => text.replaceAll(" run=no", "").trim();

/** The cells as a file holds them: without blank prose, and with prose that touches as one. */
function grouped(cells: KeyedCell[]): KeyedCell[][] {
  const groups: KeyedCell[][] = [];
  for (const own of cells.filter((own) => !isBlank(own))) {
    const last = groups.at(-1);
    if (own.cell.kind === "prose" && last?.[0]?.cell.kind === "prose") last.push(own);
    else groups.push([own]);
  }
  return groups;
}

function isSame(group: KeyedCell[], cell: Cell): boolean {
  if (cell.kind !== "prose") return JSON.stringify(group[0]?.cell) === JSON.stringify(cell);
  return asSaved(group.map((own) => textOf(own).trimEnd()).join(GAP)) === asSaved(cell.text);
}

/** Of prose in several cells, those at either end that have not changed stay apart. */
function updatedProse(group: KeyedCell[], whole: string): KeyedCell[] {
  const [first, last] = [group[0], group.at(-1)];
  if (!first || !last) return [];
  const paragraphs = whole.split(GAP);
  const length = (own: KeyedCell): number => textOf(own).trimEnd().split(GAP).length;
  const holds = (own: KeyedCell, part: string[]): boolean =>
    first !== last && part.length < paragraphs.length && asSaved(part.join(GAP)) === asSaved(textOf(own));
  if (holds(first, paragraphs.slice(0, length(first))))
    return [first, ...updatedProse(group.slice(1), paragraphs.slice(length(first)).join(GAP))];
  if (holds(last, paragraphs.slice(-length(last))))
    return [...updatedProse(group.slice(0, -1), paragraphs.slice(0, -length(last)).join(GAP)), last];
  // The space that was just typed is in no file.
  const text = first === last ? whole.replace(textOf(last).trimEnd(), () => textOf(last)) : whole;
  return [{ ...first, cell: { kind: "prose", text } }];
}

function updated(group: KeyedCell[], cell: Cell): KeyedCell[] {
  if (isSame(group, cell)) return group;
  if (cell.kind === "prose") return updatedProse(group, cell.text);
  return group.map((own) => {
    const hasSameSql = own.cell.kind === "sql" && cell.kind === "sql" && own.cell.sql === cell.sql;
    return { ...own, cell, ran: hasSameSql ? own.ran : undefined };
  });
}

/** With those cells of `source` that are wanted, each after the cell that it follows there. */
function withCellsOf(
  cells: KeyedCell[],
  source: KeyedCell[],
  isWanted: (own: KeyedCell) => boolean,
): KeyedCell[] {
  const all = [...cells];
  let after = -1;
  for (const own of source) {
    if (isWanted(own)) all.splice(after + 1, 0, own);
    const at = all.findIndex(({ key }) => key === own.key);
    if (at >= 0) after = at;
  }
  return all;
}

/** The file's cells, each with the key of the one in the window that it is, or that it was made from. */
export function reconciled(shown: KeyedCell[], file: Cell[]): KeyedCell[] {
  const groups = grouped(shown);
  const matches = file.map(() => -1);
  const match = (fits: (group: KeyedCell[], cell: Cell, place: number, at: number) => boolean): void =>
    file.forEach((cell, at) => {
      if (matches[at] !== -1) return;
      matches[at] = groups.findIndex(
        (group, place) =>
          !matches.includes(place) && group[0]?.cell.kind === cell.kind && fits(group, cell, place, at),
      );
    });
  match(isSame);
  match(([own], cell) => own !== undefined && nameOf(cell) !== null && nameOf(own.cell) === nameOf(cell));
  match(
    (group, cell) => cell.kind === "prose" && group.some((own) => cell.text.includes(textOf(own).trim())),
  );
  match((_group, _cell, place, at) => {
    const before = matches.slice(0, at).findLast((other) => other >= 0) ?? -1;
    return before < place && place < (matches.slice(at).find((other) => other >= 0) ?? groups.length);
  });
  const cells = file.flatMap((cell, at) => {
    const group = groups[matches[at] ?? -1];
    return group ? updated(group, cell) : [keyed(cell)];
  });
  return withCellsOf(cells, shown, isBlank);
}

/** An earlier list of cells, with those that came and without those that went between `before` and `after`. */
export function rebased(earlier: KeyedCell[], before: KeyedCell[], after: KeyedCell[]): KeyedCell[] {
  const isIn = (cells: KeyedCell[], own: KeyedCell): boolean => cells.some(({ key }) => key === own.key);
  const kept = earlier.filter((own) => isIn(after, own) || !isIn(before, own));
  return withCellsOf(kept, after, (own) => !isIn(before, own));
}
