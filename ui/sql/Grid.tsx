import "./sql.css";
import type { ReactElement, ReactNode } from "react";
import { ROW_HEIGHT, type RowWindow } from "./rowWindow";

export type GridColumn = { name: string; width: number; isNumber?: boolean };

type Props = {
  label: string;
  columns: GridColumn[];
  total: number;
  window: RowWindow;
  cells: (row: number) => ReactNode[];
};

export function Grid({ label, columns, total, window, cells }: Props): ReactElement {
  const rows = Array.from({ length: window.end - window.first }, (_, index) => window.first + index);
  const width = columns.reduce((sum, column) => sum + column.width, 0);
  const alignment = (column: GridColumn): string | undefined => (column.isNumber ? "number" : undefined);
  return (
    <section
      className="grid"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what has the focus
      tabIndex={0}
      style={{ height: (rows.length + 1) * ROW_HEIGHT }}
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
              >
                {column.name}
              </th>
            ))}
            <td className="rest" />
          </tr>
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
