import "./compare.css";
import type { ReactElement } from "react";
import { useShared } from "../api/shared";
import { MeasureCard, measuring } from "../measuring/MeasureCard";
import { go } from "../shell/route";
import { ComparisonView } from "./ComparisonView";
import { StoredSides } from "./StoredSides";

const MODES = { sides: "Runs or files", history: "Against history", measure: "Revisions" };

/** `item` is one of the modes. */
export function ComparePlace({ item = "sides" }: { item?: string }): ReactElement {
  const measured = useShared(measuring.state);
  return (
    <section className="pane" aria-label="Compare">
      <div className="toolbar modes">
        <h1>Compare</h1>
        {Object.entries(MODES).map(([mode, words]) => (
          <button
            key={mode}
            type="button"
            aria-current={mode === item}
            onClick={() => go({ place: "compare", item: mode })}
          >
            {words}
          </button>
        ))}
      </div>
      <div className="scroll">
        <div className="page">
          {item === "measure" ? (
            <>
              <MeasureCard />
              {measured.stage === "done" && <ComparisonView key={measured.reply.id} full={measured.reply} />}
            </>
          ) : (
            <StoredSides isHistory={item === "history"} />
          )}
        </div>
      </div>
    </section>
  );
}
