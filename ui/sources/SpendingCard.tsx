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
  if (!data) return <FailureNote failure={error} />;
  const { spent, policy, charges, saved_bytes, saved_usd } = data;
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
        <Budget
          period="daily"
          words="Today"
          usd={spent.today}
          elsewhere={policy.spent_elsewhere.today}
          budget={policy.daily_budget}
        />
        <Budget
          period="monthly"
          words="This month"
          usd={spent.month}
          elsewhere={policy.spent_elsewhere.month}
          budget={policy.monthly_budget}
        />
        <p className="muted">
          The cache saved {dollars(saved_usd)} ({size(saved_bytes)}) this month. Your budgets count all your
          workspaces together. A workspace can set a lower one for itself.
        </p>
      </div>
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

type BudgetProps = { period: Period; words: string; usd: number; elsewhere: number; budget: number | null };

/** Its input starts afresh with each change, since the budget in force may be lower than what was typed. */
function Budget({ period, words, usd, elsewhere, budget }: BudgetProps): ReactElement {
  const setting = useAction("set_budget");
  return (
    <>
      <label className="row budget">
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
        {budget !== null && <progress value={usd + elsewhere} max={budget} />}
        {elsewhere > 0 && <span className="muted">and {dollars(elsewhere)} in other workspaces</span>}
      </label>

      <FailureNote failure={setting.error} />
    </>
  );
}
