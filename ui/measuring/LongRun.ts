import { asFailure, call, type Operation, type Reply, type Request } from "../api/client";
import { workspaceChanged } from "../api/hooks";
import { kept } from "../api/kept";
import type { Shared } from "../api/shared";
import type { Failure, Progress } from "../api/types";

export type RunState<T> =
  | { stage: "idle" }
  | { stage: "running"; progress: Progress | null }
  | { stage: "done"; reply: T }
  | { stage: "failed"; failure: Failure };

/** An operation that takes minutes. It goes on, and keeps its answer, while the user looks elsewhere. */
export class LongRun<O extends Operation> {
  readonly state: Shared<RunState<Reply<O>>>;
  private stopper = new AbortController();

  constructor(private readonly operation: O) {
    this.state = kept<RunState<Reply<O>>>(`run/${operation}`, { stage: "idle" });
  }

  start = (request: Request<O>): void => {
    if (this.state.get().stage === "running") return;
    this.stopper = new AbortController();
    const advance = (progress: Progress | null): void => this.state.set({ stage: "running", progress });
    advance(null);
    void call(this.operation, request, this.stopper.signal, advance)
      .then(
        (reply) => this.state.set({ stage: "done", reply }),
        (thrown) => this.state.set({ stage: "failed", failure: asFailure(thrown) }),
      )
      .finally(workspaceChanged);
  };

  cancel = (): void => this.stopper.abort();
}
