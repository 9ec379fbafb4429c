import type { ReactElement } from "react";
import { useKept } from "../api/kept";
import type { RunInfo } from "../api/types";
import { Button } from "../controls/Button";
import { Input } from "../controls/Input";
import { capitalised } from "../controls/words";
import { RunsTable } from "../data/RunsTable";
import { runsWith } from "../data/runs";
import { type Form, form, pickedRuns, type SideName } from "./sides";

type Props = { runs: RunInfo[]; typed: Form; sides: readonly SideName[] };

export function RunPicker({ runs, typed, sides }: Props): ReactElement {
  const [search, setSearch] = useKept("compare/filter runs", "");
  const buttons = ({ run_id, source }: RunInfo): ReactElement[] =>
    sides.map((side) => {
      const picked = pickedRuns(typed[side]);
      const others = picked.filter((id) => id !== run_id);
      const isPicked = others.length < picked.length;
      return (
        <Button
          key={side}
          aria-label={`${source} as ${side}`}
          aria-pressed={isPicked}
          onClick={() => form.set({ ...form.get(), [side]: isPicked ? others : [...others, run_id] })}
        >
          {capitalised(side)}
        </Button>
      );
    });
  const comparable = runs.filter(({ signal }) => signal !== "artifact");
  return (
    <section className="card" aria-label="Runs">
      <div className="card-head">
        <h2>Stored runs</h2>
        <span className="muted clip grow">Several runs on one side are pooled</span>
        <Input label="Filter runs" placeholder="Filter" value={search} onChange={setSearch} />
      </div>
      <RunsTable
        runs={runsWith(comparable, search)}
        controls={{ name: "Compare as", width: 120, cell: buttons }}
      />
    </section>
  );
}
