import type { ReactElement } from "react";
import { asFailure } from "../api/client";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import { dismiss, useLasting } from "../api/lasting";
import type { Failure, Period } from "../api/types";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { dollars, minute, size } from "../controls/words";
import { Table } from "../sql/Table";

/** The query comes last, so that a narrow window hides no amount. */
const COLUMNS = [
  { name: "Time (UTC)", width: 136 },
  { name: "Cost", width: 96, isNumber: true },
  { name: "Billed", width: 110, isNumber: true },
  { name: "Estimated", width: 92, isNumber: true },
  { name: "Source", width: 84 },
  { name: "Query", width: 420 },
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
            dollars(usd),
            billed_bytes === null ? "not yet known" : size(billed_bytes),
            estimated_bytes === null ? "unknown" : size(estimated_bytes),
            source,
            <span key="query" title={query}>
              {query}
            </span>,
          ]}
        />
      )}
    </section>
  );
}

type BudgetProps = { period: Period; words: string; usd: number; elsewhere: number; budget: number | null };

/** Once it is set, the input shows the budget in force, which the workspace may have set lower. */
function Budget({ period, words, usd, elsewhere, budget }: BudgetProps): ReactElement {
  const key = `${period} budget`;
  const [typed, setTyped] = useKept<string | null>(key, null);
  const setting = useLasting<number | null>(key);
  const commit = (): void => {
    if (typed === null) return;
    const text = typed.trim().replace(/^\$\s*/, "");
    setting.start(async (step) => {
      if (!/^(\d{1,12}\.?\d*|\.\d+)?$/.test(text)) throw notAnAmount(typed, budget);
      const usd = text === "" ? null : Number(text);
      await step("set_budget", { period, usd });
      setTyped(null);
      return usd;
    });
  };
  const isLowered = setting.data !== undefined && budget !== null && budget < (setting.data ?? Infinity);
  const isFresh = !useRead("spending", {}).isPlaceholderData;
  return (
    <>
      <div className="row budget">
        <span className="muted">{words}</span>
        <strong>{dollars(usd)}</strong>
        <span className="muted">of $</span>
        <Input
          label={key}
          inputMode="decimal"
          placeholder="no budget"
          aria-invalid={setting.error !== undefined}
          value={typed ?? budget ?? ""}
          onChange={(text) => {
            setTyped(text);
            dismiss(key);
          }}
          onKeyDown={({ key }) => key === "Enter" && commit()}
          onBlur={commit}
        />
        {budget !== null && (
          <progress aria-label={`Spent of the ${key}`} value={usd + elsewhere} max={budget} />
        )}
        {elsewhere > 0 && <span className="muted">and {dollars(elsewhere)} in other workspaces</span>}
        {isLowered && isFresh && (
          <span role="status">This workspace's own budget is lower, and holds here.</span>
        )}
      </div>
      <FailureNote failure={setting.error} />
    </>
  );
}

function notAnAmount(typed: string, budget: number | null): Failure {
  const still = budget === null ? "there is still no budget" : `the budget is still ${dollars(budget)}`;
  return {
    ...asFailure(`"${typed}" is not an amount of dollars, so ${still}`),
    kind: "input",
    help: "write it as 50 or 12.50, or leave it empty for no budget",
  };
}
