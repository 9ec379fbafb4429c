import type { ReactElement, ReactNode } from "react";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import type { HeatMapOf, RunId } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { go } from "../shell/route";
import { HeatMapGrid } from "./HeatMapGrid";
import { keyOf } from "./SeriesList";

/** The most that Rust draws. */
const MAX_ROWS = 400;

type Props = {
  of: HeatMapOf;
  /** With it, the card offers the suite's other metrics, and an export. */
  onMetric?: (metric: string) => void;
  /** With it, the rows and the runs that are shown outlive the card. */
  keptAs?: string;
  /** Controls for its head. */
  children?: ReactNode;
};

/** Give it a key that changes with the suite. */
export function HeatMapCard({ of: asked, onMetric, keptAs, children }: Props): ReactElement {
  const [showsMore, setShowsMore] = useKept(keptAs && `${keptAs}/more`, false);
  const [pages, setPages] = useKept<RunId[]>(keptAs && `${keptAs}/pages`, []);
  const of = { ...asked, until: pages.at(-1), max_rows: showsMore ? MAX_ROWS : asked.max_rows };
  const { data, error, isPlaceholderData } = useRead("heat_map", { of });
  const map = error ? undefined : data;
  const earlier = map?.earlier;
  const isTime = map?.metric === "time";
  return (
    <section className="card" aria-label="Heat map" aria-busy={isPlaceholderData}>
      <div className="card-head wrapping">
        <h2>The whole suite</h2>
        {children}
        {map && onMetric && map.metrics.length > 1 && (
          <Choice
            label="Metric"
            value={map.metric}
            options={map.metrics.map((metric) => [metric, metric])}
            onChange={onMetric}
          />
        )}
        <span className="muted clip grow hint">
          <span className="optional">a column is a run; a stripe is a faster or slower machine</span>
        </span>
        <span className="legend">
          <span className="better">■ {isTime ? "faster" : "better"}</span>
          <span className="worse">■ {isTime ? "slower" : "worse"}</span>
          {map?.rows.some(({ cells }) => cells.includes(null)) && <span>– not measured</span>}
        </span>
      </div>
      <FailureNote failure={error} />
      {!map && !error && <p className="card-body muted">Reading the suite…</p>}
      {map?.rows.length === 0 && (
        <p className="card-body muted">No benchmark of this suite has these words.</p>
      )}
      {map && map.rows.length > 0 && (
        <HeatMapGrid map={map} onOpen={(row) => go({ place: "trends", item: keyOf(row.of) })} />
      )}
      {(pages.length > 0 || (map && (map.notes.length > 0 || onMetric))) && (
        <div className="card-foot">
          <span className="muted grow notes">{map?.notes.join(" ")}</span>
          <span className="row">
            {" "}
            {map && map.rows.length < map.benchmarks && !showsMore && (
              <Button onClick={() => setShowsMore(true)}>More rows</Button>
            )}
            {earlier && (
              <Button disabled={isPlaceholderData} onClick={() => setPages([...pages, earlier])}>
                Earlier runs
              </Button>
            )}
            {pages.length > 0 && <Button onClick={() => setPages(pages.slice(0, -1))}>Later runs</Button>}
            {onMetric && <ExportButton what={{ kind: "heat_map", of }}>Export SVG</ExportButton>}
          </span>
        </div>
      )}
    </section>
  );
}
