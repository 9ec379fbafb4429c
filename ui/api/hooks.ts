import {
  keepPreviousData,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { useCallback, useRef } from "react";
import { call, type Operation, type Reply, type Request } from "./client";
import { Shared } from "./shared";
import type { Failure, WorkspaceStatus } from "./types";

// Rust answers whether or not the machine has a network.
export const cache = new QueryClient({
  defaultOptions: {
    queries: { retry: false, staleTime: Infinity, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** With the day in UTC, on which relative dates, and so prices, depend. */
type Status = WorkspaceStatus & { day: string };

/** Its stamps change when a command line or an editor changes the workspace. */
export function useStatus(): UseQueryResult<Status, Failure> {
  return useQuery({
    queryKey: ["status"],
    queryFn: async () => ({ ...(await call("status", {})), day: new Date().toISOString().slice(0, 10) }),
    refetchInterval: 2000,
  });
}

/** These come from a source, and may change with no sign of it in the workspace. */
const PRICES: unknown[] = ["plan_fetch", "plan_sync", "preview", "price_cells"] satisfies Operation[];

export function priceAgain(): void {
  void cache.invalidateQueries({ predicate: ({ queryKey }) => PRICES.includes(queryKey[0]) });
}

/** After any action. One that changed nothing may have been refused for its price, which is then out of date. */
export async function workspaceChanged(): Promise<void> {
  const before = cache.getQueryData(["status"]);
  await cache.invalidateQueries({ queryKey: ["status"] });
  if (cache.getQueryData(["status"]) === before) priceAgain();
}

const CONTENT: (keyof Status)[] = ["data_stamp", "files_stamp", "day"];
const EVERYTHING: (keyof Status)[] = [...CONTENT, "ledger_stamp", "offline"];

/** The changes upon which an operation is read again. One that is not listed follows `CONTENT`. */
const FOLLOWS: Partial<Record<Operation, (keyof Status)[]>> = {
  arrange: [],
  cached_results: ["data_stamp", "ledger_stamp"],
  chart_result: [],
  day_of: ["day"],
  describe: ["files_stamp", "ledger_stamp"],
  earlier_answer: EVERYTHING,
  history: ["files_stamp", "ledger_stamp"],
  investigation: [],
  investigations: ["files_stamp"],
  page: [],
  picture: [],
  plan_fetch: EVERYTHING,
  plan_sync: EVERYTHING,
  preview: EVERYTHING,
  preview_table: [],
  price_cells: EVERYTHING,
  queries: ["files_stamp"],
  sources: ["ledger_stamp"],
  space: EVERYTHING,
  spending: ["ledger_stamp", "day"],
  summaries: [],
  sync_status: EVERYTHING,
  workspaces: [],
};

/** These also change as time passes, and are free. */
const FOLLOW_THE_CLOCK: Operation[] = ["sync_status"];

export function useRead<O extends Operation>(
  operation: O,
  request: Request<O>,
  { enabled = true }: { enabled?: boolean } = {},
): UseQueryResult<Reply<O>, Failure> {
  const status = useStatus().data;
  const follows = FOLLOWS[operation] ?? CONTENT;
  return useQuery<Reply<O>, Failure>({
    queryKey: [operation, request, follows.map((stamp) => status?.[stamp])],
    queryFn: ({ signal }) => call(operation, request, signal),
    placeholderData: keepPreviousData,
    refetchInterval: FOLLOW_THE_CLOCK.includes(operation) && 60_000,
    enabled: enabled && status !== undefined,
  });
}

type Action<O extends Operation> = UseMutationResult<Reply<O>, Failure, Request<O>>;

/** Counts the actions after which a source or a budget may no longer refuse what it did. */
export const accessChanges = new Shared(0);

const CHANGE_ACCESS: Operation[] = ["log_in", "set_budget", "switch_offline"];

export function actionSucceeded(operation: Operation): void {
  if (CHANGE_ACCESS.includes(operation)) accessChanges.set(accessChanges.get() + 1);
}

/** A request that is still under way is not sent again, so a double click acts once. */
export function useAction<O extends Operation>(
  operation: O,
  onSuccess?: (reply: Reply<O>) => void,
): Action<O> {
  const underWay = useRef<string>(undefined);
  const action = useMutation<Reply<O>, Failure, Request<O>>({
    mutationFn: (request) =>
      call(operation, request).finally(() => {
        underWay.current = undefined;
      }),
    onSuccess: (reply) => {
      actionSucceeded(operation);
      return onSuccess?.(reply);
    },
    onSettled: workspaceChanged,
  });
  const { mutate } = action;
  const mutateOnce = useCallback(
    (...[request, options]: Parameters<typeof mutate>) => {
      if (underWay.current === JSON.stringify(request)) return;
      underWay.current = JSON.stringify(request);
      (mutate as (...given: unknown[]) => void)(request, options);
    },
    [mutate],
  );
  return { ...action, mutate: mutateOnce };
}
