import type { Cell } from "../api/types";

export type CellProps<Kind extends Cell["kind"]> = {
  cell: Extract<Cell, { kind: Kind }>;
  /** With the value of each parameter that it names. Missing until that is known. */
  resolved: Extract<Cell, { kind: Kind }> | undefined;
  onChange: (cell: Cell) => void;
  /** Moves on to the next cell. */
  onDone: () => void;
};
