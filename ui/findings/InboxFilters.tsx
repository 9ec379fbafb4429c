import type { ReactElement } from "react";
import { Choice } from "../controls/Choice";
import { Input } from "../controls/Input";
import type { Filters } from "./listing";

type Props = { filters: Filters; onChange: (filters: Filters) => void };

export function InboxFilters({ filters, onChange }: Props): ReactElement {
  return (
    <div className="toolbar">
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
