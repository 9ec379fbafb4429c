import { X } from "lucide-react";
import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { FindingRef } from "../api/types";
import { IconButton } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { count } from "../controls/words";
import { FindingCard } from "../findings/FindingCard";
import { FindingRow } from "../findings/FindingRow";
import { go } from "../shell/route";
import type { CellProps } from "./cellProps";
import { MissingFinding } from "./MissingFinding";

const MAX_LISTED = 200;

export function FindingsCell({ cell, onChange }: CellProps<"findings">): ReactElement {
  const { data: all = [], error } = useRead("findings", {});
  const others = all.filter(({ finding }) => !cell.findings.some(({ id }) => finding.id.startsWith(id)));
  const choices = others
    .slice(0, MAX_LISTED)
    .map(({ finding }): [string, string] => [
      finding.id,
      `${finding.title} · ${finding.metric} ${finding.delta_text}`,
    ]);
  const add = (id: string): void => {
    const note = all.find(({ finding }) => finding.id === id)?.finding.summary ?? "";
    onChange({ ...cell, findings: [...cell.findings, { id, note }] });
  };
  const adder = choices.length > 0 && (
    <Choice label="Add a finding" value="" options={[["", "Add a finding"], ...choices]} onChange={add} />
  );

  if (cell.findings.length === 0) {
    const open = all.filter(({ closed }) => !closed);
    return (
      <div className="card related findings-cell">
        <div className="card-head">
          <h2>{count(open.length, "open finding")}</h2>
          <span className="muted grow">{open.length > MAX_LISTED && `the worst ${MAX_LISTED}`}</span>
          {adder}
        </div>
        <FailureNote failure={error} />
        {open.slice(0, MAX_LISTED).map((listed) => (
          <FindingRow
            key={listed.finding.id}
            {...listed}
            isSelected={false}
            onSelect={() => go({ place: "findings", item: listed.finding.id })}
          />
        ))}
      </div>
    );
  }
  return (
    <div className="findings-cell chosen">
      {cell.findings.map((reference) => (
        <Chosen
          key={reference.id}
          {...reference}
          onRemove={() =>
            onChange({ ...cell, findings: cell.findings.filter((other) => other !== reference) })
          }
        />
      ))}
      {adder}
    </div>
  );
}

function Chosen({ id, note, onRemove }: FindingRef & { onRemove: () => void }): ReactElement | null {
  const { data, error } = useRead("finding", { id });
  const remove = <IconButton icon={X} label="Take this finding out" onClick={onRemove} />;
  if (error && error.kind !== "input") return <FailureNote failure={error} />;
  if (error) {
    return (
      <MissingFinding id={id} note={note} why={error.message}>
        {remove}
      </MissingFinding>
    );
  }
  return data ? <FindingCard {...data} canTriage actions={remove} /> : null;
}
