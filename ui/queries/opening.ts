// The open queries. Each has a tab, and opening one never takes the place of one that was edited or run.
import { dismiss } from "../api/lasting";
import { Shared } from "../api/shared";
import type { Ask, QueryDraft, Question } from "../api/types";
import { go } from "../shell/route";

export type Tab = QueryDraft & {
  /** It was only looked at, so the next query that is opened may take its place. */
  isGlance: boolean;
};

type Tabs = {
  open: Tab[];
  shown: string;
  /** The last one comes back first. */
  closed: Tab[];
};

const FIRST_SQL = "SELECT * FROM runs ORDER BY started_at DESC";

let lastMoment = 0;

/** Ids sort by age, and differ between two windows on one workspace. */
function newTab(question: Question, rest: Partial<Tab> = {}): Tab {
  lastMoment = Math.max(lastMoment + 1, Date.now());
  const id = `${lastMoment}-${Math.random().toString(36).slice(2, 8)}`;
  return { id, question, on: null, parameters: [], edits: null, isGlance: true, ...rest };
}

export function firstTabs(): Tabs {
  const tab = newTab({ kind: "text", sql: FIRST_SQL });
  return { open: [tab], shown: tab.id, closed: [] };
}

export const tabs = new Shared(firstTabs());

/** Under which a tab's run is kept. Its other state has keys that start so. */
export function keyOf({ id }: Pick<Tab, "id">): string {
  return `query ${id}`;
}

/** The saved query that it shows or edits. */
export function nameOf({ question, edits }: Tab): string | undefined {
  return question.kind === "saved" ? question.name : edits?.name;
}

/** Whether it holds SQL that no file has. */
export function isUnsaved({ question, edits, isGlance }: Tab): boolean {
  return question.kind === "text" && !isGlance && question.sql !== (edits?.text ?? "");
}

export function showTab(shown: string): void {
  tabs.set({ ...tabs.get(), shown });
}

function add(tab: Tab): void {
  const { open, shown, closed } = tabs.get();
  const others = open.filter(({ id, isGlance }) => !(isGlance && tab.isGlance && id === shown));
  tabs.set({ open: [...others, tab], shown: tab.id, closed });
}

/** Without parameters or a source, any tab of that question will do. */
export function openQuery(
  question: Question,
  parameters: Ask["parameters"] = [],
  on: string | null = null,
): void {
  const same = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);
  const isAny = parameters.length === 0 && on === null;
  const known = tabs
    .get()
    .open.findLast(
      (tab) => same(tab.question, question) && (isAny || same([tab.parameters, tab.on], [parameters, on])),
    );
  if (known) showTab(known.id);
  else add(newTab(question, { parameters, on }));
  go({ place: "queries" });
}

export function openTable(name: string): void {
  openQuery({ kind: "text", sql: `SELECT * FROM ${name}` });
}

export function openBlank(): void {
  add(newTab({ kind: "text", sql: "" }, { isGlance: false }));
}

/** What it last answered stays, and why it last failed goes. */
export function editTab(id: string, change: Partial<QueryDraft> = {}): void {
  const edited = (tab: Tab): Tab => (tab.id === id ? { ...tab, ...change, isGlance: false } : tab);
  const { open, shown, closed } = tabs.get();
  tabs.set({ open: open.map(edited), shown, closed: closed.map(edited) });
  dismiss(keyOf({ id }), { keepsData: true });
}

export function setParameter({ id, parameters }: Tab, name: string, value: string): void {
  const others = parameters.filter(([own]) => own.split(":")[0] !== name);
  editTab(id, { parameters: [...others, [name, value]] });
}

export function closeTab(id: string): void {
  const { open, shown, closed } = tabs.get();
  const at = open.findIndex((tab) => tab.id === id);
  const tab = open[at];
  if (!tab) return;
  const left = open.length > 1 ? open.toSpliced(at, 1) : firstTabs().open;
  tabs.set({
    open: left,
    shown: shown === id ? ((left[at] ?? left.at(-1))?.id ?? "") : shown,
    closed: tab.isGlance ? closed : [...closed, tab],
  });
}

export function reopenTab(): void {
  const { open, closed } = tabs.get();
  const tab = closed.at(-1);
  if (tab) tabs.set({ open: [...open, tab], shown: tab.id, closed: closed.slice(0, -1) });
}

export function followRename(from: string, name: string): void {
  for (const tab of [...tabs.get().open, ...tabs.get().closed]) {
    if (nameOf(tab) !== from) continue;
    editTab(tab.id, tab.edits ? { edits: { ...tab.edits, name } } : { question: { kind: "saved", name } });
  }
}
