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
import { described } from "../findings/commits";
import { Picture } from "../review/Picture";
import { Table } from "../sql/Table";
import { pickedRuns, SIDES, sides, toggleRun } from "./sides";

const NOUNS = { benchmark: "benchmark", profile: "stack", test: "test", artifact: "line" };
const COLUMNS = [
  { name: "Compare as", width: 116 },
  { name: "Source", width: 150 },
  { name: "Holds", width: 116 },
  { name: "Label", width: 104 },
  { name: "Commit", width: 190 },
  { name: "Time (UTC)", width: 140 },
  { name: "Format", width: 76 },
  { name: "", width: 46 },
];

function machineOf({ machine: { cpu, cores, system } }: RunInfo): string {
  return [cpu, cores && count(cores, "core"), system].filter(Boolean).join(", ");
}

export function RunsCard({ runs, sought = "" }: { runs: RunInfo[]; sought?: string }): ReactElement {
  const picked = useShared(sides);
  const [search, setSearch] = useState(sought);
  const [viewedId, setViewedId] = useState<RunId | null>(null);
  const viewed = runs.find((run) => run.run_id === viewedId);
  const [doomed, setDoomed] = useState<RunInfo | null>(null);
  const remove = useAction("remove_runs", () => setDoomed(null));
  const words = (run: RunInfo): string =>
    [
      run.run_id,
      run.source,
      run.label,
      run.commit_sha,
      run.commit?.subject,
      run.branch,
      run.job,
      run.format,
    ].join(" ");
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
    <span key="source" title={[run.source, run.run_id, machineOf(run)].join("\n").trim()}>
      {run.source}
    </span>,
    count(run.items, NOUNS[run.signal]) + (run.missing_files.length > 0 ? ", partial" : ""),
    run.label,
    run.commit && (
      <span key="commit" title={described(run.commit)}>
        <code>{shortCommit(run.commit.id)}</code> {run.commit.subject}
      </span>
    ),
    minute(run.commit_time ?? run.started_at),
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
          Remove {doomed.source}
          {doomed.commit && ` of ${described(doomed.commit)}`}? You can undo this under Imports.
        </ConfirmRemoval>
      )}
      <FailureNote failure={remove.error} />
      <Table label="Stored runs" columns={COLUMNS} records={shown} cells={cells} />
      {viewed && <Picture key={viewed.run_id} run={viewed.run_id} name={viewed.source} />}
    </section>
  );
}
