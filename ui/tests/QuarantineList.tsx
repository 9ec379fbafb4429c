import { type ReactElement, useState } from "react";
import { useRead } from "../api/hooks";
import { useShared } from "../api/shared";
import type { TestRunner } from "../api/types";
import { Choice } from "../controls/Choice";
import { CopyButton } from "../controls/CopyButton";
import { FailureNote } from "../controls/FailureNote";
import { WebLink } from "../controls/WebLink";
import { day } from "../controls/words";
import { TestLink } from "./columns";
import { Release, Released } from "./Release";
import { filter } from "./state";
import { idOf } from "./useHealth";

const RUNNERS: [TestRunner, string][] = [
  ["pytest", "pytest"],
  ["go", "go test"],
  ["nextest", "nextest"],
  ["jest", "Jest"],
];

function RunnerFilter(): ReactElement {
  const [runner, setRunner] = useState<TestRunner>("pytest");
  const { data, error } = useRead("quarantine_filter", { runner, only: false });
  return (
    <section className="card" aria-label="Filter for a test runner">
      <div className="card-head">
        <h2 className="grow">Leave them out of a test run</h2>
        <Choice label="Test runner" value={runner} options={RUNNERS} onChange={setRunner} />
        <CopyButton text={async () => data?.text ?? ""}>Copy</CopyButton>
      </div>
      <FailureNote failure={error} />
      <pre className="card-body health-words">{data?.text}</pre>
      {data?.warnings.map((warning) => (
        <p key={warning} className="caution">
          {warning}
        </p>
      ))}
    </section>
  );
}

export function QuarantineList(): ReactElement {
  const { data: all, error } = useRead("quarantine", {});
  const { owner } = useShared(filter);
  const tests = all?.filter(({ owners }) => !owner || owners.includes(owner));
  return (
    <>
      <section className="card" aria-label="Quarantined tests">
        <div className="card-head">
          <h2>Quarantined tests</h2>
          <span className="muted clip grow">
            They fail no gate. Commit the folder quarantine/ to share the list
          </span>
        </div>
        <FailureNote failure={error} />
        {tests?.length === 0 && (
          <p className="card-body muted">
            {all?.length
              ? `None is owned by ${owner}.`
              : "None yet. Open a test under Flakiest to put it in quarantine."}
          </p>
        )}
        {tests?.map((test) => (
          <div
            key={JSON.stringify([test.suite, test.classname, test.test, test.until])}
            className="quarantined"
          >
            <div className="grow">
              <TestLink id={idOf({ suite: test.suite, classname: test.classname, test: test.test })} />{" "}
              {test.state !== "active" && <span className="badge">{test.state}</span>}
              <p>
                {test.reason} {test.link && <WebLink url={test.link}>{test.link}</WebLink>}
              </p>
              <p className="muted">
                {[`${day(test.added)} to ${day(test.until)}`, ...test.owners, test.advice].join(" · ")}
              </p>
            </div>
            <Release test={test} />
          </div>
        ))}
        <Released />
      </section>
      {all && all.length > 0 && <RunnerFilter />}
    </>
  );
}
