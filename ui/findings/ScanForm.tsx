import type { ReactElement } from "react";
import { useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { Field } from "../controls/Field";
import { Listing } from "../controls/Listing";
import { useFields } from "../controls/useFields";
import { quantity, tagsOf } from "../controls/words";
import { LongRun } from "../measuring/LongRun";
import { RunProgress } from "../measuring/RunProgress";
import { go } from "../shell/route";

const scanning = new LongRun("scan");

export function ScanForm(): ReactElement {
  const [typed, field] = useFields(
    { branch: "", tags: "", recent: "", base: "", baseTags: "" },
    undefined,
    "data/scan",
  );
  const state = useShared(scanning.state);
  const days = (text: string): number | undefined => (text === "" ? undefined : Number(text));
  const request = {
    branch: typed.branch || undefined,
    tags: tagsOf(typed.tags),
    base_tags: tagsOf(typed.baseTags),
    recent_days: days(typed.recent),
    base_days: days(typed.base),
  };
  const length = { type: "number", min: 0, step: "any", style: { width: 64 } };
  const data = state.stage === "done" ? state.reply : undefined;
  const worst = data?.findings[0];
  return (
    <form
      className="card"
      aria-label="Scan"
      onSubmit={(event) => {
        event.preventDefault();
        scanning.start({ request });
      }}
    >
      <div className="card-head">
        <h2>History</h2>
        <span className="muted clip grow">
          What changed in benchmarks, profiles and tests, and since when
        </span>
        <Button primary type="submit" disabled={state.stage === "running"}>
          Scan
        </Button>
      </div>
      <div className="card-body">
        <div className="row">
          <Field label="Only the branch" size={10} placeholder="any" {...field("branch")} />
          <Field label="Only the tags" size={24} placeholder="release=4.22, job=e2e" {...field("tags")} />
        </div>
        <div className="row">
          <Field label="Recent days of tests" placeholder="7" {...length} {...field("recent")} />
          <Field label="Base days" placeholder="30" {...length} {...field("base")} />
          <Field label="Base tags" size={16} placeholder="release=4.21" {...field("baseTags")} />
        </div>
      </div>
      <RunProgress state={state} onCancel={scanning.cancel} />
      {data && (
        <div className="card-body">
          <div className="row">
            <p className="grow" role="status">
              {data.summary}
            </p>
            {worst && (
              <Button onClick={() => go({ place: "findings", item: worst.id })}>Show the findings</Button>
            )}
          </div>
          <Listing title="Notes" lines={data.notes} open />
          <Listing
            title="Always flaky"
            lines={data.always_flaky.map(({ subject, percent }) => `${subject}: ${quantity(percent, "%")}`)}
          />
        </div>
      )}
    </form>
  );
}
