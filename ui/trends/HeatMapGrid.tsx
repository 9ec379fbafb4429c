import "./heatMap.css";
import { type MouseEvent, type ReactElement, useEffect, useMemo, useRef, useState } from "react";
import type { HeatMap, HeatRow } from "../api/types";
import { day, digitsFor, quantity, shortCommit } from "../controls/words";
import { labelled, layers } from "./shading";

const LABEL_PIXELS = 76;
const DATE_PIXELS = 130;

type Props = { map: HeatMap; onOpen: (row: HeatRow) => void };
type Cell = { row: number; column: number };

function described({ rows, columns }: HeatMap, cell: Cell): string | undefined {
  const [row, run] = [rows[cell.row], columns[cell.column]];
  if (!row || !run) return undefined;
  const [value] = row.cells[cell.column] ?? [];
  const digits = digitsFor(row.usual, (value ?? 0) - row.usual);
  const measured =
    value === undefined
      ? "not measured"
      : `${quantity(value, row.unit, digits)}, usually ${quantity(row.usual, row.unit, digits)}`;
  const commit = run.commit && shortCommit(run.commit);
  return [`${row.title}: ${measured}`, day(run.time), commit, run.machine, run.commit_subject]
    .filter(Boolean)
    .join(" · ");
}

/** A row for each benchmark and a column for each run. Its last line says what the pointer is on. */
export function HeatMapGrid({ map, onOpen }: Props): ReactElement {
  const { rows, columns, marks } = map;
  const shapes = useMemo(() => layers(map), [map]);
  const [pointed, setPointed] = useState<Cell | null>(null);
  const [width, setWidth] = useState(600);
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const resizing = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width || 600));
    if (frame.current) resizing.observe(frame.current);
    return () => resizing.disconnect();
  }, []);
  const columnsIn = (pixels: number): number => Math.ceil((pixels * columns.length) / width);
  const left = (column: number): string => `${(100 * column) / columns.length}%`;
  const cellAt = ({ currentTarget, clientX, clientY }: MouseEvent): Cell => {
    const box = currentTarget.getBoundingClientRect();
    return {
      row: Math.floor(((clientY - box.top) / box.height) * rows.length),
      column: Math.floor(((clientX - box.left) / box.width) * columns.length),
    };
  };
  const dated = columns
    .map((run, column) => ({ column, words: day(run.time) }))
    .filter(({ column }) => column % columnsIn(DATE_PIXELS) === 0)
    .filter(({ column }) => (columns.length - column) * width >= LABEL_PIXELS * columns.length)
    .filter(({ words }, index, all) => words !== all[index - 1]?.words);

  return (
    <figure className="heat-map">
      <div className="heat-axis">
        {labelled(marks, columnsIn(LABEL_PIXELS)).map(({ column, kind, label, detail }) => (
          <span
            key={kind + column}
            className={kind}
            title={detail}
            style={{ left: `min(${left(column)}, 100% - 28px)` }}
          >
            {label}
          </span>
        ))}
      </div>
      <div className="heat-labels">
        {rows.map((row, index) => (
          <button
            key={row.of.subject + row.unit}
            type="button"
            className={row.is_emphasised ? "clip emphasised" : "clip"}
            data-pointed={index === pointed?.row}
            aria-label={`Open ${row.title}`}
            title={row.of.subject}
            onClick={() => onOpen(row)}
          >
            {row.label}
          </button>
        ))}
      </div>
      <div className="heat-cells" ref={frame}>
        {/* biome-ignore lint/a11y/useKeyWithClickEvents: each row's label is a button that does the same */}
        <svg
          viewBox={`0 0 ${columns.length} ${rows.length}`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`Heat map. ${[map.caption, ...marks.map(({ detail }) => detail)].join(" ")}`}
          onMouseMove={(event) => setPointed(cellAt(event))}
          onMouseLeave={() => setPointed(null)}
          onClick={(event) => {
            const row = rows[cellAt(event).row];
            if (row) onOpen(row);
          }}
        >
          {shapes.map(({ shade, path, tone, opacity }) => (
            <path key={shade ?? "missing"} d={path} className={tone} fillOpacity={opacity} />
          ))}
          {marks.map(({ column, kind }) => (
            <line key={kind + column} className={kind} x1={column} x2={column} y1={-0.3} y2={rows.length} />
          ))}
          {pointed && <rect x={pointed.column} y={pointed.row} width="1" height="0.92" />}
        </svg>
      </div>
      <div className="heat-axis dates">
        {dated.map(({ column, words }) => (
          <span key={column} style={{ left: left(column) }}>
            {words}
          </span>
        ))}
      </div>
      <figcaption>
        <span style={{ visibility: pointed ? "hidden" : undefined }}>{map.caption}</span>
        {pointed && <span className="clip pointed">{described(map, pointed)}</span>}
      </figcaption>
    </figure>
  );
}
