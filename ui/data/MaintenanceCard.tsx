import type { ReactElement } from "react";
import { useAction, useRead } from "../api/hooks";
import { Shared, useShared } from "../api/shared";
import type { Checkup } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { capitalised, size } from "../controls/words";
import { go } from "../shell/route";
import { DownloadsRow } from "./DownloadsRow";

/** It outlives the card, which a repair moves from one place to another. */
const lastCheckup = new Shared<Checkup>({ notes: [], problems: [] });

export function MaintenanceCard(): ReactElement {
  const parts = useRead("space", {}).data ?? [];
  const doctor = useAction("doctor", (checkup) => {
    lastCheckup.set(checkup);
    go({ place: "data", item: "workspace" });
  });
  const { notes, problems } = useShared(lastCheckup);
  return (
    <section className="card" aria-label="Workspace">
      <div className="card-head">
        <h2>Workspace</h2>
        <span className="muted grow">{size(parts.reduce((sum, { bytes }) => sum + bytes, 0))}</span>
        <Button disabled={doctor.isPending} onClick={() => doctor.mutate({ treatment: "repair" })}>
          Check and repair
        </Button>
      </div>
      <div className="card-body">
        <p className="muted">
          {parts.map(({ part, bytes }) => `${capitalised(part)} ${size(bytes)}`).join(" · ")}
        </p>
        {notes.map((note) => (
          <p key={note} role="status">
            {note}
          </p>
        ))}
      </div>
      <DownloadsRow />
      <FailureNote failure={doctor.error} />
      {problems.map((problem) => (
        <FailureNote key={problem.message} failure={problem} />
      ))}
    </section>
  );
}
