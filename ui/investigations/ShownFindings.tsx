import type { ReactElement, ReactNode } from "react";
import type { Chart, EventCommit, Shown } from "../api/types";
import { ListItem } from "../controls/ListItem";
import { count, shortCommit } from "../controls/words";
import { FindingCard } from "../findings/FindingCard";
import { go } from "../shell/route";
import { MissingFinding } from "./MissingFinding";

type Props = {
  shown: Extract<Shown, { kind: "findings" }>;
  /** The button that takes an id out of the cell. A pinned result has none, and asks the store for nothing. */
  remover?: (id: string) => ReactNode;
};

function withoutRuns(chart: Chart): Chart {
  return { ...chart, before: { ...chart.before, runs: [] } };
}

function likeliest(commits: EventCommit[]): string {
  const named = commits
    .slice(0, 3)
    .map(({ commit, subject }) => `${shortCommit(commit)} ${subject ?? ""}`.trim());
  return named.length > 0 ? `: ${named.join("; ")}${commits.length > named.length ? "; …" : ""}` : "";
}

export function ShownFindings({ shown, remover }: Props): ReactElement {
  const { findings, missing, open, events, caption } = shown;
  if (caption !== null) {
    return (
      <div className="card">
        <div className="card-head">
          <h2>{caption}</h2>
        </div>
        {events.map((event) => (
          <ListItem
            key={event.id}
            name={event.title}
            detail={event.subtitle}
            title={event.summary}
            isSelected={false}
            onSelect={() => go({ place: "findings", item: event.id })}
          >
            <strong className={event.tone}>{event.size_text}</strong>
          </ListItem>
        ))}
      </div>
    );
  }
  return (
    <>
      {open !== null && (
        <p className="muted">
          {count(open, "open finding")}
          {open > findings.length && `, of which these are the worst ${findings.length}`}.
        </p>
      )}
      {events.map(({ id, heading, cause_text, commits, next_step }) => (
        <div key={id} className="row">
          <p className="grow">
            <strong>{heading}.</strong> Cause: {cause_text}
            {likeliest(commits)}. <span className="muted">{next_step}</span>
          </p>
          {remover?.(id)}
        </div>
      ))}
      {findings.map(({ finding, chart }) => (
        <FindingCard
          key={finding.id}
          finding={finding}
          chart={remover ? chart : withoutRuns(chart)}
          canTriage={remover !== undefined}
          actions={remover?.(finding.id)}
        />
      ))}
      {missing.map((reference) => (
        <MissingFinding key={reference.id} {...reference}>
          {remover?.(reference.id)}
        </MissingFinding>
      ))}
    </>
  );
}
