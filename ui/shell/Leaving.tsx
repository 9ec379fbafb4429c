import "../queries/queries.css";
import { type ReactElement, useEffect, useRef } from "react";
import { type Job, jobs } from "../api/client";
import { Shared, useShared } from "../api/shared";
import type { Failure } from "../api/types";
import { Button } from "../controls/Button";
import { keepOpenQueries } from "../queries/drafts";

type Question = { lost: Failure | null; answer: (leaves: boolean) => void };

const question = new Shared<Question | null>(null);

function atStake(all: Job[]): Job[] {
  return all.filter(({ isRead }) => !isRead);
}

/** Before the window closes or goes to another workspace. It asks only where work would stop or SQL be lost. */
export async function agreesToLeave(): Promise<boolean> {
  const lost = await keepOpenQueries();
  if (!lost && atStake(jobs.get()).length === 0) return true;
  question.get()?.answer(false);
  return new Promise((answer) => question.set({ lost, answer }));
}

export function Leaving(): ReactElement | null {
  const asked = useShared(question);
  return asked && <LeavingDialog {...asked} />;
}

function LeavingDialog({ lost, answer }: Question): ReactElement {
  const running = atStake(useShared(jobs));
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const decide = (leaves: boolean) => (): void => {
    question.set(null);
    answer(leaves);
  };
  const title = lost
    ? "Your SQL could not be kept"
    : running.length > 0
      ? "Work is still running"
      : "The work has ended";
  return (
    <dialog ref={dialog} className="palette leaving" aria-label={title} onClose={decide(false)}>
      <div className="card-body">
        <h2 className="page-title">{title}</h2>
        {lost && <p>{lost.message}</p>}
        {running.map(({ id, progress }) => (
          <p key={id}>{progress.activity}…</p>
        ))}
        {running.length > 0 && (
          <p className="muted">Leaving cancels it. A source may still bill for what a job has read.</p>
        )}
      </div>
      <div className="card-foot">
        <span className="grow" />
        <Button primary onClick={decide(false)}>
          Stay
        </Button>
        <Button onClick={decide(true)}>{running.length > 0 ? "Cancel it and leave" : "Leave"}</Button>
      </div>
    </dialog>
  );
}
