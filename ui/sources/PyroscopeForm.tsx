import type { ReactElement } from "react";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { Listing } from "../controls/Listing";
import { useForm } from "./useForm";

export function PyroscopeForm({ source }: { source: string }): ReactElement {
  const fetching = useForm(`source ${source} fetch`, "fetch_merged", {
    selector: "",
    type: "",
    since: "-1h",
    until: "now",
    label: "",
    commit: "",
  });
  const { typed, field } = fetching;
  const { type, label, commit, ...range } = typed;
  const request = {
    source,
    ...range,
    profile_type: type || null,
    label: label || null,
    commit: commit || null,
  };
  return (
    <div className="card-body">
      <div className="row">
        <Field label="Selector" size={24} placeholder='{service_name="shop"}' {...field("selector")} />
        <Field label="Type" size={12} placeholder="CPU" {...field("type")} />
        <Field label="Since" size={12} {...field("since")} />
        <Field label="Until" size={12} {...field("until")} />
      </div>
      <div className="row">
        <Field label="Label" size={11} placeholder="optional" {...field("label")} />
        <Field label="Commit" size={11} placeholder="optional" {...field("commit")} />
        <Button
          primary
          disabled={!typed.selector || fetching.isPending}
          onClick={() => fetching.send({ request })}
        >
          Fetch the profile
        </Button>
      </div>
      <FailureNote failure={fetching.error ?? fetching.data?.broken[0]} />
      {fetching.data && <p role="status">{fetching.data.summary}</p>}
      <Listing title="Warnings" lines={fetching.data?.warnings ?? []} open />
    </div>
  );
}
