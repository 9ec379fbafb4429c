import { type ReactElement, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Grid } from "../sql/Grid";
import { useRowWindow } from "../sql/rowWindow";
import { type Fitting, fitted } from "./fitting";

const SCROLLBAR = 10;
const DEFAULT_WIDTH = 1000;

export type FittedColumn<T> = Fitting & { name: string; isNumber?: boolean; cell: (record: T) => ReactNode };

type Props<T> = { label: string; columns: FittedColumn<T>[]; records: T[]; rows?: number };

/** A table as wide as its card, so that a long name never pushes another column out of view. */
export function FittedTable<T>({ label, columns, records, rows = 12 }: Props<T>): ReactElement {
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(DEFAULT_WIDTH);
  useLayoutEffect(() => {
    const measure = (): void => setRoom(frame.current?.clientWidth || DEFAULT_WIDTH);
    const resizing = new ResizeObserver(measure);
    if (frame.current) resizing.observe(frame.current);
    measure();
    return () => resizing.disconnect();
  }, []);
  const shown = fitted(columns, room - SCROLLBAR);
  const window = useRowWindow(records.length, rows);
  return (
    <div ref={frame} className="fitted">
      <Grid
        label={label}
        columns={shown.map(({ name, width, isNumber }) => ({ name, width, isNumber }))}
        total={records.length}
        window={window}
        cells={(index) => {
          const record = records[index];
          return record === undefined ? [] : shown.map(({ cell }) => cell(record));
        }}
      />
    </div>
  );
}
