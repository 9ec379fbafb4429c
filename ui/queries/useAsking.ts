import { useState } from "react";
import type { AdvisedFailure } from "../api/client";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import { type Lasting, type Step, useLasting } from "../api/lasting";
import type { Answer, Ask, EarlierAnswer, Preview, SavedQuery } from "../api/types";
import { useSettled } from "../controls/settled";
import { dollars } from "../controls/words";
import { editTab, keyOf, type Tab, tabs } from "./opening";

/** An answer, and what it answers. */
type Ran = {
  answer: Answer;
  ask: Ask;
  /** The final SQL, its values and its place, where they were known. A file's edit or a new day changes them. */
  sent: string | undefined;
};

export type Asking = {
  ask: Ask;
  query: SavedQuery | undefined;
  /** What to say while there is no current price. */
  waitingFor: string;
  isComplete: boolean;
  /** The latest one, which is for the form as it is now only if `isCurrent`. */
  preview: Preview | undefined;
  isCurrent: boolean;
  /** Pricing failed or was cancelled, and may go better next time. */
  hasNoPrice: boolean;
  running: Lasting<Ran>;
  isAnswerStale: boolean;
  /** The source's answer is the one that shows, so running would give nothing new. */
  isAnswered: boolean;
  /** The newest that is held for the form as it is now, where today's is not. */
  earlier: EarlierAnswer | undefined;
  failure: AdvisedFailure | null | undefined;
  run: (maxCost: number) => void;
  runOnMirror: (maxCost: number | null) => void;
  allow: (leave: "refresh" | "override_checks") => void;
};

const NO_LEAVE = { identity: "", flags: {} };

function identityOf({ question, on, parameters }: Pick<Ask, "question" | "on" | "parameters">): string {
  return JSON.stringify([question, on, parameters]);
}

/** Follows the tab with a free preview, and runs it on request. */
export function useAsking(tab: Tab): Asking {
  const { id, question, on, parameters } = tab;
  const plain = { question, on, max_cost: null, refresh: false, override_checks: false };
  const isBlank = question.kind === "text" && question.sql.trim() === "";
  const [shape] = useSettled({ ...plain, parameters: [] });
  const described = useRead("describe", { ask: shape });
  const query = described.data;
  const given = parameters.filter(
    ([name]) => query?.parameters.some((own) => own.name === name.split(":")[0]) ?? true,
  );
  const required = query?.parameters.filter((own) => own.default === null).map(({ name }) => name) ?? [];
  const has = (name: string): boolean =>
    given.some(([own, value]) => own.split(":")[0] === name && value !== "");
  const lacking = required.filter((name) => ![name, `${name}_id`, `${name}_like`].some(has));

  // A refresh or an override is for one query, and lapses with any edit.
  const identity = identityOf({ question, on, parameters: given });
  const [leave, setLeave] = useKept(`${keyOf(tab)} leave`, NO_LEAVE);
  const ask: Ask = { ...plain, parameters: given, ...(leave.identity === identity && leave.flags) };
  const [settled, isSettled] = useSettled(ask);
  const isComplete = query !== undefined && lacking.length === 0 && !isBlank;
  const isReady = isComplete && isSettled;
  const enabled = isReady && !described.isPlaceholderData;
  const running = useLasting<Ran>(keyOf(tab));
  const priced = useRead("preview", { ask: settled }, { enabled });
  // While the same question is priced again, after a change in the workspace, its button stays and keeps the focus.
  const [pricedFor, setPricedFor] = useState("");
  const wanted = JSON.stringify(settled);
  if (priced.data !== undefined && !priced.isPlaceholderData && pricedFor !== wanted) setPricedFor(wanted);
  const isInDoubt = priced.error !== null || (priced.isFetching && running.error?.kind === "approval");
  const isCurrent = isReady && priced.data !== undefined && pricedFor === wanted && !isInDoubt;
  const preview = isCurrent ? priced.data : undefined;
  const held = useRead("earlier_answer", { ask: settled }, { enabled });

  const sentTo = (on?: string): string | undefined =>
    preview && JSON.stringify([preview.sql, preview.parameters, on]);
  const sent = sentTo(preview?.on);
  const ran = running.data;
  const isAnswerStale = !ran || (sent && ran.sent ? sent !== ran.sent : identityOf(ran.ask) !== identity);
  const start = (perform: (step: Step) => Promise<Ran>): void => {
    editTab(id);
    running.start(perform);
  };
  const beforehand = described.error ?? (isReady ? (priced.error ?? preview?.obstacle) : null);
  const mayPass = ["cancelled", "unreachable", "other"].includes(beforehand?.kind ?? "");
  const isCachedOrSoon = priced.isFetching || preview?.cached?.file === ran?.answer.result;
  return {
    ask,
    query,
    waitingFor: isBlank
      ? "Type a query."
      : lacking.length > 0
        ? `Fill in ${lacking.join(" and ")}.`
        : beforehand && !priced.isFetching
          ? ""
          : "Working out the price…",
    isComplete,
    preview: isComplete ? priced.data : undefined,
    isCurrent,
    hasNoPrice: mayPass && !priced.isFetching,
    running,
    isAnswerStale,
    isAnswered: !isAnswerStale && Boolean(ran?.answer.table) && !ask.refresh && isCachedOrSoon,
    earlier: (isReady && !held.isPlaceholderData && isAnswerStale && held.data) || undefined,
    failure: running.error ?? beforehand,
    run: (maxCost) =>
      start(async (step) => {
        const answer = await step("ask", { ask: { ...ask, max_cost: maxCost } });
        setLeave(NO_LEAVE);
        return { answer, ask, sent };
      }),
    runOnMirror: (maxCost) =>
      start(async (step) => {
        const request = {
          source: preview?.on ?? "",
          wanted: { kind: "query" as const, ask },
          max_cost: maxCost,
        };
        const fetched = maxCost === null ? undefined : await step("fetch", { request });
        const local = { ...ask, on: "local" };
        const answer = await step("ask", { ask: local });
        // A source that was chosen meanwhile stays chosen.
        if (tabs.get().open.find((own) => own.id === id)?.on === on) editTab(id, { on: "local" });
        const asked = { ask: local, sent: sentTo("local") };
        if (!fetched) return { answer, ...asked };
        const origin = `local mirror, after a fetch billed ${dollars(fetched.usd)}`;
        return { answer: { ...answer, origin, notes: [fetched.summary, ...answer.notes] }, ...asked };
      }),
    allow: (flag) =>
      setLeave({
        identity,
        flags: { refresh: ask.refresh, override_checks: ask.override_checks, [flag]: true },
      }),
  };
}
