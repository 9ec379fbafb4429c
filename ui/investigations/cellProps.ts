import type { Cell } from "../api/types";

export type CellProps<Kind extends Cell["kind"]> = {
  cell: Extract<Cell, { kind: Kind }>;
  onChange: (cell: Cell) => void;
  /** Moves on to the next cell. */
  onDone: () => void;
};
