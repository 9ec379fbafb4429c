import type { ReactElement } from "react";
import { useShared } from "../api/shared";
import { TrendView } from "../trends/TrendView";
import { FailedRuns } from "./FailedRuns";
import { QuarantineForm } from "./QuarantineForm";
import { filter, subjectOf, type TestId } from "./state";

export function TestPage({ id }: { id: TestId }): ReactElement {
  const { branch, job } = useShared(filter);
  const place = Object.fromEntries(Object.entries({ branch, job }).filter(([, value]) => value));
  return (
    <>
      <h2 className="page-title">{subjectOf(id)}</h2>
      <QuarantineForm id={id} />
      <section className="card" aria-label="History">
        <div className="card-head">
          <h2>Its whole history</h2>
          <span className="muted clip grow">{id.suite}</span>
        </div>
        <TrendView of={{ signal: "test", subject: subjectOf(id), metric: null, place }} />
      </section>
      <FailedRuns only={{ ...id, owner: "" }} />
    </>
  );
}
