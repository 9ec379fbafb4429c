import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { Detail, FetchRequest } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { Listing } from "../controls/Listing";
import { useSettled } from "../controls/settled";
import { DayInput } from "../queries/DayInput";
import { forPrice, PayButton, PriceBar } from "../queries/PriceBar";
import { useForm } from "./useForm";

const DETAILS: [Detail, string][] = [
  ["jobs", "Only runs of jobs"],
  ["counts", "Daily counts of tests"],
  ["rows", "Test rows"],
  ["messages", "Test rows with messages"],
  ["all", "Every column"],
];

const DAYS = [
  ["since", "First day"],
  ["until", "Last day"],
] as const;

export function FetchForm({ source }: { source: string }): ReactElement {
  const fetching = useForm(`source ${source} fetch`, "fetch", {
    since: "-7d",
    until: "-1d",
    releases: "4.22",
    job: "",
    test: "",
    dataset: "ci_analysis_us",
    detail: "rows",
  });
  const { typed, field } = fetching;
  const detail = typed.detail as Detail;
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
  const planned = useRead("plan_fetch", { request }, { enabled: !fetching.isPending });
  const plan =
    isSettled && !planned.isPlaceholderData && !planned.isFetching && !planned.error
      ? planned.data
      : undefined;
  const planFailure = isSettled && !planned.isFetching ? planned.error : null;
  const waitingFor = fetching.isPending
    ? `${fetching.activity}…`
    : plan || planFailure
      ? ""
      : "Working out the price…";
  return (
    <>
      <div className="card-foot">
        {DAYS.map(([key, label]) => (
          <div key={key} className="field">
            <span className="muted">{label}</span>
            <DayInput label={label} {...field(key)} />
          </div>
        ))}
        <Field label="Releases" size={10} placeholder="all" {...field("releases")} />
        <Field label="Job" placeholder="all" {...field("job")} />
        <Field label="Test" placeholder="all" {...field("test")} />
        <Choice label="Detail" options={DETAILS} {...field("detail")} />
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
      <FailureNote failure={fetching.error ?? planFailure} />
      {fetching.data && (
        <p className="card-foot" role="status">
          {fetching.data.summary}
        </p>
      )}
      <PriceBar
        price={fetching.isPending ? undefined : plan}
        more={waitingFor}
        hasFailed={planFailure !== null && planFailure.kind !== "input"}
      >
        {plan?.size?.fits === false && (
          <Button disabled={fetching.isPending} onClick={() => field("detail").onChange("counts")}>
            Use daily counts
          </Button>
        )}
        <PayButton
          primary
          disabled={!plan?.parts.length || fetching.isPending}
          onPay={() => fetching.send({ request: { ...request, max_cost: plan?.consent_usd ?? 0 } })}
        >
          {plan ? forPrice("Fetch", plan) : "Fetch"}
        </PayButton>
      </PriceBar>
    </>
  );
}
