import { type ReactElement, useState } from "react";
import { useRead } from "../api/hooks";
import type { Signal } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { Empty } from "../controls/Empty";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { count } from "../controls/words";
import { go } from "../shell/route";
import { FindingDetail } from "./FindingDetail";
import { inboxRows } from "./grouping";
import { Inbox } from "./Inbox";

export function FindingsPlace({ item }: { item?: string }): ReactElement {
  const { data: all, error } = useRead("findings", {});
  const [state, setState] = useState<"open" | "closed" | "all">("open");
  const [signal, setSignal] = useState<Signal | "all">("all");
  const [search, setSearch] = useState("");

  if (!all) {
    return (
      <div className="pane">
        <FailureNote failure={error} />
      </div>
    );
  }
  if (all.length === 0) {
    const toData = (
      <Button primary onClick={() => go({ place: "data" })}>
        Import and compare
      </Button>
    );
    return (
      <Empty title="No findings yet" actions={toData}>
        Import benchmark results, profiles or test reports, and compare two of them. What changed appears
        here, worst first.
      </Empty>
    );
  }

  const shown = all.filter(
    ({ finding, closed }) =>
      (state === "all" || closed === (state === "closed")) &&
      (signal === "all" || finding.signal === signal) &&
      finding.summary.toLowerCase().includes(search.toLowerCase()),
  );
  const selected = (all.find(({ finding }) => finding.id === item) ?? shown[0])?.finding;
  const together = all.filter(({ finding }) => finding.at.range && finding.group === selected?.group);
  const select = (id: string): void => go({ place: "findings", item: id });
  return (
    <>
      <section className="pane list" aria-label="Inbox">
        <div className="toolbar">
          <Choice
            label="State"
            value={state}
            onChange={setState}
            options={[
              ["open", "Open"],
              ["closed", "Closed"],
              ["all", "All"],
            ]}
          />
          <Choice
            label="Signal"
            value={signal}
            onChange={setSignal}
            options={[
              ["all", "All signals"],
              ["benchmark", "Benchmarks"],
              ["profile", "Profiles"],
              ["test", "Tests"],
            ]}
          />
          <input
            className="input grow clip"
            aria-label="Filter"
            placeholder="Filter"
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
        </div>
        <Inbox rows={inboxRows(shown)} selected={selected?.id} onSelect={select} />
        <div className="card-foot">
          <span className="muted grow">
            {shown.length < all.length && `${shown.length} of `}
            {count(all.length, "finding")}
          </span>
          <ExportButton what={{ kind: "findings", findings: shown.map(({ finding }) => finding) }}>
            Export CSV
          </ExportButton>
        </div>
      </section>
      {selected ? (
        <FindingDetail
          key={selected.id}
          finding={selected}
          others={together.filter(({ finding }) => finding !== selected)}
          onSelect={select}
        />
      ) : (
        <p className="empty muted">No finding fits these filters.</p>
      )}
    </>
  );
}
