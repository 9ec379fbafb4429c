import type { ReactElement } from "react";
import { useAction } from "../api/hooks";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { Listing } from "../controls/Listing";
import { useFields } from "../controls/useFields";

export function RunsForm({ source, isProw }: { source: string; isProw: boolean }): ReactElement {
  const [typed, field] = useFields({ jobs: "", since: "", branch: "", artifact: "" });
  const fetching = useAction("fetch_runs");
  const request = {
    source,
    jobs: typed.jobs.split(/[\s,]+/).filter(Boolean),
    since: typed.since || undefined,
    branch: typed.branch || undefined,
    artifact: typed.artifact || undefined,
  };
  return (
    <form
      className="card-body"
      onSubmit={(event) => {
        event.preventDefault();
        fetching.mutate({ request });
      }}
    >
      <div className="row">
        <Field
          label={isProw ? "Jobs" : "Workflows"}
          size={isProw ? 44 : 14}
          placeholder={isProw ? "whole names, with commas" : "all, or ci.yml"}
          {...field("jobs")}
        />
        {!isProw && <Field label="Branch" size={10} placeholder="any" {...field("branch")} />}
        {!isProw && (
          <Field label="Artifacts" size={12} placeholder="all, or junit-*" {...field("artifact")} />
        )}
        <Field label="Since" size={10} placeholder={isProw ? "200 runs" : "90 days"} {...field("since")} />
        <Button primary type="submit" disabled={fetching.isPending || (isProw && request.jobs.length === 0)}>
          Fetch the runs
        </Button>
      </div>
      <FailureNote failure={fetching.error} />
      {fetching.data && <p role="status">{fetching.data.summary}</p>}
      <Listing
        title="Could not be read"
        lines={fetching.data?.broken.map(({ message }) => message) ?? []}
        open
      />
      <Listing title="Warnings" lines={fetching.data?.warnings ?? []} />
    </form>
  );
}
