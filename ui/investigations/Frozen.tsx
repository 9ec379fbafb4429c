import type { ReactElement } from "react";
import type { Shown } from "../api/types";
import { ReviewBody } from "../review/ReviewBody";
import { Table } from "../sql/Table";
import { BenchmarkTrend } from "../trends/BenchmarkTrend";
import { TestHistory } from "../trends/TestHistory";
import { Drawing } from "./Drawing";
import { FrozenFlame } from "./FrozenFlame";
import { ShownFindings } from "./ShownFindings";

const FUNCTION_COLUMNS = [
  { name: "Function", width: 280 },
  ...["Share", "Change", "Cost"].map((name) => ({ name, width: 170, isNumber: true })),
];

/** What a pin holds, which needs nothing from the store. Tables and charts show in their own cells. */
export function Frozen({ shown, title }: { shown: Shown; title: string }): ReactElement {
  if (shown.kind === "findings") {
    return (
      <div className="findings-cell chosen">
        <ShownFindings shown={shown} />
      </div>
    );
  }
  return (
    <section className="card" aria-label={title}>
      <div className="card-head">
        <h2 className="clip">{shown.kind === "profile" ? shown.title : title}</h2>
      </div>
      {shown.kind === "chart" && (
        <Drawing svg={shown.chart.svg} narrow={shown.chart.narrow_svg} label={title} />
      )}
      {shown.kind === "trend" && <BenchmarkTrend trend={shown.trend} />}
      {shown.kind === "test_trend" && <TestHistory trend={shown.trend} />}
      {shown.kind === "review" && <ReviewBody {...shown.reviewed} />}
      {shown.kind === "profile" && (
        <>
          {shown.frames.length > 0 ? (
            <FrozenFlame frames={shown.frames} />
          ) : (
            <Drawing svg={shown.svg} label="Flame graph" />
          )}
          <Table label="Functions" columns={FUNCTION_COLUMNS} records={shown.rows} cells={(row) => row} />
        </>
      )}
    </section>
  );
}
