import { X } from "lucide-react";
import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { Cell } from "../api/types";
import { IconButton } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { OptionField } from "./OptionField";
import type { Running } from "./running";
import { ShownFindings } from "./ShownFindings";

const MAX_LISTED = 200;
const FILTERS: Record<string, [string, string][]> = {
  section: [
    ["", "Any section"],
    ["attention", "Needs a look"],
    ["machine", "Probably the machines"],
    ["unconfirmed", "Not yet confirmed"],
    ["improvement", "Improvements"],
    ["over", "Over or retired"],
  ],
  signal: [
    ["", "Any signal"],
    ["benchmark", "Benchmarks"],
    ["profile", "Profiles"],
    ["test", "Tests"],
  ],
  severity: [
    ["", "Any severity"],
    ["warning", "Warning or worse"],
    ["critical", "Critical"],
  ],
  state: [
    ["", "Open"],
    ["all", "Any state"],
  ],
};

type Props = { cell: Extract<Cell, { kind: "findings" }>; running: Running; onChange: (cell: Cell) => void };

export function FindingsCell({ cell, running: { result, failure }, onChange }: Props): ReactElement {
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
  const remover = (shown: string): ReactElement | false => {
    const findings = cell.findings.filter(({ id }) => !shown.startsWith(id));
    const remove = (): void => onChange({ ...cell, findings });
    return (
      findings.length < cell.findings.length && <IconButton icon={X} label="Take this out" onClick={remove} />
    );
  };
  const shared = { cell, onChange };
  return (
    <div className="findings-cell chosen">
      <FailureNote failure={failure ?? error} />
      {result?.shown.kind === "findings" && <ShownFindings shown={result.shown} remover={remover} />}
      <div className="row">
        {cell.findings.length === 0 && (
          <>
            {Object.entries(FILTERS).map(([name, choices]) => (
              <OptionField key={name} {...shared} name={name} label={`Which ${name}`} choices={choices} />
            ))}
            <OptionField {...shared} name="since" label="Since" placeholder="-7d" size={8} />
            <OptionField {...shared} name="owner" label="Owner" placeholder="any" size={8} />
            <OptionField {...shared} name="match" label="With" placeholder="words" size={8} />
            <OptionField {...shared} name="limit" label="At most" placeholder="10" size={3} />
          </>
        )}
        {choices.length > 0 && (
          <Choice
            label="Add a finding"
            value=""
            options={[["", "Add a finding"], ...choices]}
            onChange={add}
          />
        )}
      </div>
    </div>
  );
}
