import { type ReactElement, useRef } from "react";
import { useAction } from "../api/hooks";
import { useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { Listing } from "../controls/Listing";
import { count } from "../controls/words";
import { type DraftDecision, drafts, request, setDraft } from "./decisions";
import type { ListedEvent } from "./listing";
import { STATES, stateWords } from "./triage";

type Props = { draftKey: string; events: ListedEvent[]; onDone: (summary: string) => void };

/** The decision that was begun under `draftKey`, with what it covers. Nothing where there is none. */
export function DecisionForm({ draftKey, events, onDone }: Props): ReactElement | null {
  const draft = useShared(drafts)[draftKey];
  const deciding = useAction("triage_events", ({ summary }) => {
    setDraft(draftKey, undefined);
    onDone(summary);
  });
  // A form that j or k only passes by must not take the keys.
  const wasBegunHere = useRef(false);
  if (!draft) {
    wasBegunHere.current = true;
    return null;
  }
  const edit = (change: Partial<DraftDecision>): void => setDraft(draftKey, { ...draft, ...change });
  const ids = new Set(draft.ids);
  const own = events.filter(({ event }) => ids.has(event.id));
  const covers = new Set(own.flatMap(({ event }) => event.covers));
  const findings = own.flatMap((listed) => listed.findings.map(({ finding }) => finding));
  const [covered = [], kept = []] = [true, false].map((isCovered) =>
    findings.filter(({ id }) => covers.has(id) === isCovered),
  );
  return (
    <form
      className="decision"
      aria-label="Decision"
      onSubmit={(event) => {
        event.preventDefault();
        deciding.mutate(request(draft));
      }}
    >
      <div className="row">
        <Choice label="Decision" value={draft.state} options={STATES} onChange={(state) => edit({ state })} />
        <Input
          autoFocus={wasBegunHere.current}
          className="grow"
          label="Note"
          placeholder="Why you decided so"
          value={draft.note}
          onChange={(note) => edit({ note })}
        />
        <Input
          className="grow"
          label="Link"
          placeholder="Link to a ticket or a fix"
          value={draft.link}
          onChange={(link) => edit({ link })}
        />
        <Button primary type="submit" disabled={deciding.isPending || own.length === 0}>
          Save
        </Button>
        <Button onClick={() => setDraft(draftKey, undefined)}>Cancel</Button>
      </div>
      {draft.state === "open" ? (
        <p>
          This reopens what was decided with the event. A finding keeps a decision of its own, unless all have
          the same.
        </p>
      ) : (
        <>
          {" "}
          <p>
            {own.length === 1
              ? own[0]?.event.covers_text
              : `A decision covers ${count(covered.length, "finding")} of ${count(own.length, "event")}.`}
          </p>
          <Listing
            title="Covered"
            open={own.length === 1}
            lines={covered.map(({ title, metric, delta_text }) => `${title}, ${metric} ${delta_text}`)}
          />
          <Listing
            title="Left as decided before"
            open={own.length === 1}
            lines={kept.map(({ title, triage, triage_note }) =>
              [`${title}: ${stateWords(triage)}`, triage_note].filter(Boolean).join(", "),
            )}
          />
        </>
      )}
      <FailureNote failure={deciding.error} />
    </form>
  );
}
