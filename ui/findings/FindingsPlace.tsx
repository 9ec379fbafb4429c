import "./events.css";
import { type ReactElement, useMemo, useState } from "react";
import { useAction, useRead } from "../api/hooks";
import { kept } from "../api/kept";
import { useShared } from "../api/shared";
import type { EventSection } from "../api/types";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { isBareKey, useKeys } from "../controls/keys";
import { count } from "../controls/words";
import { forgetItem, go } from "../shell/route";
import { OldData } from "../sync/OldData";
import { DecisionForm } from "./DecisionForm";
import { ALL_LISTED, beginDraft } from "./decisions";
import { EventPage } from "./EventPage";
import { Inbox } from "./Inbox";
import { InboxFilters } from "./InboxFilters";
import {
  eventOf,
  type Filters,
  filtered,
  inboxRows,
  listedEvents,
  neighbour,
  visibleEvents,
} from "./listing";

const STEPS: Record<string, 1 | -1> = { j: 1, k: -1 };

const chosenFilters = kept<Filters>("findings/filters", { state: "open", signal: "all", search: "" });
/** What the user has folded or unfolded since the filters last changed. */
const chosenFolds = kept<Partial<Record<EventSection, boolean>>>("findings/folds", {});

const select = (id: string): void => go({ place: "findings", item: id });

/** `item` is an event's id, or a finding's. */
export function FindingsPlace({ item }: { item?: string }): ReactElement {
  const { data: inbox, error, isFetching } = useRead("inbox", {});
  const [filters, folds] = [useShared(chosenFilters), useShared(chosenFolds)];
  const [outcome, setOutcome] = useState<string>();
  const scanning = useAction("scan", ({ summary }) => setOutcome(summary));
  const all = useMemo(() => (inbox ? listedEvents(inbox) : []), [inbox]);
  const shown = useMemo(() => filtered(all, filters), [all, filters]);

  const asked = eventOf(all, item);
  // What was asked for is never replaced by another event, which a decision would then land on.
  const selected = item === undefined ? shown[0] : asked;
  const isSearching = filters.search.trim() !== "";
  const rows = inboxRows(
    shown,
    (section) => !(folds[section] ?? (!isSearching && section !== selected?.event.section)),
  );
  useKeys((event) => {
    const step = STEPS[event.key];
    const next = step && isBareKey(event) && neighbour(all, rows, selected?.event.id, step);
    if (next) select(next);
  });

  const scan = (
    <Button
      disabled={scanning.isPending}
      onClick={() => scanning.mutate({ request: { tags: {}, base_tags: {} } })}
    >
      Scan
    </Button>
  );
  const said = scanning.error?.message ?? outcome;
  if (!inbox) {
    return (
      <div className="pane">
        <FailureNote failure={error} />
        {isFetching && <p className="empty muted">Searching what has changed…</p>}
      </div>
    );
  }
  if (all.length === 0) {
    const actions = (
      <>
        <Button primary onClick={() => go({ place: "data", item: "runs" })}>
          Import and compare
        </Button>
        {scan}
      </>
    );
    return (
      <div className="pane">
        <OldData />
        <Empty title="No findings yet" actions={actions}>
          Import benchmark results, profiles or test reports. What changed in their history appears here by
          itself, worst first. {said} {inbox.notes.join(" ")}
        </Empty>
      </div>
    );
  }

  const findings = shown.flatMap((listed) => listed.findings.map(({ finding }) => finding));
  return (
    <>
      <section className="pane list" aria-label="Inbox">
        <InboxFilters
          filters={filters}
          owners={inbox.events.flatMap(({ owners }) => owners)}
          onChange={(changed) => {
            chosenFilters.set(changed);
            chosenFolds.set({});
            forgetItem("findings");
          }}
        />
        <OldData />
        {inbox.notes.map((note) => (
          <p key={note} className="caution" role="status">
            {note}
          </p>
        ))}
        <Inbox
          rows={rows}
          selected={selected?.event.id}
          onSelect={select}
          onFold={(section, isFolded) => chosenFolds.set({ ...folds, [section]: isFolded })}
        />
        <DecisionForm draftKey={ALL_LISTED} events={all} onDone={setOutcome} />
        {said && (
          <p className="card-foot muted" role="status">
            {said}
          </p>
        )}
        <div className="card-foot inbox-foot">
          <span className="muted grow">
            {shown.length < all.length ? `${shown.length} of ${all.length}` : count(all.length, "event")}
          </span>
          {scan}
          <Button
            title="Decide on all events that are listed and not folded away"
            onClick={() => beginDraft(ALL_LISTED, visibleEvents(rows))}
          >
            Triage…
          </Button>
          <ExportButton what={{ kind: "findings", findings }}>Export CSV</ExportButton>
        </div>
      </section>
      {selected ? (
        <EventPage
          key={selected.event.id}
          listed={selected}
          item={item}
          onSelect={select}
          onDecided={setOutcome}
        />
      ) : item === undefined ? (
        <p className="empty muted">No event fits these filters.</p>
      ) : isFetching ? (
        <p className="empty muted">Searching what has changed…</p>
      ) : (
        <div className="empty">
          <h2>This is not in the inbox</h2>
          <p className="muted">Its runs have changed, or a rule mutes it.</p>
          <Button onClick={() => forgetItem("findings")}>Show the first event</Button>
        </div>
      )}
    </>
  );
}
