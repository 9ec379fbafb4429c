import { type ReactElement, useState } from "react";
import type { ListedFinding } from "../api/types";
import { Button } from "../controls/Button";
import { BulkTriage } from "./BulkTriage";
import { FindingRow } from "./FindingRow";

const MAX_OTHERS = 8;

type Props = { id: string; others: ListedFinding[]; onSelect: (id: string) => void };

/** The findings at the same commits as the one with this `id`, and one decision for them all. */
export function RelatedFindings({ id, others, onSelect }: Props): ReactElement {
  const [isDecidingAll, setDecidingAll] = useState(false);
  return (
    <div className="card related">
      <div className="card-head">
        <h2>At the same commits</h2>
        {others.length > MAX_OTHERS && (
          <span className="muted">
            the worst {MAX_OTHERS} of {others.length}
          </span>
        )}
        <span className="grow" />
        <Button onClick={() => setDecidingAll(true)}>Triage the group…</Button>
      </div>
      {isDecidingAll && (
        <BulkTriage
          ids={[id, ...others.map((other) => other.finding.id)]}
          onDone={() => setDecidingAll(false)}
        />
      )}
      {others.slice(0, MAX_OTHERS).map((other) => (
        <FindingRow
          key={other.finding.id}
          {...other}
          isSelected={false}
          onSelect={() => onSelect(other.finding.id)}
        />
      ))}
    </div>
  );
}
