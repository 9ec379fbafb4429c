import type { ReactElement } from "react";
import { useAction, useRead } from "../api/hooks";
import type { Period } from "../api/types";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { dollars, minute, size } from "../controls/words";
import { Table } from "../sql/Table";

const COLUMNS = [
  { name: "Time (UTC)", width: 140 },
  { name: "Source", width: 90 },
  { name: "Query", width: 420 },
  { name: "Estimated", width: 100, isNumber: true },
  { name: "Billed", width: 110, isNumber: true },
  { name: "Cost", width: 100, isNumber: true },
];

export function SpendingCard(): ReactElement {
  const { data, error } = useRead("spending", {});
  const setting = useAction("set_budget");
  if (!data) return <FailureNote failure={error} />;
  const { spent, policy, charges, saved_bytes, saved_usd } = data;
  const periods: [Period, string, number, number | null][] = [
    ["daily", "Today", spent.today, policy.daily_budget],
    ["monthly", "This month", spent.month, policy.monthly_budget],
  ];
  return (
    <section className="card" aria-label="Spending">
      <div className="card-head">
        <h2>Spending</h2>
        <span className="muted clip grow">
          {dollars(policy.price)} per {policy.per} · above {dollars(policy.approve_above)} needs your approval
        </span>
        {charges.length > 0 && <ExportButton what={{ kind: "charges" }}>Export CSV</ExportButton>}
      </div>
      <div className="card-body">
        {periods.map(([period, words, usd, budget]) => (
          <label key={period} className="row budget">
            <span className="muted">{words}</span>
            <strong>{dollars(usd)}</strong>
            <span className="muted">of $</span>
            <input
              key={`${budget} ${setting.submittedAt}`}
              className="input"
              aria-label={`${period} budget`}
              type="number"
              min={0}
              step="any"
              placeholder="no budget"
              defaultValue={budget ?? ""}
              onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
              onBlur={({ target }) =>
                target.validity.valid &&
                target.value !== String(budget ?? "") &&
                setting.mutate({ period, usd: target.value === "" ? null : Number(target.value) })
              }
            />
            {budget !== null && <progress value={usd} max={budget} />}
          </label>
        ))}
        <p className="muted">
          The cache saved {dollars(saved_usd)} ({size(saved_bytes)}) this month. Budgets are your own; a
          workspace can only lower them.
        </p>
      </div>
      <FailureNote failure={setting.error} />
      {charges.length > 0 && (
        <Table
          label="Ledger"
          columns={COLUMNS}
          records={charges}
          cells={({ started_at, source, query, estimated_bytes, billed_bytes, usd }) => [
            minute(started_at),
            source,
            query,
            estimated_bytes === null ? "unknown" : size(estimated_bytes),
            billed_bytes === null ? "not yet known" : size(billed_bytes),
            dollars(usd),
          ]}
        />
      )}
    </section>
  );
}
