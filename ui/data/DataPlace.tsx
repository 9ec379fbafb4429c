import "./data.css";
import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useShared } from "../api/shared";
import type { RunInfo } from "../api/types";
import { Empty } from "../controls/Empty";
import { FailureNote } from "../controls/FailureNote";
import { ScanForm } from "../findings/ScanForm";
import { CacheCard } from "./CacheCard";
import { ChangePage } from "./ChangePage";
import { DataList, TITLES } from "./DataList";
import { ImportCard } from "./ImportCard";
import { mappedTable } from "./importing";
import { MaintenanceCard } from "./MaintenanceCard";
import { MirrorCard } from "./MirrorCard";
import { RunPage } from "./RunPage";
import { RunsCard } from "./RunsCard";
import { SharingCard } from "./SharingCard";
import { TableMapper } from "./TableMapper";
import { TablesPage } from "./TablesPage";

type Runs = { runs: RunInfo[] | undefined };

function AllRuns({ runs }: Runs): ReactElement {
  const table = useShared(mappedTable);
  return (
    <>
      <ImportCard />
      {table && <TableMapper key={table.path} {...table} />}
      {runs?.length === 0 ? (
        <Empty title="No runs yet">
          Import benchmark results, profiles or test reports, or drop them on the window.
        </Empty>
      ) : (
        runs && <RunsCard runs={runs} keptAs="data/runs" />
      )}
    </>
  );
}

const PAGES: Record<keyof typeof TITLES, (props: Runs) => ReactElement> = {
  runs: AllRuns,
  tables: TablesPage,
  cache: CacheCard,
  mirror: MirrorCard,
  scan: ScanForm,
  sharing: SharingCard,
  workspace: MaintenanceCard,
};

const isPage = (item: string): item is keyof typeof PAGES => item in PAGES;

/** `item` is one of the pages, or the id of an import or of a run. */
export function DataPlace({ item = "runs" }: { item?: string }): ReactElement {
  const { data: runs, error } = useRead("runs", {});
  const { data: changes, error: unlisted } = useRead("changes", {});
  const change = changes?.find(({ id }) => id === item);
  const Page = isPage(item) && PAGES[item];
  const title = isPage(item) ? TITLES[item] : change ? "Imports and removals" : "Run";
  return (
    <>
      <DataList selected={item} runs={runs?.length} changes={changes ?? []} />
      <section className="pane" aria-label="Data">
        <div className="toolbar">
          <span className="muted clip grow">data / {title.toLowerCase()}</span>
        </div>
        <div key={item} className="scroll">
          <div className="page">
            <FailureNote failure={error ?? unlisted} />
            {Page ? (
              <Page runs={runs} />
            ) : change && changes ? (
              runs && <ChangePage change={change} changes={changes} runs={runs} />
            ) : (
              runs && <RunPage id={item} run={runs.find(({ run_id }) => run_id === item)} />
            )}
          </div>
        </div>
      </section>
    </>
  );
}
