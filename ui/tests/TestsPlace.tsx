import "./tests.css";
import type { ReactElement } from "react";
import { useAction } from "../api/hooks";
import { useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { FailureNote } from "../controls/FailureNote";
import { capitalised } from "../controls/words";
import { go } from "../shell/route";
import { FailedRuns } from "./FailedRuns";
import { Filters } from "./Filters";
import { HealthCard, type Listing } from "./HealthCard";
import { COSTLIEST, FAILURES, FLAKIEST, JOBS, OWNERS, SLOWEST } from "./listings";
import { Overview } from "./Overview";
import { QuarantineList } from "./QuarantineList";
import { filter, type Section, type Step, showSection, subjectOf, view } from "./state";
import { TestPage } from "./TestPage";
import { useHealth } from "./useHealth";

const TOP = 100;

function listed(...listings: Listing[]): ReactElement {
  return (
    <>
      {listings.map((listing) => (
        <HealthCard key={listing.query} listing={listing} top={TOP} />
      ))}
    </>
  );
}

const SECTIONS: Record<Section, ReactElement> = {
  overview: <Overview />,
  failures: listed(FAILURES),
  flakiest: listed(FLAKIEST),
  slowest: listed(SLOWEST),
  costliest: listed(JOBS, COSTLIEST),
  owners: listed(OWNERS),
  quarantine: <QuarantineList />,
};

function nameOf(step: Step): string {
  return step.kind === "test" ? subjectOf(step.id) : step.signature;
}

function StepPage({ step }: { step: Step }): ReactElement {
  if (step.kind === "test") return <TestPage id={step.id} />;
  return (
    <>
      <h2 className="page-title mono">{step.signature}</h2>
      <FailedRuns only={{ signature: step.signature }} namesTests />
    </>
  );
}

export function TestsPlace(): ReactElement {
  const { section, steps } = useShared(view);
  const { rows: choices, error } = useHealth("choices", { days: "0", branch: "", job: "", owner: "" });
  const report = useAction("start_from", ({ name }) => go({ place: "investigations", item: name }));
  if (choices?.length === 0 && section !== "quarantine") {
    return (
      <Empty
        title="No test results yet"
        actions={
          <>
            <Button primary onClick={() => go({ place: "data" })}>
              Import reports
            </Button>
            <Button onClick={() => go({ place: "sources" })}>Fetch from CI</Button>
          </>
        }
      >
        With JUnit reports or a CI service's runs, this shows what fails and why, what is flaky, whose it is,
        and where the minutes go.
      </Empty>
    );
  }
  const [step, previous] = [steps.at(-1), steps.at(-2)];
  const writeReport = (): void => {
    const { days, branch, job, owner } = filter.get();
    const parameters = Object.entries({ days, branch, job, owner });
    report.mutate({ template: "weekly_ci_health", title: null, parameters });
  };
  return (
    <section className="pane" aria-label="Tests">
      <nav className="toolbar health-sections" aria-label="Sections of Tests">
        {(Object.keys(SECTIONS) as Section[]).map((own) => (
          <button key={own} type="button" aria-current={own === section} onClick={() => showSection(own)}>
            {capitalised(own)}
          </button>
        ))}
        <span className="grow" />
        <Button disabled={report.isPending} onClick={writeReport}>
          Write a report
        </Button>
      </nav>
      <div key={JSON.stringify([section, step])} className="scroll">
        <div className="page">
          <FailureNote failure={error ?? report.error} />
          <div className="row">
            {step && (
              <button
                type="button"
                className="link clip health-back"
                onClick={() => view.set({ section, steps: steps.slice(0, -1) })}
              >
                Back to {previous ? nameOf(previous) : capitalised(section)}
              </button>
            )}
            <Filters choices={choices ?? []} />
          </div>
          {step ? <StepPage step={step} /> : SECTIONS[section]}
        </div>
      </div>
    </section>
  );
}
