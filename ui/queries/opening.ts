import { Shared } from "../api/shared";
import type { Ask, Question } from "../api/types";
import { go } from "../shell/route";

export type Form = Pick<Ask, "question" | "on" | "parameters"> & {
  /** Changes when another query is opened, and not when this one is edited. */
  opened: number;
};

const FIRST_SQL = "SELECT * FROM runs ORDER BY started_at DESC";

export const form = new Shared<Form>({
  question: { kind: "text", sql: FIRST_SQL },
  on: null,
  parameters: [],
  opened: 0,
});

/** What was typed last, which looking at a saved query must not lose. */
let scratch = form.get();

export function openQuery(
  question: Question,
  parameters: Ask["parameters"] = [],
  on: string | null = null,
): void {
  const current = form.get();
  if (current.question.kind === "text") scratch = current;
  form.set({ question, on, parameters, opened: current.opened + 1 });
  go({ place: "queries" });
}

export function openTable(name: string): void {
  openQuery({ kind: "text", sql: `SELECT * FROM ${name}` });
}

export function openScratch(): void {
  const { question, parameters, on } = form.get().question.kind === "text" ? form.get() : scratch;
  openQuery(question, parameters, on);
}

export function setParameter(name: string, value: string): void {
  const others = form.get().parameters.filter(([own]) => own !== name);
  form.set({ ...form.get(), parameters: [...others, [name, value]] });
}
