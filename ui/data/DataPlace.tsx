import "./data.css";
import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useShared } from "../api/shared";
import { Empty } from "../controls/Empty";
import { FailureNote } from "../controls/FailureNote";
import { ScanForm } from "../findings/ScanForm";
import { MeasureCard } from "../measuring/MeasureCard";
import { CacheCard } from "./CacheCard";
import { CompareCard } from "./CompareCard";
import { ImportCard } from "./ImportCard";
import { ImportsCard } from "./ImportsCard";
import { mappedTable } from "./importing";
import { MaintenanceCard } from "./MaintenanceCard";
import { MirrorCard } from "./MirrorCard";
import { RunsCard } from "./RunsCard";
import { Schema } from "./Schema";
import { SharingCard } from "./SharingCard";
import { TableMapper } from "./TableMapper";

export function DataPlace({ item }: { item?: string }): ReactElement {
  const { data: runs, error } = useRead("runs", {});
  const table = useShared(mappedTable);
  return (
    <>
      <section className="pane" aria-label="Data">
        <div className="toolbar">
          <h1>Data</h1>
        </div>
        <div className="scroll">
          <div className="page">
            <ImportCard />
            {table && <TableMapper key={table} path={table} />}
            <FailureNote failure={error} />
            {runs?.length === 0 && (
              <Empty title="No runs yet">Import the results of two runs, then compare them here.</Empty>
            )}
            {runs && runs.length > 0 && (
              <>
                <RunsCard key={item} runs={runs} sought={item} />
                <CompareCard runs={runs} />
              </>
            )}
            <MeasureCard hasRuns={Boolean(runs?.length)} />
            <ImportsCard />
            <SharingCard />
            <ScanForm />
            <CacheCard />
            <MirrorCard />
            <MaintenanceCard />
          </div>
        </div>
      </section>
      <Schema />
    </>
  );
}
