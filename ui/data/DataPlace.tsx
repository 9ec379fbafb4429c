import "./data.css";
import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { Empty } from "../controls/Empty";
import { FailureNote } from "../controls/FailureNote";
import { CacheCard } from "./CacheCard";
import { CompareCard } from "./CompareCard";
import { ImportCard } from "./ImportCard";
import { MirrorCard } from "./MirrorCard";
import { RunsCard } from "./RunsCard";
import { Schema } from "./Schema";

export function DataPlace(): ReactElement {
  const { data: runs, error } = useRead("runs", {});
  return (
    <>
      <section className="pane" aria-label="Data">
        <div className="toolbar">
          <h1>Data</h1>
        </div>
        <div className="scroll">
          <div className="page">
            <ImportCard />
            <FailureNote failure={error} />
            {runs?.length === 0 && (
              <Empty title="No runs yet">Import the results of two runs, then compare them here.</Empty>
            )}
            {runs && runs.length > 0 && (
              <>
                <RunsCard runs={runs} />
                <CompareCard runs={runs} />
              </>
            )}
            <CacheCard />
            <MirrorCard />
          </div>
        </div>
      </section>
      <Schema />
    </>
  );
}
