import {
  keepPreviousData,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { call, type Operation, type Reply, type Request } from "./client";
import type { Failure, WorkspaceStatus } from "./types";

// Rust answers whether or not the machine has a network.
export const cache = new QueryClient({
  defaultOptions: {
    queries: { retry: false, staleTime: Infinity, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** Its stamps change when a command line or an editor changes the workspace. */
export function useStatus(): UseQueryResult<WorkspaceStatus, Failure> {
  return useQuery({ queryKey: ["status"], queryFn: () => call("status", {}), refetchInterval: 2000 });
}

export function workspaceChanged(): Promise<void> {
  return cache.invalidateQueries({ queryKey: ["status"] });
}

/** The changes upon which an operation is read again. One that is not listed follows the store. */
const FOLLOWS: Partial<Record<Operation, (keyof WorkspaceStatus)[]>> = {
  arrange: [],
  cached_results: ["data_stamp", "ledger_stamp"],
  describe: ["files_stamp", "ledger_stamp"],
  earlier_answer: ["data_stamp", "files_stamp", "ledger_stamp"],
  history: ["ledger_stamp"],
  history_remote: ["data_stamp", "files_stamp"],
  investigation: [],
  investigations: ["files_stamp"],
  page: [],
  picture: [],
  plan_fetch: ["data_stamp", "offline"],
  plan_sync: ["data_stamp", "files_stamp", "ledger_stamp"],
  preview: ["data_stamp", "files_stamp", "ledger_stamp", "offline"],
  preview_table: [],
  price_cells: ["ledger_stamp", "offline"],
  queries: ["files_stamp"],
  recipes: ["data_stamp", "files_stamp"],
  sources: ["ledger_stamp"],
  space: ["data_stamp", "ledger_stamp"],
  spending: ["ledger_stamp"],
  summaries: [],
  sync_status: ["data_stamp", "files_stamp", "ledger_stamp"],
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
  const follows = FOLLOWS[operation] ?? ["data_stamp"];
  return useQuery<Reply<O>, Failure>({
    queryKey: [operation, request, follows.map((stamp) => status?.[stamp])],
    queryFn: ({ signal }) => call(operation, request, signal),
    placeholderData: keepPreviousData,
    refetchInterval: FOLLOW_THE_CLOCK.includes(operation) && 60_000,
    enabled: enabled && status !== undefined,
  });
}

type Action<O extends Operation> = UseMutationResult<Reply<O>, Failure, Request<O>>;

export function useAction<O extends Operation>(
  operation: O,
  onSuccess?: (reply: Reply<O>) => void,
): Action<O> {
  return useMutation<Reply<O>, Failure, Request<O>>({
    mutationFn: (request) => call(operation, request),
    onSuccess: (reply) => onSuccess?.(reply),
    onSettled: workspaceChanged,
  });
}
