import type { ReactElement, ReactNode } from "react";
import { Grid, type GridColumn } from "./Grid";
import { useRowWindow } from "./rowWindow";

type Props<T> = { label: string; columns: GridColumn[]; records: T[]; cells: (record: T) => ReactNode[] };

/** A grid of records that are all at hand. */
export function Table<T>({ label, columns, records, cells }: Props<T>): ReactElement {
  const window = useRowWindow(records.length, 12);
  const row = (index: number): ReactNode[] => (records[index] === undefined ? [] : cells(records[index]));
  return <Grid label={label} columns={columns} total={records.length} window={window} cells={row} />;
}
