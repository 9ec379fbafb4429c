import "./measuring.css";
import type { ReactElement } from "react";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import type { RunState } from "./LongRun";

type Props = { state: RunState<unknown>; onCancel: () => void };

/** What a long run is doing, or why it failed. */
export function RunProgress({ state, onCancel }: Props): ReactElement | null {
  if (state.stage === "failed") return <FailureNote failure={state.failure} />;
  if (state.stage !== "running") return null;
  const steps = state.progress?.steps;
  return (
    <div className="card-body row">
      <progress className="run-progress" aria-label="Progress" value={steps?.[0]} max={steps?.[1]} />
      <span className="grow" role="status">
        {state.progress?.activity ?? "Starting"}
        {steps && `: ${steps[0]} of ${steps[1]}`}
      </span>
      <Button onClick={onCancel}>Cancel</Button>
    </div>
  );
}
