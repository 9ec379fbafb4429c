import type { ReactElement } from "react";
import { Choice } from "../controls/Choice";
import { Input } from "../controls/Input";
import type { Filters } from "./listing";

type Props = { filters: Filters; owners: string[]; onChange: (filters: Filters) => void };

export function InboxFilters({ filters, owners, onChange }: Props): ReactElement {
  // The chosen one stays, also when it has no event left.
  const named = [...new Set([...owners, filters.owner ?? ""])].filter(Boolean).sort();
  return (
    <div className="toolbar inbox-filters">
      <Choice
        label="State"
        value={filters.state}
        onChange={(state) => onChange({ ...filters, state })}
        options={[
          ["open", "Open"],
          ["closed", "Closed"],
          ["all", "All"],
        ]}
      />
      <Choice
        label="Signal"
        value={filters.signal}
        onChange={(signal) => onChange({ ...filters, signal })}
        options={[
          ["all", "All signals"],
          ["benchmark", "Benchmarks"],
          ["profile", "Profiles"],
          ["test", "Tests"],
        ]}
      />
      {named.length > 0 && (
        <Choice
          label="Owner"
          value={filters.owner ?? ""}
          onChange={(owner) => onChange({ ...filters, owner })}
          options={[["", "Any owner"], ...named.map((name): [string, string] => [name, name])]}
        />
      )}
      <Input
        className="grow clip"
        label="Filter"
        placeholder="Filter"
        value={filters.search}
        onChange={(search) => onChange({ ...filters, search })}
      />
    </div>
  );
}
