import type { ReactElement, ReactNode } from "react";
import type { AdvisedFailure } from "../api/client";
import { useShared } from "../api/shared";
import type { Remedy } from "../api/types";
import { go, PLACES, type Route, route } from "../shell/route";
import { Button } from "./Button";
import { capitalised } from "./words";

/** The remedies that are carried out in each place. */
const REMEDIES: Partial<Record<Route["place"], Remedy[]>> = {
  findings: ["give_finding_or_range", "list_events", "list_findings"],
  trends: ["list_series"],
  investigations: ["list_investigations", "review_instead"],
  queries: ["ask_instead", "list_queries"],
  data: [
    "check_workspace",
    "close_or_rebuild",
    "import_first",
    "import_with",
    "list_cache",
    "list_details",
    "list_imports",
    "list_other_tags",
    "list_runs",
    "list_tags",
    "make_room",
    "rebuild_store",
    "refill_archive",
    "undo_pulled",
  ],
  sources: [
    "add_big_query",
    "add_dashboard",
    "add_source",
    "list_sources",
    "raise_budget",
    "renew_secret",
    "see_ledger",
    "sign_in",
    "sign_in_to_bucket",
    "sign_in_to_git_hub",
    "sign_in_to_git_lab",
    "sign_in_to_google",
    "trust_host",
  ],
  sync: ["approve_request", "list_requests"],
};

type Props = {
  failure: AdvisedFailure | null | undefined;
  /** The controls of the remedies that can be carried out right here. */
  controls?: Partial<Record<Remedy, ReactNode>>;
};

export function FailureNote({ failure, controls }: Props): ReactElement | null {
  if (!failure) return null;
  if (failure.kind === "cancelled") return <p className="card-body muted">Cancelled.</p>;
  const { message, help, remedy } = failure;
  return (
    <div className="failure row" role="alert">
      <div className="grow notes">
        <p>{message}</p>
        {help && <p className="muted">{capitalised(help)}</p>}
      </div>
      {remedy && (controls?.[remedy] ?? <WayTo remedy={remedy} />)}
    </div>
  );
}

function WayTo({ remedy }: { remedy: Remedy }): ReactElement | null {
  const here = useShared(route).place;
  const place = PLACES.find((own) => REMEDIES[own]?.includes(remedy));
  if (!place || place === here) return null;
  return <Button onClick={() => go({ place })}>Open {capitalised(place)}</Button>;
}
