import { type ReactElement, useEffect, useRef } from "react";
import { Shared, useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { Field } from "../controls/Field";
import { ComparisonView } from "../data/ComparisonView";
import { LongRun } from "./LongRun";
import { RecipeForm } from "./RecipeForm";
import { RunProgress } from "./RunProgress";

const measuring = new LongRun("measure");
/** Null until the form is opened. */
const revisions = new Shared<{ base: string; new: string } | null>(null);

/** The first runs make the cards above it grow, which `hasRuns` says. */
export function MeasureCard({ hasRuns }: { hasRuns: boolean }): ReactElement {
  const state = useShared(measuring.state);
  const sides = useShared(revisions);
  const result = useRef<HTMLDivElement>(null);
  const wasWatched = useRef(false);
  useEffect(() => {
    wasWatched.current ||= state.stage === "running";
    if (wasWatched.current && state.stage === "done" && hasRuns) result.current?.scrollIntoView();
  }, [state.stage, hasRuns]);
  return (
    <section className="card" aria-label="Compare revisions">
      <div className="card-head wrapping">
        <h2 className="grow">Compare revisions</h2>
        {sides ? (
          <>
            <Field
              label="Base revision"
              size={14}
              value={sides.base}
              onChange={(base) => revisions.set({ ...sides, base })}
            />
            <Field
              label="New revision"
              size={14}
              value={sides.new}
              onChange={(name) => revisions.set({ ...sides, new: name })}
            />
          </>
        ) : (
          <Button onClick={() => revisions.set({ base: "HEAD", new: "." })}>Choose revisions</Button>
        )}
      </div>
      <p className="card-body muted">
        Builds two git revisions and runs a benchmark on them in turn, until the difference is settled. A dot
        is the working tree with its edits.
      </p>
      {sides && (
        <RecipeForm
          verb="Measure"
          disabled={state.stage === "running" || !sides.base.trim() || !sides.new.trim()}
          onRun={(recipe, max_time) =>
            measuring.start({ request: { base: sides.base.trim(), new: sides.new.trim(), recipe, max_time } })
          }
        />
      )}
      <RunProgress state={state} onCancel={measuring.cancel} />
      <div ref={result}>{state.stage === "done" && <ComparisonView comparison={state.reply} />}</div>
    </section>
  );
}
