import { Shared } from "../api/shared";

export const PLACES = ["findings", "investigations", "queries", "data", "sources"] as const;

export type Route = {
  place: (typeof PLACES)[number];
  /** The finding, investigation or query that is selected there. */
  item?: string;
};

export const route = new Shared<Route>({ place: "findings" });

const lastItems = new Map<Route["place"], string>();

/** Without an item, a place shows the one that it showed last. */
export function go({ place, item = lastItems.get(place) }: Route): void {
  if (item !== undefined) lastItems.set(place, item);
  route.set({ place, item });
}
