import type { ReactElement } from "react";
import type { RunInfo } from "../api/types";
import { type FittedColumn, FittedTable } from "../controls/FittedTable";
import { useLongNames } from "../controls/LongName";
import { shortCommit } from "../controls/words";
import { described } from "../findings/commits";
import { go } from "../shell/route";
import { contentsOf, timeOf } from "./runs";

/** Names are told apart among so many sources at most. */
const MAX_SOURCES = 2000;

type Props = { runs: RunInfo[]; controls: FittedColumn<RunInfo>; rows?: number };

/** `controls` is the first column. */
export function RunsTable({ runs, controls, rows }: Props): ReactElement {
  const named = useLongNames([...new Set(runs.map(({ source }) => source))].slice(0, MAX_SOURCES));
  if (runs.length === 0) return <p className="card-body muted">No run has these words.</p>;
  const source = ({ run_id, source }: RunInfo): ReactElement => (
    <button
      type="button"
      className="run-source"
      title={source}
      onClick={() => go({ place: "data", item: run_id })}
    >
      {named(source)}
    </button>
  );
  const commit = ({ commit }: RunInfo): ReactElement | null =>
    commit && (
      <span title={described(commit)}>
        <code>{shortCommit(commit.id)}</code> {commit.subject}
      </span>
    );
  const ifAny = (has: (run: RunInfo) => unknown, column: FittedColumn<RunInfo>) =>
    runs.some(has) ? [column] : [];
  const columns: FittedColumn<RunInfo>[] = [
    controls,
    { name: "Source", width: 150, grows: 2, cell: source },
    ...ifAny((run) => run.commit, { name: "Commit", width: 120, grows: 3, cell: commit }),
    { name: "Time (UTC)", width: 138, cell: timeOf },
    ...ifAny((run) => run.label, { name: "Label", width: 120, optional: 2, cell: (run) => run.label }),
    { name: "Holds", width: 130, optional: 1, cell: contentsOf },
    { name: "Format", width: 90, optional: 3, cell: (run) => run.format },
  ];
  return <FittedTable label="Stored runs" columns={columns} records={runs} rows={rows} />;
}
