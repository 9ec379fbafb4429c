import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useShared } from "../api/shared";
import { capitalised } from "../controls/words";
import { needsALook } from "../findings/listing";
import { askForReview, go, PLACES, type Route, route } from "./route";

const MAX_RECENT = 5;

export function Sidebar(): ReactElement {
  const current = useShared(route);
  const events = useRead("inbox", {}).data?.events;
  const investigations = useRead("investigations", { search: "" }).data ?? [];
  const counts: Partial<Record<Route["place"], number>> = {
    findings: events?.filter(needsALook).length,
    investigations: investigations.length,
  };
  return (
    <nav className="sidebar" aria-label="Places">
      <strong>Driftbook</strong>
      {PLACES.map((place, index) => (
        <button
          key={place}
          type="button"
          title={`Ctrl+${index + 1}`}
          aria-current={place === current.place ? "page" : undefined}
          onClick={() => go({ place })}
        >
          <span className="grow">{capitalised(place)}</span>
          {counts[place] || null}
        </button>
      ))}
      <button type="button" className="muted" onClick={askForReview}>
        Review a PR…
      </button>
      {investigations.length > 0 && <h2>Recent</h2>}
      {investigations.slice(0, MAX_RECENT).map(({ name, title }) => (
        <button
          key={name}
          type="button"
          title={title}
          onClick={() => go({ place: "investigations", item: name })}
        >
          <span className="clip">{title}</span>
        </button>
      ))}
    </nav>
  );
}
