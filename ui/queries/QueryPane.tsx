import type { ReactElement } from "react";
import { useRead, useStatus } from "../api/hooks";
import { useKept } from "../api/kept";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { answersSql, ENGINES } from "../sources/kinds";
import { type Mark, SqlEditor } from "../sql/SqlEditor";
import { KeepReady } from "../sync/KeepReady";
import { AnswerView } from "./AnswerView";
import { FileActions, FilePanel } from "./FileActions";
import { editTab, keyOf, nameOf, openQuery, type Tab } from "./opening";
import { QueryParameters } from "./QueryParameters";
import { Remarks } from "./Remarks";
import { RunBar } from "./RunBar";
import { useAsking } from "./useAsking";

export function QueryPane({ tab }: { tab: Tab }): ReactElement {
  const { id, question, on } = tab;
  const asking = useAsking(tab);
  const { ask, query, preview, isCurrent, earlier, failure } = asking;
  const ran = earlier ? { answer: earlier.answer, ask } : asking.running.data;
  const isOffline = useStatus().data?.offline ?? false;
  const showsEarlierOffline = earlier !== undefined && isOffline && failure?.kind === "unreachable";
  const sources = useRead("sources", {}).data ?? [];
  const [showsAll, setShowsAll] = useKept(`${keyOf(tab)} shows all`, false);

  const name = nameOf(tab);
  const fitting = sources.filter(
    (source) => answersSql(source) && (question.kind === "text" || source.kind === query?.engine),
  );
  const places: [string, string][] = [
    ["local", "On the local store"],
    ...fitting.map(({ name }): [string, string] => [name, `On ${name}`]),
  ];
  const place =
    on ??
    (failure && !isCurrent
      ? ""
      : (preview?.on ??
        (query?.engine !== "local" && fitting.length === 1 ? fitting[0]?.name : "local") ??
        ""));
  const unlisted: [string, string] = [place, place ? `On ${place}` : "Choose where"];
  const runOn = (kind?: string): ReactElement[] =>
    fitting
      .filter((source) => source.kind === kind)
      .map(({ name }) => (
        <Button key={name} onClick={() => editTab(id, { on: name })}>
          Price it on {name}
        </Button>
      ));
  const controls = {
    choose_where: runOn(query?.engine ?? undefined),
    fill_mirror: runOn("bigquery"),
    try_mirror: <Button onClick={() => editTab(id, { on: "local" })}>Try the local store</Button>,
  };
  const finalSql = preview?.sql ?? query?.sql ?? "";
  const marksIn = (sql: string): Mark[] => [
    ...(isCurrent && preview?.sql === sql
      ? preview.remarks.map(({ level, message, position }) => ({
          message,
          position,
          isMild: level !== "refuse",
        }))
      : []),
    ...(failure?.sql === sql ? [failure] : []),
  ];
  // A key never agrees to a price: where one needs a yes, it only goes to the button.
  const runByKey = (): void => {
    if (asking.isAnswered) return;
    if (isCurrent && preview?.needs_approval)
      document.querySelector<HTMLElement>(".price-bar .primary")?.focus();
    else if (isCurrent || place === "local") asking.run(isCurrent ? (preview?.consent_usd ?? 0) : 0);
  };

  return (
    <>
      <div className="toolbar query-bar">
        <h1 className="muted clip grow">queries / {name ? `${name}.sql` : "not saved"}</h1>
        <Choice
          label="Where it runs"
          value={place}
          options={places.some(([own]) => own === place) ? places : [unlisted, ...places]}
          onChange={(on) => editTab(id, { on: on || null })}
        />
        {question.kind === "saved" && query?.engine !== "local" && asking.isComplete && (
          <KeepReady request={{ kind: "query", name: question.name, on, parameters: ask.parameters }} />
        )}
        <FileActions tab={tab} />
      </div>
      <div className="scroll">
        <div className="page">
          <FilePanel tab={tab} ask={ask} />
          {question.kind === "saved" && query && (
            <header>
              <h2 className="page-title">{query.title}</h2>
              <p className="muted">{query.description}</p>
            </header>
          )}
          <QueryParameters tab={tab} parameters={query?.parameters ?? []} />
          <div className="card">
            <div className="card-head">
              <h2>{question.kind === "saved" ? "Final SQL" : "SQL"}</h2>
              <span className="muted grow">{ENGINES[preview?.engine ?? query?.engine ?? "local"]}</span>
              {question.kind === "saved" && (
                <Button onClick={() => setShowsAll(!showsAll)}>
                  {showsAll ? "Show less" : "Show full SQL"}
                </Button>
              )}
            </div>
            {question.kind === "text" && (
              <SqlEditor
                label="SQL"
                value={question.sql}
                marks={marksIn(question.sql)}
                takesFocus={question.sql === "" || tab.edits !== null}
                onChange={(sql) => editTab(id, { question: { kind: "text", sql } })}
                onRun={runByKey}
              />
            )}
            {(question.kind === "saved" || (isCurrent && finalSql !== question.sql)) && (
              <div className={showsAll ? "final-sql" : "final-sql folded"}>
                {question.kind === "text" && <h3 className="list-heading">Final SQL</h3>}
                <SqlEditor label="Final SQL" value={finalSql} marks={marksIn(finalSql)} onRun={runByKey} />
              </div>
            )}
            {preview && preview.parameters.length > 0 && (
              <p className="bound mono muted">
                {preview.parameters.map(([name, value]) => `@${name} = ${JSON.stringify(value)}`).join("   ")}
              </p>
            )}
            {isCurrent && preview && <Remarks remarks={preview.remarks} sql={preview.sql} />}
            <FailureNote failure={showsEarlierOffline ? null : failure} controls={controls} />
            <RunBar tab={tab} asking={asking} />
            {earlier && (
              <p className="caution" role="status">
                <strong>Stale.</strong> {earlier.sentence} {showsEarlierOffline && "Go online for today's."}
              </p>
            )}
            {ran && (
              <AnswerView
                tab={tab}
                answer={ran.answer}
                ask={asking.isAnswerStale ? ran.ask : ask}
                isStale={!earlier && asking.isAnswerStale}
              />
            )}
          </div>
          {ran && ran.answer.next.length > 0 && (
            <div className="row">
              <span className="muted">Next</span>
              {ran.answer.next.map(({ name, title, parameters }) => (
                <Button key={name} onClick={() => openQuery({ kind: "saved", name }, parameters, on)}>
                  {title}
                </Button>
              ))}
            </div>
          )}
        </div>
      </div>
    </>
  );
}
