import { Shared } from "../api/shared";
import type { Cell, Failure, Investigation, OpenInvestigation, Parameter } from "../api/types";

/** A cell with a key that follows it through edits and moves, and what only this window knows of it. */
export type KeyedCell = {
  key: number;
  cell: Cell;
  /** The SQL that it last ran, once it has been edited since. */
  ran?: string;
  isCollapsed?: boolean;
};
export type Content = { title: string; parameters: Parameter[]; cells: KeyedCell[] };

/** The cells as they were before something was added, moved or deleted. */
type Step = { verb: string; cells: KeyedCell[] };

type DraftState = Content & {
  isDirty: boolean;
  failure: Failure | null;
  undoable: Step[];
  redoable: Step[];
  /** Edits that an earlier window could not save. */
  recovered: Investigation | null;
};

type Disk = {
  read: () => Promise<OpenInvestigation>;
  /** Gives the new revision. With no expected one, it overwrites. */
  write: (investigation: Investigation, expected: string | null) => Promise<string>;
  /** Drops what a failed write put aside. */
  discard: () => Promise<unknown>;
};

const SAVE_WITHIN_MS = 250;

let lastKey = 0;

export function keyed(cell: Cell): KeyedCell {
  lastKey += 1;
  return { key: lastKey, cell };
}

/** An investigation being edited. It saves itself, and never overwrites a change that it has not seen. */
export class Draft {
  readonly state: Shared<DraftState>;
  private revision: string;
  private edits = 0;
  private isSaveDue = false;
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
    const { title, parameters, cells } = this.state.get();
    return { title, parameters, cells: cells.map(({ cell }) => cell) };
  }

  edit(change: (content: Content) => Partial<Content>): void {
    this.edits += 1;
    this.update({ ...change(this.state.get()), isDirty: true });
    if (this.isSaveDue) return;
    this.isSaveDue = true;
    setTimeout(() => {
      this.isSaveDue = false;
      void this.save();
    }, SAVE_WITHIN_MS);
  }

  editCell(key: number, change: (cell: Cell) => Cell): void {
    const edited = (own: KeyedCell): KeyedCell => ({
      ...own,
      cell: change(own.cell),
      ran: own.cell.kind === "sql" ? (own.ran ?? own.cell.sql) : undefined,
    });
    this.edit(({ cells }) => ({ cells: cells.map((own) => (own.key === key ? edited(own) : own)) }));
  }

  /** Changes nothing in the file. Without a key, it is for every cell. */
  view(key: number | undefined, change: Pick<KeyedCell, "ran" | "isCollapsed">): void {
    const { cells } = this.state.get();
    this.update({ cells: cells.map((own) => ((key ?? own.key) === own.key ? { ...own, ...change } : own)) });
  }

  /** A change in which cells there are, or in their order, that can be undone. */
  splice(verb: string, at: number, removed: number, ...added: KeyedCell[]): void {
    const { cells, undoable } = this.state.get();
    this.update({ undoable: [...undoable, { verb, cells }], redoable: [] });
    this.edit(() => ({ cells: cells.toSpliced(at, removed, ...added) }));
  }

  undo(): void {
    this.travel("undoable", "redoable");
  }

  redo(): void {
    this.travel("redoable", "undoable");
  }

  /** What was typed into a cell since then stays. */
  private travel(from: "undoable" | "redoable", to: "undoable" | "redoable"): void {
    const now = this.state.get();
    const step = now[from].at(-1);
    if (!step) return;
    this.update({ [from]: now[from].slice(0, -1), [to]: [...now[to], { ...step, cells: now.cells }] });
    this.edit(() => ({
      cells: step.cells.map((old) => now.cells.find(({ key }) => key === old.key) ?? old),
    }));
  }

  save({ overwrite = false } = {}): Promise<void> {
    return this.inTurn(async () => {
      const [{ isDirty, failure }, edits] = [this.state.get(), this.edits];
      if (!isDirty) return;
      this.revision = await this.disk.write(this.investigation, overwrite ? null : this.revision);
      this.update({ isDirty: this.edits !== edits, failure: null });
      if (failure) await this.disk.discard();
    });
  }

  /** Takes what is on disk, unless that would lose edits and they are not to be discarded. */
  reload({ discard = false } = {}): Promise<void> {
    return this.inTurn(async () => {
      if (discard) await this.disk.discard();
      const opened = await this.disk.read();
      const { isDirty, failure } = this.state.get();
      if (!discard && (isDirty || (opened.revision === this.revision && !failure))) return;
      this.revision = opened.revision;
      this.state.set(clean(opened));
    });
  }

  dropRecovered(): Promise<void> {
    return this.inTurn(async () => {
      await this.disk.discard();
      this.update({ recovered: null });
    });
  }

  private update(change: Partial<DraftState>): void {
    this.state.set({ ...this.state.get(), ...change });
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((failure: Failure) => {
      // That a file is gone says less than the conflict which that caused.
      if (this.state.get().failure?.kind !== "conflict") this.update({ failure });
    });
    return this.queue;
  }
}

function clean({ investigation, unsaved }: OpenInvestigation): DraftState {
  return {
    ...investigation,
    cells: investigation.cells.map(keyed),
    isDirty: false,
    failure: null,
    undoable: [],
    redoable: [],
    recovered: unsaved,
  };
}
