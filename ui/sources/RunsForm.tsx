import type { ReactElement } from "react";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { Listing } from "../controls/Listing";
import { useForm } from "./useForm";

const JOB_FIELDS = {
  github: { label: "Workflows", size: 14, placeholder: "all, or ci.yml" },
  gitlab: { label: "Jobs", size: 14, placeholder: "all, or rspec*" },
  prow: { label: "Jobs", size: 44, placeholder: "whole names, with commas" },
};

export function RunsForm({ source, kind }: { source: string; kind: keyof typeof JOB_FIELDS }): ReactElement {
  const isProw = kind === "prow";
  const fetching = useForm(`source ${source} fetch`, "fetch_runs", {
    jobs: "",
    since: "",
    branch: "",
    artifact: "",
  });
  const { typed, field } = fetching;
  const request = {
    source,
    // A GitLab job's name may hold spaces, and commas within the brackets of a matrix.
    jobs: typed.jobs
      .split(kind === "gitlab" ? /,(?![^[]*\])/ : /[\s,]+/)
      .map((job) => job.trim())
      .filter(Boolean),
    since: typed.since || undefined,
    branch: typed.branch || undefined,
    artifact: typed.artifact || undefined,
  };
  return (
    <form
      className="card-body"
      onSubmit={(event) => {
        event.preventDefault();
        fetching.send({ request });
      }}
    >
      <div className="row">
        <Field {...JOB_FIELDS[kind]} {...field("jobs")} />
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
