import "./trends.css";
import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import type { TrendOf } from "../api/types";
import { FailureNote } from "../controls/FailureNote";
import { BenchmarkTrend } from "./BenchmarkTrend";
import { TestHistory } from "./TestHistory";

type Props = {
  of: TrendOf;
  finding?: string;
  /** With it, the zoom and the picked run outlive the view. */
  keptAs?: string;
};

/** The body of a card. Give it a key that changes with `of`. */
export function TrendView({ of, finding, keptAs }: Props): ReactElement {
  const [by, setBy] = useKept<string | null>(keptAs && `${keptAs}/rows`, null);
  const ofBenchmark = useRead("trend", { of }, { enabled: of.signal === "benchmark" });
  const ofTest = useRead("test_trend", { of, by }, { enabled: of.signal === "test" });
  const failure = ofBenchmark.error ?? ofTest.error;
  if (failure) return <FailureNote failure={failure} />;
  if (ofBenchmark.data) return <BenchmarkTrend trend={ofBenchmark.data} finding={finding} keptAs={keptAs} />;
  if (ofTest.data) return <TestHistory trend={ofTest.data} onBy={setBy} />;
  return <p className="trend-summary trend-chart muted">Reading its history…</p>;
}
