import { type ReactElement, useState } from "react";
import { useAction, useRead } from "../api/hooks";
import type { Detail, FetchRequest } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { Listing } from "../controls/Listing";
import { useSettled } from "../controls/settled";
import { useFields } from "../controls/useFields";
import { forPrice, PriceBar } from "../queries/PriceBar";

const DETAILS: [Detail, string][] = [
  ["jobs", "Only runs of jobs"],
  ["counts", "Daily counts of tests"],
  ["rows", "Test rows"],
  ["messages", "Test rows with messages"],
  ["all", "Every column"],
];

export function FetchForm({ source }: { source: string }): ReactElement {
  const [typed, field] = useFields({
    since: "-7d",
    until: "-1d",
    releases: "4.22",
    job: "",
    test: "",
    dataset: "ci_analysis_us",
  });
  const [detail, setDetail] = useState<Detail>("rows");
  const { since, until, dataset } = typed;
  const [releases, jobs, tests] = [typed.releases.split(","), [typed.job], [typed.test]].map((values) =>
    values.map((value) => value.trim()).filter(Boolean),
  );
  const [request, isSettled] = useSettled<FetchRequest>({
    source,
    max_cost: null,
    wanted: {
      kind: "days",
      dataset,
      since,
      until,
      detail,
      releases: releases ?? [],
      jobs: jobs ?? [],
      tests: tests ?? [],
    },
  });
  const fetching = useAction("fetch");
  const planned = useRead("plan_fetch", { request }, { enabled: !fetching.isPending });
  const plan = isSettled && !planned.isPlaceholderData ? planned.data : undefined;
  return (
    <>
      <div className="card-foot">
        <Field label="First day" size={10} {...field("since")} />
        <Field label="Last day" size={10} {...field("until")} />
        <Field label="Releases" size={10} placeholder="all" {...field("releases")} />
        <Field label="Job" placeholder="all" {...field("job")} />
        <Field label="Test" placeholder="all" {...field("test")} />
        <Choice label="Detail" value={detail} options={DETAILS} onChange={setDetail} />
        <Choice
          label="Dataset"
          options={["ci_analysis_us", "ci_analysis_qe"].map((name) => [name, name])}
          {...field("dataset")}
        />
      </div>
      {plan && plan.parts.length > 0 && (
        <div className="card-body">
          <Listing title="Missing" lines={plan.parts} open />
          <Listing title="Warnings" lines={plan.warnings} open />
          <Listing title="Final SQL" lines={plan.sql.map((sql) => `${sql.trim()}\n`)} />
        </div>
      )}
      <FailureNote failure={fetching.error ?? planned.error} />
      <PriceBar
        price={plan}
        more={fetching.data?.summary ?? (plan || planned.error ? "" : "Working out the price…")}
      >
        {plan?.size?.fits === false && (
          <Button disabled={fetching.isPending} onClick={() => setDetail("counts")}>
            Use daily counts
          </Button>
        )}
        <Button
          primary
          disabled={!plan?.parts.length || fetching.isPending}
          onClick={() => fetching.mutate({ request: { ...request, max_cost: plan?.consent_usd ?? 0 } })}
        >
          {plan ? forPrice("Fetch", plan) : "Fetch"}
        </Button>
      </PriceBar>
    </>
  );
}
