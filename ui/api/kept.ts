// A place is as you left it: what the user typed, picked or got is kept here, and not in a component.
import { useState } from "react";
import { Shared, useShared } from "./shared";

const entries = new Map<string, { shared: Shared<unknown>; initial: unknown }>();

/** The one value of this key, such as `trends/search`, for as long as the window is open. */
export function kept<T>(key: string, initial: T): Shared<T> {
  const entry = entries.get(key) ?? { shared: new Shared<unknown>(initial), initial };
  entries.set(key, entry);
  return entry.shared as Shared<T>;
}

/** As `useState`, but the value outlives the component. Without a key it does not. */
export function useKept<T>(key: string | undefined, initial: T): [T, (value: T) => void] {
  const [own] = useState(() => new Shared(initial));
  const shared = key === undefined ? own : kept(key, initial);
  return [useShared(shared), shared.set];
}

/** Every value whose key starts so. Call it once nothing shows them. */
export function forgetKept(start: string): void {
  for (const key of entries.keys()) if (key.startsWith(start)) entries.delete(key);
}

export function resetKept(): void {
  for (const { shared, initial } of entries.values()) shared.set(initial);
}
