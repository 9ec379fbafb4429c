import {
  keepPreviousData,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { call, type Gives, type Operation, type Takes } from "./client";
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

type Reading = {
  /** The changes upon which to read again. */
  follows?: (keyof WorkspaceStatus)[];
  enabled?: boolean;
};

export function useRead<O extends Operation>(
  operation: O,
  takes: Takes<O>,
  { follows = ["data_stamp"], enabled = true }: Reading = {},
): UseQueryResult<Gives<O>, Failure> {
  const status = useStatus().data;
  return useQuery<Gives<O>, Failure>({
    queryKey: [operation, takes, follows.map((stamp) => status?.[stamp])],
    queryFn: ({ signal }) => call(operation, takes, signal),
    placeholderData: keepPreviousData,
    enabled: enabled && status !== undefined,
  });
}

export type Action<O extends Operation> = UseMutationResult<Gives<O>, Failure, Takes<O>>;

export function useAction<O extends Operation>(
  operation: O,
  onSuccess?: (reply: Gives<O>) => void,
): Action<O> {
  return useMutation<Gives<O>, Failure, Takes<O>>({
    mutationFn: (takes) => call(operation, takes),
    onSuccess: (reply) => onSuccess?.(reply),
    onSettled: workspaceChanged,
  });
}
