import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import { useLasting } from "../api/lasting";
import type { Answer, Ask, ChartSpec, OpenInvestigation } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Menu } from "../controls/Menu";
import { go } from "../shell/route";
import { Result } from "../sql/Result";
import { keyOf, nameOf, type Tab } from "./opening";
import { GUESSED, ResultChart } from "./ResultChart";

/** `ask` is what gave the answer, which the tab may no longer be asking. */
type Props = { tab: Tab; answer: Answer; ask: Ask; isStale: boolean };

export function AnswerView({ tab, answer, ask, isStale }: Props): ReactElement {
  // What was picked for a chart holds for as long as the columns do.
  const columns = answer.columns.map(({ name }) => name);
  const [chart, setChart] = useKept<ChartSpec | null>(`${keyOf(tab)} chart ${columns.join()}`, null);
  const adding = useLasting<OpenInvestigation>(`${keyOf(tab)} adding ${answer.result}`);
  const added = adding.data;
  const add = (name: string | null): void =>
    adding.start((step) => step("add_to_investigation", { name, ask, chart }));
  return (
    <>
      <div className="card-foot answer-actions">
        <Button
          aria-pressed={chart !== null}
          disabled={answer.rows === 0}
          onClick={() => setChart(chart ? null : GUESSED)}
        >
          Chart
        </Button>
        <span className="grow clip muted" role="status">
          {added && (
            <>
              Added to{" "}
              <button
                type="button"
                className="link"
                onClick={() => go({ place: "investigations", item: added.name })}
              >
                {added.investigation.title || added.name}
              </button>
            </>
          )}
        </span>
        <Menu key={adding.endedAt} label="Add to an investigation">
          <Investigations onPick={add} />
        </Menu>
      </div>
      <FailureNote failure={adding.error} />
      {chart && <ResultChart answer={answer} spec={chart} isStale={isStale} onChange={setChart} />}
      <Result
        key={answer.result}
        keptAs={`${keyOf(tab)} arrangement ${answer.result}`}
        answer={answer}
        name={nameOf(tab) ?? "query"}
        visibleRows={14}
        isStale={isStale}
      />
    </>
  );
}

function Investigations({ onPick }: { onPick: (name: string | null) => void }): ReactElement {
  const { data, error } = useRead("investigations", { search: "" });
  return (
    <>
      <Button onClick={() => onPick(null)}>A new investigation</Button>
      {data?.map(({ name, title }) => (
        <Button key={name} title={`${name}.md`} onClick={() => onPick(name)}>
          <span className="clip">{title}</span>
        </Button>
      ))}
      <FailureNote failure={error} />
    </>
  );
}
