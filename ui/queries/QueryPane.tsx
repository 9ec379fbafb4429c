import { type ReactElement, useState } from "react";
import { useRead, useStatus } from "../api/hooks";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { answersSql, ENGINES } from "../sources/kinds";
import { Result } from "../sql/Result";
import { type Mark, SqlEditor } from "../sql/SqlEditor";
import { KeepReady } from "../sync/KeepReady";
import { type Form, form, openQuery, setParameter } from "./opening";
import { ParameterForm } from "./ParameterForm";
import { Remarks } from "./Remarks";
import { RunBar } from "./RunBar";
import { SaveAs } from "./SaveAs";
import { useAsking } from "./useAsking";

export function QueryPane({ current }: { current: Form }): ReactElement {
  const { question, on } = current;
  const asking = useAsking(current);
  const { ask, query, lacking, preview, isCurrent, earlier, failure } = asking;
  const answer = earlier?.answer ?? asking.answer;
  const isOffline = useStatus().data?.offline ?? false;
  const showsEarlierOffline = earlier !== undefined && isOffline && failure?.kind === "unreachable";
  const sources = useRead("sources", {}).data ?? [];
  const [isSaving, setSaving] = useState(false);
  const [showsAll, setShowsAll] = useState(false);

  const name = question.kind === "saved" ? question.name : "query";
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
    if (isCurrent && preview?.needs_approval)
      document.querySelector<HTMLElement>(".price-bar .primary")?.focus();
    else if (isCurrent || place === "local") asking.run(isCurrent ? (preview?.consent_usd ?? 0) : 0);
  };

  return (
    <section className="pane" aria-label="Query">
      <div className="toolbar">
        <span className="muted clip grow">
          queries / {question.kind === "saved" ? `${name}.sql` : "not saved"}
        </span>
        <Choice
          label="Where it runs"
          value={place}
          options={place ? places : [["", "Choose where"], ...places]}
          onChange={(on) => form.set({ ...current, on: on || null })}
        />
        {question.kind === "saved" && query?.engine !== "local" && lacking.length === 0 && (
          <KeepReady request={{ kind: "query", name, on, parameters: ask.parameters }} />
        )}
        <Button onClick={() => setSaving(true)}>Save as query</Button>
      </div>
      <div className="scroll">
        <div className="page">
          {isSaving && <SaveAs ask={ask} onClose={() => setSaving(false)} />}
          {question.kind === "saved" && query && (
            <header>
              <h1 className="page-title">{query.title}</h1>
              <p className="muted">{query.description}</p>
            </header>
          )}
          <ParameterForm
            onChange={setParameter}
            parameters={query?.parameters ?? []}
            given={ask.parameters}
          />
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
                onChange={(sql) => form.set({ ...form.get(), question: { kind: "text", sql } })}
                onRun={runByKey}
              />
            )}
            {(question.kind === "saved" || (isCurrent && finalSql !== question.sql)) && (
              <div className={showsAll ? "final-sql" : "final-sql folded"}>
                <SqlEditor label="Final SQL" value={finalSql} marks={marksIn(finalSql)} onRun={runByKey} />
              </div>
            )}
            {preview && preview.parameters.length > 0 && (
              <p className="bound mono muted">
                {preview.parameters.map(([name, value]) => `@${name} = ${JSON.stringify(value)}`).join("   ")}
              </p>
            )}
            {isCurrent && preview && <Remarks remarks={preview.remarks} sql={preview.sql} />}
            <FailureNote failure={showsEarlierOffline ? null : failure} />
            <RunBar
              preview={isCurrent ? preview : undefined}
              waitingFor={
                lacking.length > 0
                  ? `Fill in ${lacking.join(" and ")}.`
                  : failure
                    ? ""
                    : "Working out the price…"
              }
              isBusy={asking.isBusy}
              onRun={asking.run}
              onMirror={asking.runOnMirror}
              onRefresh={() => asking.allow("refresh")}
              onOverride={() => asking.allow("override_checks")}
            />
            {earlier && (
              <p className="caution" role="status">
                <strong>Stale.</strong> {earlier.sentence} {showsEarlierOffline && "Go online for today's."}
              </p>
            )}
            {answer && (
              <Result
                key={answer.result}
                answer={answer}
                name={name}
                visibleRows={14}
                isStale={!earlier && asking.isAnswerStale}
              />
            )}
          </div>
          {answer && answer.next.length > 0 && (
            <div className="row">
              <span className="muted">Next</span>
              {answer.next.map(({ name, title, parameters }) => (
                <Button key={name} onClick={() => openQuery({ kind: "saved", name }, parameters, on)}>
                  {title}
                </Button>
              ))}
            </div>
          )}
        </div>
      </div>
    </section>
  );
}
