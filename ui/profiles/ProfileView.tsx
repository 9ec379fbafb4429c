import "./profiles.css";
import { type ReactElement, useState } from "react";
import { useRead } from "../api/hooks";
import type { ProfilePair } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { FlameGraph } from "./FlameGraph";
import { FunctionTable } from "./FunctionTable";

type Props = { sides: Pick<ProfilePair, "base" | "new">; sampleType?: string };

/** Give it a key that changes with the sides, since a zoom is a place in their tree. */
export function ProfileView({ sides, sampleType }: Props): ReactElement {
  const [{ focus, ...shape }, setView] = useState({
    sample_type: sampleType ?? null,
    inverted: false,
    focus: 0,
  });
  const [search, setSearch] = useState("");
  const [with_callees, setWithCallees] = useState(false);
  const [selected, setSelected] = useState("");
  const pair = { ...sides, ...shape };
  const flame = useRead("flame", { pair, focus });
  const enabled = flame.data !== undefined;
  const functions = useRead("changed_functions", { pair, search, with_callees }, { enabled });
  const around = useRead("neighbours", { pair, function: selected }, { enabled: selected !== "" });
  if (!flame.data)
    return flame.error ? <FailureNote failure={flame.error} /> : <p className="card-body muted">Reading…</p>;
  const types = flame.data.sample_types;
  const type = types.find((own) => [own, own.split("/")[0]].includes(shape.sample_type ?? "")) ?? types[0];
  return (
    <div className="profile">
      <div className="card-head">
        <span className="muted clip grow" title={flame.data.title}>
          {flame.data.title}
        </span>
        {types.length > 1 && (
          <Choice
            label="Sample type"
            value={type ?? ""}
            options={types.map((own) => [own, own])}
            onChange={(sample_type) => setView({ ...shape, sample_type, focus: 0 })}
          />
        )}
        <Input label="Search functions" placeholder="Search" size={12} value={search} onChange={setSearch} />
        {focus !== 0 && <Button onClick={() => setView({ ...shape, focus: 0 })}>Zoom out</Button>}
        {flame.data.has_stacks && (
          <Button
            aria-pressed={shape.inverted}
            onClick={() => setView({ ...shape, inverted: !shape.inverted, focus: 0 })}
          >
            Invert
          </Button>
        )}
        <ExportButton what={{ kind: "flame", pair, focus }}>Export SVG</ExportButton>
      </div>
      {!flame.data.has_stacks && (
        <p className="card-body muted">
          These profiles record callers but no call stacks, so the graph is one row of self costs. Press a
          function for its callers and callees.
        </p>
      )}
      <FlameGraph
        frames={flame.data.frames}
        search={search}
        onZoom={({ node, name }) => {
          if (flame.isPlaceholderData) return;
          setView({ ...shape, focus: node });
          setSelected(node === 0 ? "" : name);
        }}
      />
      <div className="card-head">
        <span className="muted clip grow">
          Red took a larger share, blue a smaller one, and grey is within noise
        </span>
        <Button aria-pressed={with_callees} onClick={() => setWithCallees(!with_callees)}>
          With callees
        </Button>
        <ExportButton what={{ kind: "functions", pair, with_callees }}>Export CSV</ExportButton>
      </div>
      <FailureNote failure={functions.error ?? around.error} />
      <FunctionTable label="Function" rows={functions.data ?? []} onSelect={setSelected} />
      {selected && around.data && !around.isPlaceholderData && (
        <>
          <FunctionTable label={`Callers of ${selected}`} rows={around.data.callers} onSelect={setSelected} />
          <FunctionTable label={`Callees of ${selected}`} rows={around.data.callees} onSelect={setSelected} />
        </>
      )}
    </div>
  );
}
