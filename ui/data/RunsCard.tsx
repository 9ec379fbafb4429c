import { Trash2 } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { useAction } from "../api/hooks";
import { useShared } from "../api/shared";
import type { RunId, RunInfo } from "../api/types";
import { Button, IconButton } from "../controls/Button";
import { ConfirmRemoval } from "../controls/ConfirmRemoval";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { capitalised, count, minute, shortCommit } from "../controls/words";
import { Picture } from "../review/Picture";
import { Table } from "../sql/Table";
import { pickedRuns, SIDES, sides, toggleRun } from "./sides";

const NOUNS = { benchmark: "benchmark", profile: "stack", test: "test", artifact: "line" };
const COLUMNS = [
  { name: "Compare as", width: 116 },
  { name: "Source", width: 200 },
  { name: "Holds", width: 130 },
  { name: "Label", width: 110 },
  { name: "Commit", width: 84 },
  { name: "Time (UTC)", width: 140 },
  { name: "Format", width: 100 },
  { name: "", width: 46 },
];

export function RunsCard({ runs, sought = "" }: { runs: RunInfo[]; sought?: string }): ReactElement {
  const picked = useShared(sides);
  const [search, setSearch] = useState(sought);
  const [viewedId, setViewedId] = useState<RunId | null>(null);
  const viewed = runs.find((run) => run.run_id === viewedId);
  const [doomed, setDoomed] = useState<RunInfo | null>(null);
  const remove = useAction("remove_runs", () => setDoomed(null));
  const words = (run: RunInfo): string =>
    [run.run_id, run.source, run.label, run.commit_sha, run.branch, run.job, run.format].join(" ");
  const shown = runs.filter((run) => words(run).toLowerCase().includes(search.toLowerCase()));

  const cells = (run: RunInfo): ReactNode[] => [
    run.format === "svg" ? (
      <Button key="view" onClick={() => setViewedId(viewed === run ? null : run.run_id)}>
        View
      </Button>
    ) : (
      run.signal !== "artifact" &&
      SIDES.map((side) => (
        <Button
          key={side}
          aria-label={`${run.source} as ${side}`}
          aria-pressed={pickedRuns(picked[side]).includes(run.run_id)}
          onClick={() => toggleRun(side, run.run_id)}
        >
          {capitalised(side)}
        </Button>
      ))
    ),
    <span key="source" title={`${run.source}\n${run.run_id}`}>
      {run.source}
    </span>,
    count(run.items, NOUNS[run.signal]) + (run.missing_files.length > 0 ? ", partial" : ""),
    run.label,
    run.commit_sha && <code key="commit">{shortCommit(run.commit_sha)}</code>,
    minute(run.started_at),
    run.format,
    <IconButton key="remove" icon={Trash2} label={`Remove ${run.source}`} onClick={() => setDoomed(run)} />,
  ];
  return (
    <section className="card" aria-label="Runs">
      <div className="card-head">
        <h2>Runs</h2>
        <span className="muted grow">
          {shown.length < runs.length && `${shown.length} of `}
          {runs.length.toLocaleString("en")}
        </span>
        <Input label="Filter runs" placeholder="Filter" value={search} onChange={setSearch} />
        <ExportButton what={{ kind: "runs" }}>Export CSV</ExportButton>
      </div>
      {doomed && (
        <ConfirmRemoval
          disabled={remove.isPending}
          onKeep={() => setDoomed(null)}
          onRemove={() => remove.mutate({ selections: [[doomed.run_id]] })}
        >
          Remove {doomed.source} from the store, with the findings that rest on it?
        </ConfirmRemoval>
      )}
      <FailureNote failure={remove.error} />
      <Table label="Stored runs" columns={COLUMNS} records={shown} cells={cells} />
      {viewed && <Picture key={viewed.run_id} run={viewed.run_id} name={viewed.source} />}
    </section>
  );
}
