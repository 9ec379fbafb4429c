import { type ReactElement, useId, useState } from "react";
import { useAction } from "../api/hooks";
import { Shared, useShared } from "../api/shared";
import type { CompareRequest, Comparison, RunInfo } from "../api/types";
import { Button } from "../controls/Button";
import { Checkbox } from "../controls/Checkbox";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { Listing } from "../controls/Listing";
import { capitalised, count, shortCommit, tagsOf } from "../controls/words";
import { FindingCard } from "../findings/FindingCard";
import { FindingRow } from "../findings/FindingRow";
import { go } from "../shell/route";
import { pickedRuns, SIDES, sides } from "./sides";

const MOST_LISTED = 200;

/** It outlives the place, so a look at the inbox does not lose it. */
const latest = new Shared<{ comparison: Comparison; request: CompareRequest } | null>(null);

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
          const [request, card] = [
            {
              ...picked,
              save: false,
              with_noise: false,
              by_share,
              is_history,
              tags: is_history ? tagsOf(tags) : {},
            },
            event.currentTarget,
          ];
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
              placeholder={chosen.length > 0 ? (only ?? count(chosen.length, "run")) : "label, commit or run"}
              value={typeof selection === "string" ? selection : ""}
              onChange={(name) => sides.set({ ...picked, [side]: name })}
            />
          );
        })}
        <datalist id={names}>
          {[...new Set([...labels, ...commits])].slice(0, MOST_LISTED).map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <Button primary type="submit" disabled={!isReady || comparing.isPending}>
          Compare
        </Button>
      </form>
      <FailureNote failure={comparing.error} />
      {outcome ? (
        <Outcome {...outcome} />
      ) : (
        !comparing.error && (
          <p className="card-body muted">
            Pick runs in the table, or name a label or a commit. Several runs on one side are pooled.
          </p>
        )
      )}
    </section>
  );
}

function Outcome({
  comparison: { report, charts },
  request,
}: {
  comparison: Comparison;
  request: CompareRequest;
}): ReactElement {
  const [position, setPosition] = useState(0);
  const selected = report.findings[position];
  const save = useAction("compare", () => go({ place: "findings", item: selected?.id }));
  return (
    <div className="card-body">
      <div className="row">
        <p className="grow" role="status">
          {report.summary}
        </p>
        {selected && (
          <>
            <ExportButton what={{ kind: "findings", findings: report.findings }}>Export CSV</ExportButton>
            <Button
              primary
              disabled={save.isPending}
              onClick={() => save.mutate({ request: { ...request, save: true } })}
            >
              Save to the inbox
            </Button>
          </>
        )}
      </div>
      <FailureNote failure={save.error} />
      <Listing title="Notes" lines={report.notes} open />
      <Listing title="Added" lines={report.added.map(({ subject }) => subject)} />
      <Listing title="Removed" lines={report.removed.map(({ subject }) => subject)} />
      {selected && (
        <>
          <div className="card compared-findings">
            {report.findings.slice(0, MOST_LISTED).map((finding, index) => (
              <FindingRow
                key={finding.id}
                finding={finding}
                isSelected={index === position}
                onSelect={() => setPosition(index)}
              />
            ))}
            {report.findings.length > MOST_LISTED && (
              <p className="card-body muted">
                These are the worst {MOST_LISTED}. The inbox and the CSV have all.
              </p>
            )}
          </div>
          <FindingCard finding={selected} chart={charts[position]} />
        </>
      )}
    </div>
  );
}
