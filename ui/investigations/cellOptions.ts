import type { Arrangement, Cell } from "../api/types";

/** The value of a word such as `on=ci` on the cell's fence. */
export function option(cell: Cell, key: string): string | undefined {
  const words = cell.kind === "prose" ? [] : cell.options;
  return words.find((word) => word.startsWith(`${key}=`))?.slice(key.length + 1);
}

/** It makes a trend cell the heat map of its suite. */
export const HEAT_MAP_OPTION = "view=heat-map";

export function isHeatMap(cell: Cell): boolean {
  return cell.kind === "trend" && cell.options.includes(HEAT_MAP_OPTION);
}

/** An empty value takes the word away. */
export function withOption(cell: Cell, key: string, value: string): Cell {
  if (cell.kind === "prose") return cell;
  const others = cell.options.filter((word) => !word.startsWith(`${key}=`));
  return { ...cell, options: value ? [...others, `${key}=${value}`] : others };
}

/** A hidden cell starts so. */
export function isCollapsed(own: { cell: Cell; isCollapsed?: boolean }): boolean {
  return own.isCollapsed ?? option(own.cell, "hide") === "all";
}

export function arrangementOf(cell: Cell): Arrangement {
  const sort = option(cell, "sort");
  return {
    sort: sort ? [sort.replace(/^[-+]/, ""), sort.startsWith("-")] : null,
    filter: option(cell, "filter") ?? "",
  };
}

export function withArrangement(cell: Cell, { sort, filter }: Arrangement): Cell {
  const [column = "", descends] = sort ?? [];
  const sign = descends ? "-" : /^[-+]/.test(column) ? "+" : "";
  return withOption(withOption(cell, "sort", sign + column), "filter", filter);
}

/** The name by which other cells read it as a table. */
export function nameOf(cell: Cell): string | null {
  return cell.kind === "sql" || cell.kind === "query" ? cell.name : null;
}

export function freeName(stem: string, cells: Cell[]): string {
  const taken = new Set(cells.map((cell) => nameOf(cell)?.toLowerCase()));
  let [name, number] = [stem, 1];
  while (taken.has(name.toLowerCase())) {
    number += 1;
    name = `${stem}_${number}`;
  }
  return name;
}

/** A few words for an outline, or for a cell that is collapsed. */
export function headline(cell: Cell): string {
  switch (cell.kind) {
    case "prose":
      return (
        cell.text
          .trim()
          .split("\n")[0]
          ?.replace(/^#+\s*/, "") || "Prose"
      );
    case "sql":
      return cell.name ?? "SQL";
    case "query":
      return cell.name ?? (cell.query || "Saved query");
    case "chart":
      return cell.spec.title ?? `Chart of ${cell.spec.of}`;
    case "trend":
      return isHeatMap(cell) ? "Heat map" : `Trend of ${cell.of.subject}`;
    case "review":
      return `Review of PR ${cell.pr}`;
    case "profile":
      return "Profile";
    case "findings":
      return "Findings";
  }
}
