import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { Cell, Parameter } from "../api/types";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { ParameterForm } from "../queries/ParameterForm";

type Props = { cell: Extract<Cell, { kind: "query" }>; shared: Parameter[]; onChange: (cell: Cell) => void };

/** A parameter that the cell does not set has the investigation's value, and else the query's own. */
export function QueryChoice({ cell, shared, onChange }: Props): ReactElement {
  const { data: library = [], error } = useRead("queries", {});
  const query = library.find(({ name }) => name === cell.query);
  const options = library.map(({ name, title }): [string, string] => [name, `${name} · ${title}`]);
  const parameters = (query?.parameters ?? []).map((own) => ({
    ...own,
    default: shared.find(({ name }) => name === own.name)?.default ?? own.default,
  }));
  const set = (name: string, value: string): void => {
    const others = cell.parameters.filter(([own]) => own !== name);
    const isInherited = value === (parameters.find((own) => own.name === name)?.default ?? "");
    onChange({ ...cell, parameters: isInherited ? others : [...others, [name, value]] });
  };
  return (
    <div className="card-body">
      <Choice
        label="Saved query"
        value={cell.query}
        options={query ? options : [[cell.query, cell.query || "Pick a saved query"], ...options]}
        onChange={(name) => onChange({ ...cell, query: name, parameters: [] })}
      />
      <FailureNote failure={error} />
      <ParameterForm parameters={parameters} given={cell.parameters} onChange={set} />
    </div>
  );
}
