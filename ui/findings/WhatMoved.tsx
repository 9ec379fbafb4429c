import { ChevronDown, ChevronRight } from "lucide-react";
import { Fragment, type ReactElement, useState } from "react";
import type { TriagedFinding } from "../api/types";
import { useLongNames } from "../controls/LongName";
import { count } from "../controls/words";
import { FindingDetail } from "./FindingDetail";
import { tone } from "./tone";
import { stateWords } from "./triage";

const FIRST_ROWS = 10;
const MORE_ROWS = 200;

type Props = {
  findings: TriagedFinding[];
  picked: string | undefined;
  /** Whether the picked finding's details show under its row. */
  isExpanded: boolean;
  onPick: (id: string) => void;
};

function kind({ signal, metric, triage, recovered, test }: TriagedFinding): string {
  const what = { benchmark: metric === "time" ? "benchmark" : metric, profile: "function" }[signal as string];
  const other = test && test.about !== "test" ? "job" : signal;
  return [what ?? other, recovered && "recovered", triage !== "open" && stateWords(triage).toLowerCase()]
    .filter(Boolean)
    .join(" · ");
}

export function WhatMoved({ findings, picked, isExpanded, onPick }: Props): ReactElement {
  const [limit, setLimit] = useState(FIRST_ROWS);
  const shown = findings.filter(({ id }, index) => index < limit || id === picked);
  const named = useLongNames(findings.map(({ title }) => title));
  const hidden = findings.length - shown.length;
  return (
    <section className="card what-moved" aria-label="What moved">
      <div className="card-head">
        <h2>What moved</h2>
        <span className="muted">{count(findings.length, "finding")}</span>
      </div>
      {shown.map((finding) => {
        const isOpen = isExpanded && finding.id === picked;
        const Arrow = isOpen ? ChevronDown : ChevronRight;
        return (
          <Fragment key={finding.id}>
            <button
              type="button"
              className="table-row"
              title={finding.summary}
              aria-current={finding.id === picked}
              aria-expanded={isOpen}
              onClick={() => onPick(finding.id)}
            >
              <Arrow size={12} className="muted" aria-hidden />
              <span className="clip grow">{named(finding.title)}</span>
              <span className="muted clip kind">{kind(finding)}</span>
              <span className="clip levels optional">{finding.levels_text}</span>
              <strong className={tone(finding.change)}>{finding.delta_text}</strong>
            </button>
            {isOpen && <FindingDetail finding={finding} />}
          </Fragment>
        );
      })}
      {hidden > 0 && (
        <button type="button" className="table-row muted" onClick={() => setLimit(limit + MORE_ROWS)}>
          Show {Math.min(hidden, MORE_ROWS)} more
        </button>
      )}
    </section>
  );
}
