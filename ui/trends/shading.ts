import type { HeatMap, HeatMark } from "../api/types";

/** By shade. */
const OPACITIES = [0.1, 0.12, 0.2, 0.32, 0.46, 0.62, 0.8, 1];

export type Layer = { shade: number | null; path: string; tone: string; opacity: number };

/** One path for each shade, in a grid whose cells are 1 by 1. A missing value is a thin dash. */
export function layers({ rows }: Pick<HeatMap, "rows">): Layer[] {
  const paths = new Map<number | null, string>();
  rows.forEach(({ cells }, row) => {
    const shades = cells.map((cell) => cell?.[1] ?? null);
    let start = 0;
    shades.forEach((shade, column) => {
      if (shades[column + 1] === shade) return;
      const [top, height] = shade === null ? [row + 0.42, 0.08] : [row, 0.92];
      paths.set(shade, `${paths.get(shade) ?? ""}M${start} ${top}H${column + 1}v${height}H${start}z`);
      start = column + 1;
    });
  });
  return [...paths].map(([shade, path]) => ({
    shade,
    path,
    tone: !shade ? "plain" : shade > 0 ? "worse" : "better",
    opacity: shade === null ? 0.4 : (OPACITIES[Math.abs(shade)] ?? 1),
  }));
}

/** The marks whose labels have room. An earlier one in the list wins. */
export function labelled(marks: HeatMark[], columnsApart: number): HeatMark[] {
  const kept: HeatMark[] = [];
  for (const mark of marks) {
    if (kept.every(({ column }) => Math.abs(column - mark.column) >= columnsApart)) kept.push(mark);
  }
  return kept;
}
