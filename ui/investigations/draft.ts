import { Shared } from "../api/shared";
import type { Cell, Failure, Investigation, OpenInvestigation } from "../api/types";

/** A cell with a key that follows it through edits and moves. */
export type KeyedCell = { key: number; cell: Cell };
export type Content = { title: string; cells: KeyedCell[] };

export type DraftState = Content & { isDirty: boolean; failure: Failure | null };

export type Disk = {
  read: () => Promise<OpenInvestigation>;
  /** Gives the new revision. With no expected one, it overwrites. */
  write: (investigation: Investigation, expected: string | null) => Promise<string>;
};

const SAVE_AFTER_MS = 250;

let lastKey = 0;

export function keyed(cell: Cell): KeyedCell {
  lastKey += 1;
  return { key: lastKey, cell };
}

/** An investigation being edited. It saves itself, and never overwrites a change that it has not seen. */
export class Draft {
  readonly state: Shared<DraftState>;
  private revision: string;
  private timer: ReturnType<typeof setTimeout> | undefined;
  /** Reads and writes take turns, so that an old read cannot undo a newer write. */
  private queue: Promise<void> = Promise.resolve();

  constructor(
    opened: OpenInvestigation,
    private readonly disk: Disk,
  ) {
    this.revision = opened.revision;
    this.state = new Shared(clean(opened));
  }

  get investigation(): Investigation {
    const { title, cells } = this.state.get();
    return { title, cells: cells.map(({ cell }) => cell) };
  }

  edit(change: (content: Content) => Partial<Content>): void {
    this.state.set({ ...this.state.get(), ...change(this.state.get()), isDirty: true });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.save(), SAVE_AFTER_MS);
  }

  save({ overwrite = false } = {}): Promise<void> {
    return this.inTurn(async () => {
      const saved = this.state.get();
      if (!saved.isDirty) return;
      this.revision = await this.disk.write(this.investigation, overwrite ? null : this.revision);
      const now = this.state.get();
      this.state.set({
        ...now,
        isDirty: now.title !== saved.title || now.cells !== saved.cells,
        failure: null,
      });
    });
  }

  /** Takes what is on disk, unless that would lose edits and they are not to be discarded. */
  reload({ discard = false } = {}): Promise<void> {
    return this.inTurn(async () => {
      const opened = await this.disk.read();
      const { isDirty, failure } = this.state.get();
      if (!discard && (isDirty || (opened.revision === this.revision && !failure))) return;
      this.revision = opened.revision;
      this.state.set(clean(opened));
    });
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((failure: Failure) => {
      const state = this.state.get();
      // That a file is gone says less than the conflict which that caused.
      if (state.failure?.kind !== "conflict") this.state.set({ ...state, failure });
    });
    return this.queue;
  }
}

function clean({ investigation: { title, cells } }: OpenInvestigation): DraftState {
  return { title, cells: cells.map(keyed), isDirty: false, failure: null };
}
