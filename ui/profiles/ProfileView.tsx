import "./profiles.css";
import { type ReactElement, useEffect } from "react";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import type { ProfilePair } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { withoutFolders } from "../controls/words";
import type { Colouring } from "./colouring";
import { FlameGraph } from "./FlameGraph";
import { FunctionTable } from "./FunctionTable";

const LEGENDS = {
  share: "Red took a larger share, blue a smaller one, and grey is within noise",
  cost: "Red costs more per run, blue less, and grey is within noise",
};

type Props = {
  sides: Pick<ProfilePair, "base" | "new">;
  sampleType?: string;
  colouring?: Colouring;
  /** With it, the zoom and the search outlive the view. */
  keptAs?: string;
};

/** Give it a key that changes with the sides, since a zoom is a place in their tree. */
export function ProfileView({ sides, sampleType, colouring = "share", keptAs }: Props): ReactElement {
  const [view, setView] = useKept(keptAs && `${keptAs}/profile`, {
    sample_type: sampleType ?? null,
    inverted: false,
    focus: 0,
    search: "",
    with_callees: false,
    selected: "",
    by: colouring,
  });
  const { sample_type, inverted, focus, search, with_callees, selected, by } = view;
  const change = (part: Partial<typeof view>): void => setView({ ...view, ...part });
  const select = (name: string): void => change({ selected: name });
  const pair = { ...sides, sample_type, inverted };
  const { data: flame, error, isPlaceholderData } = useRead("flame", { pair, focus });
  const functions = useRead(
    "ranked_functions",
    { pair, search, with_callees, by_cost: by === "cost" },
    { enabled: flame !== undefined },
  );
  const around = useRead("neighbours", { pair, function: selected }, { enabled: selected !== "" });
  // A type that cannot be drawn must not take away the choice of another.
  const [types, setTypes] = useKept<string[]>(keptAs && `${keptAs}/sample types`, []);
  useEffect(() => flame && setTypes(flame.sample_types), [flame, setTypes]);
  const typeChoice = types.length > 1 && (
    <Choice
      label="Sample type"
      value={types.find((own) => own === sample_type) ?? flame?.sample_type ?? ""}
      options={types.map((own) => [own, own])}
      onChange={(own) => change({ sample_type: own, focus: 0 })}
    />
  );
  if (!flame) {
    return (
      <div className="profile">
        {typeChoice && <div className="card-head">{typeChoice}</div>}
        {error ? <FailureNote failure={error} /> : <p className="card-body muted">Reading…</p>}
      </div>
    );
  }
  return (
    <div className="profile">
      <div className="card-head wrapping">
        <span className="muted clip grow notes" title={flame.title}>
          {withoutFolders(flame.title)}
        </span>
        {typeChoice}
        <Choice<Colouring>
          label="Colour"
          value={by}
          options={[
            ["share", "Colour by share"],
            ["cost", "Colour by cost"],
          ]}
          onChange={(own) => change({ by: own })}
        />
        <Input
          label="Search functions"
          placeholder="Search"
          size={12}
          value={search}
          onChange={(text) => change({ search: text })}
        />
        {focus !== 0 && <Button onClick={() => change({ focus: 0 })}>Zoom out</Button>}
        {flame.has_stacks && (
          <Button aria-pressed={inverted} onClick={() => change({ inverted: !inverted, focus: 0 })}>
            Invert
          </Button>
        )}
        <ExportButton what={{ kind: "flame", pair, focus }}>
          {by === "cost" ? "Export SVG by share" : "Export SVG"}
        </ExportButton>
      </div>
      {!flame.has_stacks && (
        <p className="card-body muted">
          These profiles record callers but no call stacks, so the graph is one row of self costs. Press a
          function for its callers and callees.
        </p>
      )}
      <FlameGraph
        frames={flame.frames}
        search={search}
        by={by}
        onZoom={({ node, name }) => isPlaceholderData || change({ focus: node, selected: node ? name : "" })}
      />
      <div className="card-head">
        <span className="muted clip grow">{LEGENDS[by]}</span>
        <Button aria-pressed={with_callees} onClick={() => change({ with_callees: !with_callees })}>
          With callees
        </Button>
        <ExportButton what={{ kind: "functions", pair, with_callees }}>Export CSV</ExportButton>
      </div>
      <FailureNote failure={functions.error ?? around.error} />
      <FunctionTable
        label="Function"
        rows={functions.data ?? []}
        whenEmpty={functions.isFetching ? "Reading…" : "No function has this in its name."}
        onSelect={select}
      />
      {selected && around.data && !around.isPlaceholderData && (
        <>
          <FunctionTable label={`Callers of ${selected}`} rows={around.data.callers} onSelect={select} />
          <FunctionTable label={`Callees of ${selected}`} rows={around.data.callees} onSelect={select} />
        </>
      )}
    </div>
  );
}
