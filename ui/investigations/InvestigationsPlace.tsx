import "./investigations.css";
import type { ReactElement } from "react";
import { useAction, useRead } from "../api/hooks";
import { useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { FailureNote } from "../controls/FailureNote";
import { age } from "../controls/words";
import { ReviewForm } from "../review/ReviewForm";
import { go, isAskingForReview } from "../shell/route";
import { draftOf } from "./drafts";
import { Notebook } from "./Notebook";

export function InvestigationsPlace({ item }: { item?: string }): ReactElement {
  const { data: all, error } = useRead("investigations", {}, { follows: ["files_stamp"] });
  const isAsking = useShared(isAskingForReview);
  const open = (name: string): void => {
    go({ place: "investigations", item: name });
  };
  const create = useAction("new_investigation", ({ name }) => open(name));
  const selected = item ?? all?.[0]?.name;
  const createButton = (
    <Button primary={!selected} onClick={() => create.mutate({ title: null, findings: [] })}>
      New investigation
    </Button>
  );
  if (all && !selected && !isAsking) {
    return (
      <Empty title="No investigations yet" actions={createButton}>
        An investigation is one Markdown file with prose, SQL and findings. Start an empty one, or press
        Investigate on a finding.
        {create.error && ` ${create.error.message}`}
      </Empty>
    );
  }
  return (
    <>
      <section className="pane list narrow" aria-label="Investigations">
        <div className="toolbar">{createButton}</div>
        <div className="scroll">
          <FailureNote failure={error ?? create.error} />
          {all?.map(({ name, title, modified }) => (
            <button
              key={name}
              type="button"
              className="list-item"
              aria-current={name === selected}
              onClick={() => open(name)}
            >
              <span className="two-lines">
                <span className="clip">{title}</span>
                <small className="clip">{modified && age(modified)}</small>
              </span>
            </button>
          ))}
        </div>
      </section>
      {isAsking ? <ReviewForm /> : selected && <Opened key={selected} name={selected} />}
    </>
  );
}

function Opened({ name }: { name: string }): ReactElement {
  const { data, error } = useRead("investigation", { name }, { follows: [] });
  return (
    <section className="pane" aria-label="Investigation">
      {data ? <Notebook name={name} draft={draftOf(data)} /> : <FailureNote failure={error} />}
    </section>
  );
}
