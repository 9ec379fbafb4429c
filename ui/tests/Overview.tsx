import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { count, day, quantity } from "../controls/words";
import { HealthCard, type Listing } from "./HealthCard";
import { COSTLIEST, FAILURES, FLAKIEST, JOBS } from "./listings";
import { type Section, showSection } from "./state";
import { useHealth } from "./useHealth";

const TOP = 5;
const PARTS: [Listing, Section][] = [
  [FAILURES, "failures"],
  [FLAKIEST, "flakiest"],
  [JOBS, "costliest"],
  [COSTLIEST, "costliest"],
];

export function Overview(): ReactElement {
  const { rows: [summary] = [], error } = useHealth("summary");
  const quarantine = useRead("quarantine", {}).data ?? [];
  const due = quarantine.filter(({ state }) => state !== "active").length;
  const number = (key: string): number => Number(summary?.[key] ?? 0);
  return (
    <>
      <FailureNote failure={error} />
      {summary && (
        <div>
          <h2 className="page-title">
            {count(number("failing_tests"), "test")} failing and {number("flaky_tests").toLocaleString("en")}{" "}
            flaky, of {number("tests").toLocaleString("en")}
          </h2>
          <p className="muted">
            {summary.first_day && summary.last_day
              ? `${day(summary.first_day)} to ${day(summary.last_day)}: ${number("failed_runs").toLocaleString("en")} of ${count(number("runs"), "run")} had a failure, and ${quantity(number("pass_percent"), "%", 4)} of results passed.`
              : "No run fits the filter."}{" "}
            {due > 0 && (
              <button type="button" className="link" onClick={() => showSection("quarantine")}>
                {count(due, "quarantined test")} to release or extend
              </button>
            )}
          </p>
        </div>
      )}
      {PARTS.map(([listing, section]) => (
        <HealthCard key={listing.query} listing={listing} top={TOP}>
          <Button aria-label={`Show all of ${listing.title}`} onClick={() => showSection(section)}>
            Show all
          </Button>
        </HealthCard>
      ))}
    </>
  );
}
