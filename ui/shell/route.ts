import { Shared } from "../api/shared";

export const PLACES = [
  "findings",
  "trends",
  "tests",
  "compare",
  "investigations",
  "queries",
  "data",
  "sources",
  "sync",
] as const;

export type Route = {
  place: (typeof PLACES)[number];
  /** The event, finding, investigation or query that is selected there. */
  item?: string;
};

export const route = new Shared<Route>({ place: "findings" });

/** While this holds, Investigations shows the form for a review. */
export const isAskingForReview = new Shared(false);

const lastItems = new Map<Route["place"], string>();

/** Without an item, a place shows the one that it showed last. */
export function go({ place, item: given }: Route): void {
  const [item, wasGiven] = [given ?? lastItems.get(place), given !== undefined];
  if (item !== undefined) lastItems.set(place, item);
  if (place !== "investigations" || wasGiven) isAskingForReview.set(false);
  route.set({ place, item });
}

/** For an item that is gone. */
export function forgetItem(place: Route["place"]): void {
  lastItems.delete(place);
  go({ place });
}

export function askForReview(): void {
  isAskingForReview.set(true);
  go({ place: "investigations" });
}
