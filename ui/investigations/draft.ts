import { Shared } from "../api/shared";
import type { Cell, Failure, Investigation, OpenInvestigation, Parameter } from "../api/types";
import { option, withOption } from "./cellOptions";
import { type KeyedCell, keyed, rebased, reconciled } from "./reconcile";

export type Content = { title: string; parameters: Parameter[]; cells: KeyedCell[] };

/** The cells as they were before something was added, moved or deleted, or the cell `pinOf` was pinned or unpinned. */
type Step = { verb: string; cells: KeyedCell[]; pinOf?: number };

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
  /** Keeps what earlier windows put aside from this one's writes. */
  keepRecovered: () => Promise<unknown>;
  /** Drops the oldest of that, and gives the next. */
  discardRecovered: () => Promise<Investigation | null>;
};

const SAVE_WITHIN_MS = 250;

export function asRun({ title, parameters, cells }: Content): Investigation {
  const own = ({ cell, ran }: KeyedCell): Cell =>
    cell.kind === "sql" ? { ...cell, sql: ran ?? cell.sql } : cell;
  return { title, parameters, cells: cells.map(own) };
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
    this.state = new Shared<DraftState>({
      ...opened.investigation,
      cells: opened.investigation.cells.map(keyed),
      isDirty: false,
      failure: null,
      undoable: [],
      redoable: [],
      recovered: opened.unsaved,
    });
    if (opened.unsaved) void this.inTurn(async () => void (await disk.keepRecovered()));
  }

  get investigation(): Investigation {
    const { title, parameters, cells } = this.state.get();
    return { title, parameters, cells: cells.map(({ cell }) => cell) };
  }

  /** With each SQL cell as it last ran, so that its results are those on the screen. */
  get shown(): Investigation {
    return asRun(this.state.get());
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
    this.remember({ verb });
    this.edit(({ cells }) => ({ cells: cells.toSpliced(at, removed, ...added) }));
  }

  /** An empty id unpins. */
  setPin(key: number, id: string): void {
    this.remember({ verb: id ? "pin" : "unpin", pinOf: key });
    this.editCell(key, (cell) => withOption(cell, "pin", id));
  }

  private remember(step: Omit<Step, "cells">): void {
    const { cells, undoable } = this.state.get();
    this.update({ undoable: [...undoable, { ...step, cells }], redoable: [] });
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
    const restored = (old: KeyedCell): KeyedCell => {
      const own = now.cells.find(({ key }) => key === old.key) ?? old;
      if (own.key !== step.pinOf) return own;
      return { ...own, cell: withOption(own.cell, "pin", option(old.cell, "pin") ?? "") };
    };
    this.edit(() => ({ cells: step.cells.map(restored) }));
  }

  save({ overwrite = false } = {}): Promise<void> {
    return this.inTurn(async () => {
      const [{ isDirty, failure }, edits] = [this.state.get(), this.edits];
      if (!isDirty && !overwrite) return;
      this.revision = await this.disk.write(this.investigation, overwrite ? null : this.revision);
      this.update({ isDirty: this.edits !== edits, failure: null });
      if (failure) await this.disk.discard();
    });
  }

  /** Takes what is on disk, unless that would lose edits and they are not to be discarded. Edits that wait are tried again. */
  reload({ discard = false } = {}): Promise<void> {
    const { isDirty, failure } = this.state.get();
    if (!discard && isDirty && failure && failure.kind !== "conflict") return this.save();
    return this.inTurn(async () => {
      if (discard) {
        await this.disk.discard();
        this.update({ isDirty: false, failure: null });
      }
      const { revision, investigation } = await this.disk.read();
      const now = this.state.get();
      if (now.isDirty || (!discard && revision === this.revision && !now.failure)) return;
      this.revision = revision;
      const cells = reconciled(now.cells, investigation.cells);
      const [undoable, redoable] = [now.undoable, now.redoable].map((steps) =>
        steps.map((step) => ({ ...step, cells: rebased(step.cells, now.cells, cells) })),
      );
      this.update({ ...investigation, cells, undoable, redoable, failure: null });
    });
  }

  dropRecovered(): Promise<void> {
    return this.inTurn(async () => this.update({ recovered: await this.disk.discardRecovered() }));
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
