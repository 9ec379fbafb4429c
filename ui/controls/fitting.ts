export type Fitting = {
  /** The least, in pixels. */
  width: number;
  /** Its part of the room that is left. */
  grows?: number;
  /** Without room for all, the column with the highest number goes first. One without a number stays. */
  optional?: number;
};

export function fitted<Column extends Fitting>(columns: Column[], room: number): Column[] {
  const left = room - columns.reduce((sum, { width }) => sum + width, 0);
  const highest = Math.max(...columns.map(({ optional = 0 }) => optional));
  if (left < 0 && highest > 0) {
    return fitted(
      columns.filter(({ optional }) => optional !== highest),
      room,
    );
  }
  const part = Math.max(left, 0) / (columns.reduce((sum, { grows = 0 }) => sum + grows, 0) || 1);
  return columns.map((column) => ({
    ...column,
    width: column.width + Math.floor(part * (column.grows ?? 0)),
  }));
}
