import { keepPreviousData, type Query, useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { call } from "../api/client";
import { cache, useStatus } from "../api/hooks";
import { Shared } from "../api/shared";
import type { CellPlan, CellResult, Failure, FilledProse, Investigation } from "../api/types";
import { useSettled } from "../controls/settled";
import { asRun, type Content } from "./draft";

/** A cell's place in the investigation as it was planned. */
export type Planned = { investigation: Investigation; index: number; plan: CellPlan; all: CellPlan[] };

export type Running = {
  result: CellResult | undefined;
  failure: Failure | null;
  isBusy: boolean;
  isCancelled: boolean;
  /** The result is for an earlier state of the cell or the store. */
  isLeftOver: boolean;
  rerun: () => void;
  cancel: () => void;
};

/** The columns that each named cell last gave, for completion. */
export const knownColumns = new Shared(new Map<string, string[]>());

/** Without what is being typed: no title, no prose, and each SQL cell as it was last run. */
export function runnable(content: Content): Investigation {
  const { parameters, cells } = asRun(content);
  return {
    title: "",
    parameters,
    cells: cells.map((own) => (own.kind === "prose" ? { ...own, text: "" } : own)),
  };
}

/** By each cell's key. A parameter counts once it has stopped changing. */
export function usePlans(content: Content): Map<number, Planned> | undefined {
  const [parameters] = useSettled(content.parameters);
  const [investigation, keys] = [runnable({ ...content, parameters }), content.cells.map(({ key }) => key)];
  const stamp = useStatus().data?.files_stamp;
  return useQuery({
    queryKey: ["plan_cells", investigation, keys, stamp],
    queryFn: async ({ signal }) => {
      const plans = await call("plan_cells", { investigation }, signal);
      return new Map(
        plans.map((plan, index) => [keys[index] ?? 0, { investigation, index, plan, all: plans }]),
      );
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  }).data;
}

/** An answer that is on its way may be of the result that has just been replaced, so it is given up. */
async function askAgain(predicate?: (query: Query) => boolean): Promise<void> {
  await cache.cancelQueries({ queryKey: ["run_cell"], predicate });
  await cache.invalidateQueries({ queryKey: ["run_cell"], predicate });
}

export function rerunCells(): Promise<void> {
  return askAgain();
}

/** A run changes no plan's key, so the cells that may read its result are asked again. */
function rerunReaders(ownKey: string | undefined): Promise<void> {
  return askAgain(({ queryKey, meta }) => meta?.readsCells === true && queryKey[1] !== ownKey);
}

/** It runs when the cell, what it reads or the store changes. That is free: a remote cell only shows its cache. */
export function useRunning(planned: Planned | undefined, isWanted: boolean): Running {
  const status = useStatus().data;
  const isFresh = useRef(false);
  const queryKey = ["run_cell", planned?.plan.key, status?.data_stamp, status?.ledger_stamp];
  const enabled = isWanted && planned !== undefined;
  const query = useQuery<CellResult | null, Failure>({
    queryKey,
    queryFn: async ({ signal }) => {
      if (!planned) return null;
      const [{ investigation, index }, is_fresh] = [planned, isFresh.current];
      isFresh.current = false;
      const result = await call("run_cell", { investigation, index, is_fresh }, signal);
      const cell = investigation.cells[index];
      if (result.shown.kind === "table" && cell && "name" in cell && cell.name) {
        const columns = result.shown.answer.columns.map(({ name }) => name);
        knownColumns.set(new Map(knownColumns.get()).set(cell.name, columns));
      }
      return result;
    },
    meta: { readsCells: planned !== undefined && planned.plan.reads.length > 0 },
    placeholderData: keepPreviousData,
    enabled,
  });
  const rerun = async (): Promise<void> => {
    isFresh.current = true;
    const { data, isPlaceholderData, error } = await query.refetch();
    if (data && !isPlaceholderData && !error) await rerunReaders(planned?.plan.key);
  };
  return {
    result: (enabled && !query.error && query.data) || undefined,
    failure: enabled ? query.error : null,
    isBusy: query.isFetching,
    isLeftOver: query.isPlaceholderData,
    isCancelled: enabled && !query.isFetching && (query.isPlaceholderData || query.isPending),
    rerun: () => void rerun(),
    cancel: () => void cache.cancelQueries({ queryKey }),
  };
}

/** Prose with its values, from the very results that the cells show. Nothing, until those are there. */
export function useFilledProse(planned: Planned | undefined, text: string): Partial<FilledProse> {
  const status = useStatus().data;
  const enabled = planned !== undefined && text.includes("{{");
  const cells = planned && [planned.all.map(({ key }) => key), planned.investigation];
  const { data, error } = useQuery<[string, FilledProse] | null, Failure>({
    queryKey: ["run_cell", "prose", text, cells, status?.data_stamp, status?.ledger_stamp],
    queryFn: async ({ signal }) =>
      planned
        ? [text, await call("fill_prose", { investigation: planned.investigation, text }, signal)]
        : null,
    meta: { readsCells: true },
    placeholderData: keepPreviousData,
    gcTime: 0,
    enabled,
  });
  if (error) return { failures: [error] };
  return enabled && data?.[0] === text ? data[1] : {};
}
