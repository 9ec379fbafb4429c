import { useState } from "react";
import { useAction, useRead } from "../api/hooks";
import type { Answer, Ask, EarlierAnswer, Failure, Preview, SavedQuery } from "../api/types";
import { useSettled } from "../controls/settled";
import { type Form, form } from "./opening";

type Asking = {
  ask: Ask;
  query: SavedQuery | undefined;
  /** The required parameters that have no value yet. */
  lacking: string[];
  /** The latest one, which is for the form as it is now only if `isCurrent`. */
  preview: Preview | undefined;
  isCurrent: boolean;
  answer: Answer | undefined;
  isAnswerStale: boolean;
  /** The newest that is held for the form as it is now, where today's is not. */
  earlier: EarlierAnswer | undefined;
  isBusy: boolean;
  failure: Failure | null | undefined;
  run: (maxCost: number) => void;
  runOnMirror: (maxCost: number | null) => void;
  allow: (leave: "refresh" | "override_checks") => void;
};

/** Follows the form with a free preview, and runs it on request. */
export function useAsking({ question, on, parameters }: Form): Asking {
  const plain = { question, on, max_cost: null, refresh: false, override_checks: false };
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
  const identity = JSON.stringify([question, on, given]);
  const [leave, setLeave] = useState({ identity: "", flags: {} });
  const ask: Ask = { ...plain, parameters: given, ...(leave.identity === identity && leave.flags) };
  const [settled, isSettled] = useSettled(ask);
  const isReady = query !== undefined && !described.isPlaceholderData && lacking.length === 0;
  const priced = useRead("preview", { ask: settled }, { enabled: isReady && isSettled });
  // While the same question is priced again, after a change in the workspace, its button stays and keeps the focus.
  const [pricedFor, setPricedFor] = useState("");
  const wanted = JSON.stringify(settled);
  if (priced.data !== undefined && !priced.isPlaceholderData && pricedFor !== wanted) setPricedFor(wanted);
  const isCurrent = isReady && isSettled && priced.data !== undefined && pricedFor === wanted;
  const held = useRead("earlier_answer", { ask: settled }, { enabled: isReady && isSettled });
  const isHeldCurrent = isReady && isSettled && !held.isPlaceholderData;

  const asking = useAction("ask", () => setLeave({ identity: "", flags: {} }));
  const runLocally = (): void => {
    form.set({ ...form.get(), on: "local" });
    asking.mutate({ ask: { ...ask, on: "local" } });
  };
  const fetching = useAction("fetch", runLocally);
  const asked = asking.variables?.ask;
  const isAnswerStale = JSON.stringify([asked?.question, asked?.on, asked?.parameters]) !== identity;
  const beforehand =
    described.error ??
    (isReady && isSettled ? (priced.error ?? (isCurrent ? priced.data?.obstacle : null)) : null);
  return {
    ask,
    query,
    lacking,
    preview: priced.data,
    isCurrent,
    answer: asking.data,
    isAnswerStale,
    earlier: (isHeldCurrent && (isAnswerStale || !asking.data) && held.data) || undefined,
    isBusy: asking.isPending || fetching.isPending,
    failure: (isAnswerStale ? null : asking.error) ?? fetching.error ?? beforehand,
    run: (maxCost) => {
      fetching.reset();
      asking.mutate({ ask: { ...ask, max_cost: maxCost } });
    },
    runOnMirror: (maxCost) => {
      if (maxCost === null) runLocally();
      else
        fetching.mutate({
          request: { source: priced.data?.on ?? "", wanted: { kind: "query", ask }, max_cost: maxCost },
        });
    },
    allow: (flag) =>
      setLeave({
        identity,
        flags: { refresh: ask.refresh, override_checks: ask.override_checks, [flag]: true },
      }),
  };
}
