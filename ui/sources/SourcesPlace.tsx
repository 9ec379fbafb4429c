import "./sources.css";
import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { FailureNote } from "../controls/FailureNote";
import { AddSource } from "./AddSource";
import { SourceCard } from "./SourceCard";
import { SpendingCard } from "./SpendingCard";

export function SourcesPlace(): ReactElement {
  const { data: sources, error } = useRead("sources", {});
  const [isAdding, setAdding] = useKept("is adding a source", false);
  return (
    <section className="pane" aria-label="Sources">
      <div className="toolbar">
        <h1 className="grow">Sources</h1>
        <Button primary={sources?.length === 0} onClick={() => setAdding(true)}>
          Add a source
        </Button>
      </div>
      <div className="scroll">
        <div className="page">
          <FailureNote failure={error} />
          {isAdding && <AddSource onClose={() => setAdding(false)} />}
          {sources?.length === 0 && !isAdding && (
            <Empty title="No sources yet">
              Add BigQuery or ClickHouse to ask them questions. You see each price first, and every answer is
              kept for use offline.
            </Empty>
          )}
          {sources?.map((source) => (
            <SourceCard key={source.name} source={source} />
          ))}
          <SpendingCard />
        </div>
      </div>
    </section>
  );
}
