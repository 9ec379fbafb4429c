import { type ReactElement, useId, useState } from "react";
import { useAction } from "../api/hooks";
import { Shared, useShared } from "../api/shared";
import type { Comparison, RunInfo } from "../api/types";
import { Button } from "../controls/Button";
import { Checkbox } from "../controls/Checkbox";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { capitalised, count, shortCommit, tagsOf } from "../controls/words";
import { type Compared, ComparisonView } from "./ComparisonView";
import { pickedRuns, SIDES, sides } from "./sides";

const MAX_SUGGESTED = 200;

/** It outlives the place, so a look at the inbox does not lose it. */
const latest = new Shared<Compared | null>(null);

export function CompareCard({ runs }: { runs: RunInfo[] }): ReactElement {
  const picked = useShared(sides);
  const names = useId();
  const [by_share, setByShare] = useState(false);
  const [is_history, setIsHistory] = useState(false);
  const [tags, setTags] = useState("");
  const comparing = useAction("compare");
  const outcome = useShared(latest);
  const labels = runs.flatMap((run) => run.label ?? []);
  const commits = runs.flatMap((run) => (run.commit_sha ? [shortCommit(run.commit_sha)] : []));
  const isReady = picked.base.length > 0 && picked.new.length > 0;
  return (
    <section className="card" aria-label="Compare">
      <form
        className="card-head wrapping"
        onSubmit={(event) => {
          event.preventDefault();
          const card = event.currentTarget;
          const request = {
            ...picked,
            save: false,
            with_noise: false,
            by_share,
            is_history,
            tags: is_history ? tagsOf(tags) : {},
          };
          const show = (comparison: Comparison): void => {
            latest.set({ comparison, request });
            setTimeout(() => card.scrollIntoView({ block: "start" }));
          };
          latest.set(null);
          comparing.mutate({ request }, { onSuccess: show });
        }}
      >
        <h2 className="grow">Compare</h2>
        {runs.some(({ signal }) => signal === "profile") && (
          <Checkbox
            label="Shares alone"
            title="For profiles of runs that did different amounts of work"
            checked={by_share}
            onChange={setByShare}
          />
        )}
        <Checkbox
          label="Against history"
          title="Judge the new side against a branch's runs"
          checked={is_history}
          onChange={setIsHistory}
        />
        {is_history && (
          <Field label="Tags" size={10} placeholder="optional" value={tags} onChange={setTags} />
        )}
        {SIDES.map((side) => {
          const [selection, chosen] = [picked[side], pickedRuns(picked[side])];
          const only = chosen.length === 1 ? runs.find((run) => run.run_id === chosen[0])?.source : undefined;
          return (
            <Field
              key={side}
              label={is_history && side === "base" ? "Branch" : capitalised(side)}
              list={names}
              size={20}
              placeholder={
                chosen.length > 0 ? (only ?? count(chosen.length, "run")) : "label, commit or main~3"
              }
              value={typeof selection === "string" ? selection : ""}
              onChange={(name) => sides.set({ ...picked, [side]: name })}
            />
          );
        })}
        <datalist id={names}>
          {[...new Set([...labels, ...commits])].slice(0, MAX_SUGGESTED).map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <Button primary type="submit" disabled={!isReady || comparing.isPending}>
          Compare
        </Button>
      </form>
      <FailureNote failure={comparing.error} />
      {outcome ? (
        <ComparisonView {...outcome} />
      ) : (
        !comparing.error && (
          <p className="card-body muted">
            Pick runs in the table, or name a label, a commit or a git revision. Several runs on one side are
            pooled.
          </p>
        )
      )}
    </section>
  );
}
