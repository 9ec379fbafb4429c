import { type ReactElement, useState } from "react";
import { useAction, useRead } from "../api/hooks";
import type { Signal } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { Empty } from "../controls/Empty";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { count } from "../controls/words";
import { go } from "../shell/route";
import { BulkTriage } from "./BulkTriage";
import { FindingDetail } from "./FindingDetail";
import { inboxRows } from "./grouping";
import { Inbox } from "./Inbox";

export function FindingsPlace({ item }: { item?: string }): ReactElement {
  const { data: inbox, error, isFetching } = useRead("inbox", {});
  const all = inbox?.findings;
  const notes = inbox?.notes.map((note) => (
    <p key={note} className="caution" role="status">
      {note}
    </p>
  ));
  const [state, setState] = useState<"open" | "closed" | "all">("open");
  const [signal, setSignal] = useState<Signal | "all">("all");
  const [search, setSearch] = useState("");
  const [isDecidingAll, setDecidingAll] = useState(false);
  const scanning = useAction("scan");
  const scan = (
    <Button
      disabled={scanning.isPending}
      onClick={() => scanning.mutate({ request: { tags: {}, base_tags: {} } })}
    >
      Scan
    </Button>
  );
  const scanned = scanning.error?.message ?? scanning.data?.summary;

  if (!all) {
    return (
      <div className="pane">
        <FailureNote failure={error} />
        {isFetching && <p className="empty muted">Searching what has changed…</p>}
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
      <Empty
        title="No findings yet"
        actions={
          <>
            {toData}
            {scan}
          </>
        }
      >
        Import benchmark results, profiles or test reports. What changed in their history appears here by
        itself, worst first. {scanned} {inbox?.notes.join(" ")}
      </Empty>
    );
  }

  const shown = all.filter(
    ({ finding, closed }) =>
      (state === "all" || closed === (state === "closed")) &&
      (signal === "all" || finding.signal === signal) &&
      finding.summary.toLowerCase().includes(search.toLowerCase()),
  );
  const asked = all.find(({ finding }) => finding.id === item);
  const selected = (asked ?? shown[0])?.finding;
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
          <Input
            className="grow clip"
            label="Filter"
            placeholder="Filter"
            value={search}
            onChange={setSearch}
          />
        </div>
        {notes}
        <Inbox rows={inboxRows(shown)} selected={selected?.id} onSelect={select} />
        {item && !asked && !scanning.isPending && (
          <p className="caution">That finding is not in the inbox: its runs are gone, or a rule mutes it.</p>
        )}
        {isDecidingAll && (
          <BulkTriage ids={shown.map(({ finding }) => finding.id)} onDone={() => setDecidingAll(false)} />
        )}
        {scanned && (
          <p className="card-foot muted" role="status">
            {scanned}
          </p>
        )}
        <div className="card-foot">
          <span className="muted grow">
            {shown.length < all.length && `${shown.length} of `}
            {count(all.length, "finding")}
          </span>
          {scan}
          <Button title="Decide on all that are shown" onClick={() => setDecidingAll(true)}>
            Triage…
          </Button>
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
