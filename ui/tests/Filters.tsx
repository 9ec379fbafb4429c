import type { ReactElement } from "react";
import { useShared } from "../api/shared";
import { Choice } from "../controls/Choice";
import { filter, narrow } from "./state";
import type { HealthRow } from "./useHealth";

const PERIODS: [string, string][] = [
  ["7", "The newest 7 days"],
  ["30", "The newest 30 days"],
  ["90", "The newest 90 days"],
  ["0", "All days"],
];

/** `choices` are the rows of `tests/choices`. */
export function Filters({ choices }: { choices: HealthRow[] }): ReactElement {
  const now = useShared(filter);
  return (
    <div className="row health-filters">
      <Choice label="Days" value={now.days} options={PERIODS} onChange={(days) => narrow({ days })} />
      {(["branch", "job", "owner"] as const).map((key) => {
        const own = choices.filter((row) => row.parameter === key).map((row) => row.value ?? "");
        // A value that no run has any more stays in the list for as long as it is in force.
        const values = [...new Set(["", ...own, now[key]])];
        return (
          values.length > 1 && (
            <Choice
              key={key}
              label={`Only the ${key}`}
              value={now[key]}
              options={values.map((value) => [value, value || `Any ${key}`])}
              onChange={(value) => narrow({ [key]: value })}
            />
          )
        );
      })}
    </div>
  );
}
