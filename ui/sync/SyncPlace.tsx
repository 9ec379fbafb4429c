import "./sync.css";
import type { ReactElement } from "react";
import { useAction, useRead, useStatus } from "../api/hooks";
import { useKept } from "../api/kept";
import { useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Listing } from "../controls/Listing";
import { UndoNote } from "../controls/UndoNote";
import { RunProgress } from "../measuring/RunProgress";
import { forPrice, PayButton, PriceBar } from "../queries/PriceBar";
import { go } from "../shell/route";
import { RememberForm } from "./RememberForm";
import { SyncRow } from "./SyncRow";
import { syncing, syncWhatIsFree } from "./syncing";

const INTERVALS: [string, string][] = [
  ["", "Sync only when I ask"],
  ["0", "Sync what is free on opening"],
  ["15", "Sync what is free every 15 minutes"],
  ["60", "Sync what is free every hour"],
  ["360", "Sync what is free every 6 hours"],
];

export function SyncPlace(): ReactElement {
  const { data: status, error } = useRead("sync_status", {});
  const isOffline = useStatus().data?.offline ?? false;
  const state = useShared(syncing.state);
  const [isAdding, setAdding] = useKept("is adding a request", false);
  const choosing = useAction("set_auto_sync");
  const items = status?.items ?? [];
  const canSync = items.some(({ kind }) => kind !== "source") && !isOffline && state.stage !== "running";
  const planned = useRead("plan_sync", {}, { enabled: canSync });
  const plan = canSync && !planned.isPlaceholderData && !planned.error ? planned.data : undefined;
  const report = state.stage === "done" ? state.reply : undefined;
  const interval = String(status?.auto_sync_minutes ?? "");
  const isListed = INTERVALS.some(([own]) => own === interval);
  const isFree = plan?.price.usd === 0;
  const isPartlyPriced = plan?.steps.some(({ failure }) => failure?.kind === "unreachable") ?? false;
  const waitingFor = isOffline
    ? "Go online to sync."
    : canSync && !plan && !planned.error
      ? "Working out the price…"
      : "";

  return (
    <section className="pane" aria-label="Sync">
      <div className="toolbar">
        <h1 className="grow">Sync</h1>
        <Choice
          label="When to sync"
          value={interval}
          options={isListed ? INTERVALS : [...INTERVALS, [interval, `Every ${interval} minutes`]]}
          onChange={(minutes) => choosing.mutate({ minutes: minutes === "" ? null : Number(minutes) })}
        />
        <Button primary={items.length === 0} onClick={() => setAdding(true)}>
          Add a request
        </Button>
      </div>
      <div className="scroll">
        <div className="page">
          <FailureNote failure={error ?? choosing.error} />
          <UndoNote name="sync" />
          {isAdding && <RememberForm onClose={() => setAdding(false)} />}
          {status && items.length === 0 && !isAdding && (
            <div className="empty">
              <h2>Nothing is synced yet</h2>
              <p className="muted">
                Add a request to fetch from a source or a web address. To have a saved query or an
                investigation answered for offline use, press Keep ready there.
              </p>
            </div>
          )}
          {items.length > 0 && (
            <section
              className={items.every((own) => own.is_approved) ? "card" : "card to-approve"}
              aria-label="What is synced"
            >
              {items.map((item) => (
                <SyncRow
                  key={`${item.kind} ${item.name}`}
                  item={item}
                  planned={plan?.steps.find(({ name }) => item.kind !== "source" && name === item.name)}
                />
              ))}
              <FailureNote failure={plan?.refusal ?? planned.error} />
              <RunProgress state={state} onCancel={syncing.cancel} />
              {state.stage !== "running" && (
                <PriceBar
                  price={plan?.price}
                  more={waitingFor}
                  hasFailed={canSync && (planned.error !== null || isPartlyPriced)}
                >
                  {canSync && !isFree && <Button onClick={syncWhatIsFree}>Sync what is free</Button>}
                  <PayButton
                    primary
                    disabled={!plan || plan.refusal !== null}
                    onPay={() =>
                      syncing.start({ options: { only_free: false, max_cost: plan?.price.consent_usd ?? 0 } })
                    }
                  >
                    {plan ? forPrice("Sync all", plan.price) : "Sync all"}
                  </PayButton>
                </PriceBar>
              )}
            </section>
          )}
          {report && (
            <section className="card" aria-label="Last sync">
              <div className="card-head">
                <h2>Last sync</h2>
                <span className="grow" role="status">
                  {report.summary}
                </span>
              </div>
              <FailureNote failure={report.refusal} />
              <div className="card-body">
                {report.new_events.map(({ id, heading, size_text }) => (
                  <p key={id}>
                    <button
                      type="button"
                      className="link"
                      onClick={() => go({ place: "findings", item: id })}
                    >
                      {heading}
                    </button>{" "}
                    {size_text}
                  </p>
                ))}
                {report.steps.map(({ name, summary, state, failure }) => (
                  <p key={name} className={state === "failed" ? "worse" : "muted"}>
                    {name}: {summary} {state === "failed" && failure?.message}
                  </p>
                ))}
                <Listing
                  title="Warnings"
                  lines={report.steps.flatMap(({ name, warnings }) =>
                    warnings.map((own) => `${name}: ${own}`),
                  )}
                />
              </div>
            </section>
          )}
        </div>
      </div>
    </section>
  );
}
