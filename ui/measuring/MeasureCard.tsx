import type { ReactElement } from "react";
import { useShared } from "../api/shared";
import { Field } from "../controls/Field";
import { useFields } from "../controls/useFields";
import { LongRun } from "./LongRun";
import { RecipeForm } from "./RecipeForm";
import { RunProgress } from "./RunProgress";

export const measuring = new LongRun("measure_in_full");

export function MeasureCard(): ReactElement {
  const state = useShared(measuring.state);
  const [sides, field] = useFields({ base: "HEAD", new: "." }, (name) => name.trim(), "compare/revisions");
  return (
    <section className="card" aria-label="Measure revisions">
      <div className="card-head wrapping">
        <Field label="Base revision" size={16} {...field("base")} />
        <Field label="New revision" size={16} {...field("new")} />
      </div>
      <p className="card-body muted">
        Builds two git revisions and runs a benchmark on them in turn, until the difference is settled. A dot
        is the working tree with its edits.
      </p>
      <RecipeForm
        verb="Measure"
        disabled={state.stage === "running" || !sides.base || !sides.new}
        onRun={(recipe, max_time) => measuring.start({ request: { ...sides, recipe, max_time } })}
      />
      <RunProgress state={state} onCancel={measuring.cancel} />
    </section>
  );
}
