import "./sql.css";
import { type ReactElement, type ReactNode, useState } from "react";
import { Resizer } from "./Resizer";
import { ROW_HEIGHT, type RowWindow } from "./rowWindow";

export type GridColumn = { name: string; width: number; isNumber?: boolean };

type Props = {
  label: string;
  columns: GridColumn[];
  total: number;
  window: RowWindow;
  cells: (row: number) => ReactNode[];
  /** The sorted column, and whether its largest comes first. */
  sort?: [string, boolean] | null;
  onSort?: (column: string) => void;
  /** A few lines under each name. */
  summaries?: string[];
};

const SUMMARY_HEIGHT = 52;
const SCROLLBAR = 8;

export function Grid(props: Props): ReactElement {
  const { label, total, window, cells, sort, onSort, summaries } = props;
  const [widths, setWidths] = useState(new Map<string, number>());
  const columns = props.columns.map((column) => ({
    ...column,
    width: widths.get(column.name) ?? Math.max(column.width, summaries ? 150 : 0),
  }));
  const order = (name: string): "ascending" | "descending" | undefined =>
    sort?.[0] !== name ? undefined : sort[1] ? "descending" : "ascending";
  const rows = Array.from({ length: window.end - window.first }, (_, index) => window.first + index);
  const width = columns.reduce((sum, column) => sum + column.width, 0);
  const alignment = (column: GridColumn): string | undefined => (column.isNumber ? "number" : undefined);
  return (
    <section
      className="grid"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what has the focus
      tabIndex={0}
      style={{ height: (rows.length + 1) * ROW_HEIGHT + SCROLLBAR + (summaries ? SUMMARY_HEIGHT : 0) }}
      onScroll={window.onScroll}
    >
      <table aria-rowcount={total + 1} style={{ minWidth: width }}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th
                key={column.name}
                className={alignment(column)}
                style={{ width: column.width }}
                title={column.name}
                aria-sort={order(column.name)}
              >
                {onSort ? (
                  <button
                    type="button"
                    aria-label={`Sort by ${column.name}`}
                    onClick={() => onSort(column.name)}
                  >
                    {column.name}
                  </button>
                ) : (
                  column.name
                )}
                <Resizer
                  {...column}
                  onResize={(width) => setWidths(new Map(widths).set(column.name, width))}
                />
              </th>
            ))}
            <td className="rest" />
          </tr>
          {summaries && (
            <tr className="summaries">
              {columns.map((column, index) => (
                <td
                  key={column.name}
                  className={alignment(column)}
                  style={{ height: SUMMARY_HEIGHT }}
                  title={summaries[index]}
                >
                  {summaries[index]}
                </td>
              ))}
              <td className="rest" />
            </tr>
          )}
        </thead>
        <tbody>
          {rows.map((row) => {
            const values = cells(row);
            return (
              <tr key={row} aria-rowindex={row + 2}>
                {columns.map((column, index) => (
                  <td key={column.name} className={alignment(column)}>
                    {values[index]}
                  </td>
                ))}
                <td className="rest" />
              </tr>
            );
          })}
        </tbody>
      </table>
      <div style={{ height: window.spacerHeight }} />
    </section>
  );
}
