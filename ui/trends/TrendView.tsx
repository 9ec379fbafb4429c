import "./trends.css";
import { type ReactElement, useState } from "react";
import { useRead } from "../api/hooks";
import type { TrendOf } from "../api/types";
import { FailureNote } from "../controls/FailureNote";
import { BenchmarkTrend } from "./BenchmarkTrend";
import { TestHistory } from "./TestHistory";

/** The body of a card. Give it a key that changes with `of`. */
export function TrendView({ of, finding }: { of: TrendOf; finding?: string }): ReactElement {
  const [by, setBy] = useState<string | null>(null);
  const ofBenchmark = useRead("trend", { of }, { enabled: of.signal === "benchmark" });
  const ofTest = useRead("test_trend", { of, by }, { enabled: of.signal === "test" });
  const failure = ofBenchmark.error ?? ofTest.error;
  if (failure) return <FailureNote failure={failure} />;
  if (ofBenchmark.data) return <BenchmarkTrend trend={ofBenchmark.data} finding={finding} />;
  if (ofTest.data) return <TestHistory trend={ofTest.data} onBy={setBy} />;
  return <p className="trend-summary muted">Reading its history…</p>;
}
