import type { ReactElement } from "react";
import type { Shown } from "../api/types";
import { count } from "../controls/words";
import { FindingCard } from "../findings/FindingCard";
import { ReviewBody } from "../review/ReviewBody";
import { Table } from "../sql/Table";
import { BenchmarkTrend } from "../trends/BenchmarkTrend";
import { TestHistory } from "../trends/TestHistory";
import { Drawing } from "./Drawing";
import { MissingFinding } from "./MissingFinding";

const FUNCTION_COLUMNS = [
  { name: "Function", width: 280 },
  ...["Share", "Change", "Cost"].map((name) => ({ name, width: 170, isNumber: true })),
];

/** What a pin holds, which needs nothing from the store. Tables and charts show in their own cells. */
export function Frozen({ shown, title }: { shown: Shown; title: string }): ReactElement {
  if (shown.kind === "findings") {
    const { findings, missing, open } = shown;
    return (
      <div className="findings-cell chosen">
        {open !== null && (
          <p className="muted">
            {count(open, "open finding")}
            {open > findings.length && `, of which these are the worst ${findings.length}`}.
          </p>
        )}
        {findings.map((found) => (
          <FindingCard key={found.finding.id} {...found} />
        ))}
        {missing.map((reference) => (
          <MissingFinding key={reference.id} {...reference} />
        ))}
      </div>
    );
  }
  return (
    <section className="card" aria-label={title}>
      <div className="card-head">
        <h2 className="clip">{shown.kind === "profile" ? shown.title : title}</h2>
      </div>
      {shown.kind === "chart" && <Drawing svg={shown.chart.svg} label={title} />}
      {shown.kind === "trend" && <BenchmarkTrend trend={shown.trend} />}
      {shown.kind === "test_trend" && <TestHistory trend={shown.trend} />}
      {shown.kind === "review" && <ReviewBody {...shown.reviewed} />}
      {shown.kind === "profile" && (
        <>
          <Drawing svg={shown.svg} label="Flame graph" />
          <Table label="Functions" columns={FUNCTION_COLUMNS} records={shown.rows} cells={(row) => row} />
        </>
      )}
    </section>
  );
}
