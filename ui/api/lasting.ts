// Actions that go on, and keep how they ended, while the user looks elsewhere.
import { type AdvisedFailure, asFailure, call, type Operation, type Reply, type Request } from "./client";
import { accessChanges, actionSucceeded, workspaceChanged } from "./hooks";
import { kept } from "./kept";
import { type Shared, useShared } from "./shared";

type Outcome<T> = {
  /** What it is doing. Null once it has ended. */
  activity: string | null;
  stopper?: AbortController;
  data?: T;
  error?: AdvisedFailure;
  endedAt?: number;
  /** Of `accessChanges`, when it ended. */
  access?: number;
};

/** Calls an operation as a step of the action, which shows its progress and can cancel it. */
export type Step = <O extends Operation>(operation: O, request: Request<O>) => Promise<Reply<O>>;

export type Lasting<T> = Pick<Outcome<T>, "activity" | "data" | "error" | "endedAt"> & {
  isPending: boolean;
  /** It does nothing while the action is under way, so a double click acts once. */
  start: (perform: (step: Step) => Promise<T>) => void;
  cancel: () => void;
};

function outcomeOf<T>(key: string): Shared<Outcome<T>> {
  return kept<Outcome<T>>(`${key} outcome`, { activity: null });
}

/** For when what it was about has been edited. An action under way will still say how it ended. */
export function dismiss(key: string, { keepsData = false } = {}): void {
  const outcome = outcomeOf(key);
  const { activity, data } = outcome.get();
  if (activity === null) outcome.set({ activity, data: keepsData ? data : undefined });
}

export function useLasting<T>(key: string): Lasting<T> {
  const outcome = outcomeOf<T>(key);
  const { activity, stopper, data, error, endedAt, access } = useShared(outcome);
  const isOutdated =
    useShared(accessChanges) !== access && ["budget", "unreachable"].includes(error?.kind ?? "");

  const start: Lasting<T>["start"] = async (perform) => {
    if (outcome.get().activity !== null) return;
    const stopper = new AbortController();
    const advance = (activity: string): void => outcome.set({ activity, stopper });
    const step: Step = async (operation, request) => {
      if (stopper.signal.aborted) throw { ...asFailure("cancelled"), kind: "cancelled" };
      const reply = await call(operation, request, stopper.signal, ({ activity }) => advance(activity));
      actionSucceeded(operation);
      return reply;
    };
    advance("Starting");
    const ending = await perform(step).then(
      (data) => ({ data }),
      (thrown) => ({ error: asFailure(thrown) }),
    );
    await workspaceChanged();
    outcome.set({ activity: null, ...ending, endedAt: Date.now(), access: accessChanges.get() });
  };
  return {
    activity,
    isPending: activity !== null,
    data,
    error: isOutdated ? undefined : error,
    endedAt,
    start,
    cancel: () => stopper?.abort(),
  };
}
