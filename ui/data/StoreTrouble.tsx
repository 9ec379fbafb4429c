import type { ReactElement } from "react";
import type { Failure } from "../api/types";
import { FailureNote } from "../controls/FailureNote";
import { MaintenanceCard } from "./MaintenanceCard";

/** Stands in for the places that have nothing to show without the store. */
export function StoreTrouble({ failure }: { failure: Failure }): ReactElement {
  return (
    <section className="pane" aria-label="Store">
      <div className="toolbar">
        <h1>The store cannot be read</h1>
      </div>
      <div className="page">
        <FailureNote failure={failure} />
        <MaintenanceCard />
      </div>
    </section>
  );
}
