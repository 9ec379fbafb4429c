import { type ReactElement, useState } from "react";
import { useRead } from "../api/hooks";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { useSettled } from "../controls/settled";
import { tagged } from "../controls/words";
import type { CellProps } from "../investigations/cellProps";
import { keyOf, LISTED, SeriesList } from "./SeriesList";
import { TrendView } from "./TrendView";

export function TrendCell({ cell, resolved, onChange }: CellProps<"trend">): ReactElement {
  const { of } = resolved ?? cell;
  const [isChanging, setChanging] = useState(false);
  const [typed, setTyped] = useState("");
  const [search] = useSettled(typed);
  const isPicking = isChanging || cell.of.subject === "";
  const { data: page, error } = useRead("first_series", { search, most: LISTED }, { enabled: isPicking });
  return (
    <section className="card" aria-label="Trend">
      <div className="card-head">
        <h2 className="clip">{of.subject || "Trend"}</h2>
        <span className="muted clip grow">{[of.metric, tagged(of.place)].filter(Boolean).join(" · ")}</span>
        {isPicking && (
          <Input label="Find a series" placeholder="Find a series" value={typed} onChange={setTyped} />
        )}
        {of.subject && (
          <Button aria-pressed={isChanging} onClick={() => setChanging(!isChanging)}>
            Change
          </Button>
        )}
      </div>
      {isPicking ? (
        <div className="short-list">
          <FailureNote failure={error} />
          {page?.entries.length === 0 && <p className="card-body muted">No stored benchmark or test fits.</p>}
          <SeriesList
            page={page}
            onPick={(picked) => {
              setChanging(false);
              onChange({ ...cell, of: picked });
            }}
          />
        </div>
      ) : resolved?.of.subject ? (
        <TrendView key={keyOf(of)} of={of} />
      ) : (
        <p className="card-body muted">Give its parameter a value, at the top.</p>
      )}
    </section>
  );
}
