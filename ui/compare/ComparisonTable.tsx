import type { ReactElement } from "react";
import { useKept } from "../api/kept";
import type { FullComparison, OtherMetric } from "../api/types";
import { type FittedColumn, FittedTable } from "../controls/FittedTable";
import { Input } from "../controls/Input";
import { useLongNames } from "../controls/LongName";
import { capitalised, count, hasWords } from "../controls/words";
import { tone } from "../findings/tone";

type Row = OtherMetric & { colour: string };

type Props = { full: FullComparison; selected: string; onSelect: (id: string) => void };

/** The findings, worst first, and then every other benchmark metric. */
export function ComparisonTable({ full, selected, onSelect }: Props): ReactElement {
  const [search, setSearch] = useKept(`compare/${full.id}/filter`, "");
  const { findings } = full.comparison.report;
  const rows: Row[] = [
    ...findings.map((own) => ({
      ...own,
      colour: tone(own.change),
      verdict: own.severity === "critical" ? "Critical regression" : capitalised(own.change),
    })),
    ...full.other_metrics.map((own) => ({ ...own, colour: "muted" })),
  ];
  const named = useLongNames(rows.map(({ title }) => title));
  const shown = rows.filter((row) =>
    hasWords(`${row.subject} ${row.title} ${row.metric} ${row.verdict}`, search),
  );
  const name = ({ id, subject, title }: Row): ReactElement => (
    <button type="button" title={subject} aria-current={id === selected} onClick={() => onSelect(id)}>
      {named(title)}
    </button>
  );
  const coloured = (part: "delta_text" | "verdict") => (row: Row) => (
    <span className={row.colour}>{row[part]}</span>
  );
  const columns: FittedColumn<Row>[] = [
    { name: "Name", width: 170, grows: 6, cell: name },
    { name: "Metric", width: 100, cell: (row) => row.metric.replace("_", " ") },
    { name: "Base → new", width: 180, grows: 1, isNumber: true, cell: (row) => row.levels_text },
    { name: "Change", width: 90, isNumber: true, cell: coloured("delta_text") },
    { name: "Verdict", width: 146, cell: coloured("verdict") },
  ];
  return (
    <section className="card" aria-label="Results">
      <div className="card-head">
        <h2>Results</h2>
        <span className="muted clip grow">
          {count(findings.length, "finding")}
          {full.other_metrics.length > 0 && `, ${count(full.other_metrics.length, "metric")} without one`}
        </span>
        <Input label="Filter results" placeholder="Filter" value={search} onChange={setSearch} />
      </div>
      {shown.length > 0 ? (
        <FittedTable label="Compared" columns={columns} records={shown} rows={10} />
      ) : (
        <p className="card-body muted">No result has these words.</p>
      )}
    </section>
  );
}
