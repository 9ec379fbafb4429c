import { ChevronDown, ChevronRight } from "lucide-react";
import type { ReactElement } from "react";
import { call } from "../api/client";
import { useAction } from "../api/hooks";
import { useKept } from "../api/kept";
import { Button } from "../controls/Button";
import { CopyButton } from "../controls/CopyButton";
import { FailureNote } from "../controls/FailureNote";
import { WebLink } from "../controls/WebLink";
import { day } from "../controls/words";
import { go } from "../shell/route";
import { CauseCard } from "./CauseCard";
import { DecisionForm } from "./DecisionForm";
import { beginDraft, drafts } from "./decisions";
import { EventChart } from "./EventChart";
import { EventHeatMap } from "./EventHeatMap";
import { EvidenceList } from "./EvidenceList";
import type { ListedEvent } from "./listing";
import { tone } from "./tone";
import { stateWords } from "./triage";
import { WhatMoved } from "./WhatMoved";

type Props = {
  listed: ListedEvent;
  /** The id that led here: the event's or a finding's. Without one, it is shown for being first in the list. */
  item: string | undefined;
  onSelect: (id: string) => void;
  onDecided: (summary: string) => void;
};

/** Give it the event's id as its key. */
export function EventPage({ listed, item, onSelect, onDecided }: Props): ReactElement {
  const { event, findings } = listed;
  const { id, triage, triage_note, triage_link } = event;
  const [showsEvidence, setShowsEvidence] = useKept(`findings/${id}/shows evidence`, false);
  const investigate = useAction("investigate_event", ({ name }) =>
    go({ place: "investigations", item: name }),
  );
  const picked = findings.find(({ finding }) => finding.id === item) ?? findings[0];
  const Arrow = showsEvidence ? ChevronDown : ChevronRight;
  // Once someone works on it, no new event takes its place.
  const hold = (): void => void (item === undefined && onSelect(id));
  return (
    <section className="pane event-page" aria-label="Event" onFocus={hold} onPointerDown={hold}>
      <div className="toolbar">
        <span className="muted clip grow" title={`Event ${id}`}>
          findings / {day(event.at.time)}
        </span>
        <Button
          aria-label={`Decide on the event. It is ${stateWords(triage)}`}
          onClick={() => drafts.get()[id] ?? beginDraft(id, [event])}
        >
          {stateWords(triage)}
          <ChevronDown size={12} aria-hidden />
        </Button>
        <CopyButton text={() => call("event_markdown", { id })}>Copy as Markdown</CopyButton>
        <Button primary disabled={investigate.isPending} onClick={() => investigate.mutate({ id })}>
          Investigate
        </Button>
      </div>
      <DecisionForm draftKey={id} events={[listed]} onDone={onDecided} />
      <div className="scroll">
        <div className="page">
          <FailureNote failure={investigate.error} />
          <header>
            <h1>
              {event.heading}{" "}
              {picked?.finding.tags.data === "simulated" && <span className="badge">Simulated</span>}
            </h1>
            <p>
              {event.summary}{" "}
              <button
                type="button"
                className="fold muted"
                aria-expanded={showsEvidence}
                onClick={() => setShowsEvidence(!showsEvidence)}
              >
                <Arrow size={12} aria-hidden />
                Evidence
              </button>
            </p>
            {(triage_note || triage_link) && (
              <p>
                <span className="muted">{stateWords(triage)}:</span> {triage_note}{" "}
                {triage_link && <WebLink url={triage_link}>{triage_link}</WebLink>}
              </p>
            )}
          </header>
          {showsEvidence && (
            <section className="card event-evidence" aria-label="Evidence">
              {event.evidence.length > 0 && <EvidenceList evidence={event.evidence} colour={event.tone} />}
              {picked && (
                <>
                  <h2 className="list-heading clip">For {picked.finding.title}</h2>
                  <EvidenceList evidence={picked.finding.evidence} colour={tone(picked.finding.change)} />
                </>
              )}
              <p className="card-foot">Next step: {event.next_step}</p>
            </section>
          )}
          <CauseCard event={event} />
          {picked && <EventChart key={picked.finding.id} finding={picked.finding} />}
          <EventHeatMap listed={listed} picked={picked} />
          <WhatMoved
            findings={findings.map(({ finding }) => finding)}
            picked={picked?.finding.id}
            isExpanded={picked?.finding.id === item}
            onPick={(own) => onSelect(own === item ? id : own)}
          />
        </div>
      </div>
    </section>
  );
}
