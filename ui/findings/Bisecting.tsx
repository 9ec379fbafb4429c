import "./bisecting.css";
import type { ReactElement } from "react";
import { Shared, useShared } from "../api/shared";
import type { Bisection, Event } from "../api/types";
import { Button } from "../controls/Button";
import { shortCommit } from "../controls/words";
import { LongRun } from "../measuring/LongRun";
import { RecipeForm } from "../measuring/RecipeForm";
import { RunProgress } from "../measuring/RunProgress";

/** One at a time, since two searches on one machine would disturb each other. */
const bisecting = new LongRun("bisect");
/** The ids of the event whose form is open, and of the one that was last bisected. */
const opened = new Shared<string | null>(null);
const started = new Shared<string | null>(null);

export function BisectButton({ event }: { event: Event }): ReactElement | null {
  const isOpen = useShared(opened) === event.id;
  const isRunning = useShared(bisecting.state).stage === "running";
  if (!event.at.range) return null;
  const again = event.bisection?.is_out_of_time ? "Go on bisecting" : "Bisect again";
  return (
    <Button
      primary={!isOpen && !event.bisection}
      disabled={isRunning}
      title={isRunning ? "A search is running" : undefined}
      aria-expanded={isOpen}
      onClick={() => opened.set(isOpen ? null : event.id)}
    >
      {event.bisection ? again : "Bisect"}
    </Button>
  );
}

function Measured({ bisection: { culprits, notes } }: { bisection: Bisection }): ReactElement {
  return (
    <div className="card-body bisection">
      {culprits.map(({ commit, delta_text, levels_text, pairs, functions }) => (
        <div key={commit}>
          <p>
            <code>{shortCommit(commit)}</code> against its parent: <strong>{delta_text}</strong>,{" "}
            {levels_text}, in {pairs} pairs.
          </p>
          {functions.map((moved) => (
            <p key={moved.function} title={moved.summary}>
              <code>{moved.function}</code> {moved.levels_text}
            </p>
          ))}
        </div>
      ))}
      {notes.map((note) => (
        <p key={note} className="muted">
          {note}
        </p>
      ))}
    </div>
  );
}

/** The form, the progress, and what the last search measured. */
export function Bisecting({ event }: { event: Event }): ReactElement {
  const state = useShared(bisecting.state);
  const isOpen = useShared(opened) === event.id;
  const isOwn = useShared(started) === event.id;
  return (
    <>
      {event.bisection && <Measured bisection={event.bisection} />}
      {isOpen && (
        <RecipeForm
          verb="Start bisecting"
          disabled={state.stage === "running"}
          onRun={(recipe, max_time) => {
            opened.set(null);
            started.set(event.id);
            bisecting.start({ request: { target: event.id, recipe, max_time } });
          }}
        />
      )}
      {isOwn && <RunProgress state={state} onCancel={bisecting.cancel} />}
    </>
  );
}
