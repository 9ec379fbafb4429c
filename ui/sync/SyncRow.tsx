import type { ReactElement } from "react";
import { useAction } from "../api/hooks";
import type { Age, SyncStep } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { offerUndo } from "../controls/UndoNote";
import { age, minute } from "../controls/words";

type Props = { item: Age; planned: SyncStep | undefined };

export function SyncRow({ item, planned }: Props): ReactElement {
  const { name, kind, request, remembered, updated_at, is_old, is_approved, note, problem } = item;
  const approving = useAction("approve_requests");
  const forgetting = useAction("forget_requests", () =>
    offerUndo("sync", {
      words: `Forgot ${name}: ${request}. What it fetched stays.`,
      // Remembering approves, so someone else's request does not come back that way.
      undo: remembered && is_approved ? (step) => step("remember", { request: remembered }) : undefined,
    }),
  );
  const trouble = (planned?.state === "failed" && planned.failure?.message) || problem;
  const updated = updated_at ? age(updated_at) : is_old ? "never" : "";
  return (
    <div className="sync-row">
      <div className="row">
        <div className="grow">
          <p>
            <strong>{name}</strong> <span className="muted">{request}</span>
          </p>
          {!is_approved && <p>You have not approved this request, so it is not synced.</p>}
          {note && <p className="muted">{note}</p>}
          {planned?.warnings.map((warning) => (
            <p key={warning} className="muted">
              Warning: {warning}
            </p>
          ))}
          {trouble && <p className="worse">{trouble}</p>}
        </div>
        <span className="muted">{planned?.state === "planned" && planned.summary}</span>
        <span className="age" title={updated_at ? `${minute(updated_at)} UTC` : undefined}>
          <span className={is_old ? "badge" : undefined}>{updated}</span>
        </span>
        <span className="actions">
          {!is_approved && (
            <Button aria-label={`Approve ${name}`} onClick={() => approving.mutate({ names: [name] })}>
              Approve
            </Button>
          )}
          {kind === "remembered" && (
            <Button
              aria-label={`Forget ${name}`}
              title="Takes it out of driftbook.toml. What it fetched stays"
              onClick={() => forgetting.mutate({ names: [name] })}
            >
              Forget
            </Button>
          )}
        </span>
      </div>
      <FailureNote failure={approving.error ?? forgetting.error} />
    </div>
  );
}
