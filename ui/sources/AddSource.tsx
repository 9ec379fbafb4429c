import type { ReactElement } from "react";
import type { ServiceKind } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { SOURCE_KINDS } from "./kinds";
import { useForm } from "./useForm";

export function AddSource({ onClose }: { onClose: () => void }): ReactElement {
  const adding = useForm(
    "new source",
    "add_source",
    {
      kind: "bigquery",
      name: "",
      project: "",
      user: "",
      url: "",
      artifacts: "",
      tenant: "",
      repo: "",
      bucket: "",
    },
    (value) => value.trim(),
  );
  const { typed, field } = adding;
  const kind = typed.kind as ServiceKind;
  const close = (): void => {
    adding.clear();
    onClose();
  };
  const isProfiler = kind === "zstack" || kind === "pyroscope";
  const hasUser = kind === "clickhouse" || kind === "pyroscope";
  const source = {
    kind,
    url: typed.url || null,
    project: (kind === "bigquery" && typed.project) || null,
    user: (hasUser && typed.user) || null,
    tenant: (isProfiler && typed.tenant) || null,
    repo: ((kind === "github" || kind === "gitlab") && typed.repo) || null,
    bucket: (kind === "prow" && typed.bucket) || null,
    location: null,
    auth: null,
    artifacts_url: (kind === "perf-ci" && typed.artifacts) || null,
  };
  return (
    <form
      className="card"
      aria-label="New source"
      onSubmit={(event) => {
        event.preventDefault();
        adding.send({ name: typed.name, source }, close);
      }}
    >
      <div className="card-head">
        <h2>New source</h2>
        <span className="muted clip grow">Adding it sends nothing</span>
        <Button onClick={close}>Cancel</Button>
        <Button primary type="submit" disabled={!typed.name || (kind === "bigquery" && !typed.project)}>
          Save source
        </Button>
      </div>
      <div className="card-body">
        <div className="row">
          <Choice
            label="Kind"
            value={kind}
            onChange={field("kind").onChange}
            options={Object.entries(SOURCE_KINDS) as [ServiceKind, string][]}
          />
          <Field label="Name" size={10} placeholder="ci" {...field("name")} />
          {kind === "bigquery" && (
            <Field label="Project" placeholder="the one that pays" {...field("project")} />
          )}
          {kind === "github" && <Field label="Repository" placeholder="owner/name" {...field("repo")} />}
          {kind === "gitlab" && <Field label="Project" placeholder="group/project" {...field("repo")} />}
          {kind === "prow" && (
            <Field label="Bucket" size={26} placeholder="test-platform-results-public" {...field("bucket")} />
          )}
          {isProfiler && <Field label="Tenant" size={10} placeholder="optional" {...field("tenant")} />}
          {hasUser && <Field label="User" size={10} placeholder="optional" {...field("user")} />}
          <Field
            label="Address"
            size={34}
            placeholder={isProfiler ? "https://…" : "the usual one"}
            {...field("url")}
          />
          {kind === "perf-ci" && (
            <Field label="Artifacts" size={34} placeholder="the usual address" {...field("artifacts")} />
          )}
        </div>
      </div>
      <FailureNote failure={adding.error} />
    </form>
  );
}
