import { Shared } from "../api/shared";

export type TestId = { suite: string; classname: string; test: string };
export type Section =
  "overview" | "failures" | "flakiest" | "slowest" | "costliest" | "owners" | "quarantine";
export type Filter = { days: string; branch: string; job: string; owner: string };

/** What was opened from a section. Each leads on to the next. */
export type Step = { kind: "message"; signature: string } | { kind: "test"; id: TestId };

export const view = new Shared<{ section: Section; steps: Step[] }>({ section: "overview", steps: [] });
export const filter = new Shared<Filter>({ days: "30", branch: "", job: "", owner: "" });

export function showSection(section: Section): void {
  view.set({ section, steps: [] });
}

export function open(step: Step): void {
  const { section, steps } = view.get();
  view.set({ section, steps: [...steps.filter(({ kind }) => kind !== step.kind), step] });
}

export function narrow(change: Partial<Filter>): void {
  filter.set({ ...filter.get(), ...change });
}

/** As findings and trends name it: after the narrowest qualifier that adds something. */
export function subjectOf({ suite, classname, test }: TestId): string {
  const qualifier = [classname, suite].find((own) => !test.includes(own));
  return qualifier === undefined ? test : `${qualifier} › ${test}`;
}
