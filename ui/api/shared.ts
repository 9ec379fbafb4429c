import { useSyncExternalStore } from "react";

/** A value that outlives the components which show it. */
export class Shared<T> {
  private readonly listeners = new Set<() => void>();

  constructor(private value: T) {}

  get = (): T => this.value;

  set = (value: T): void => {
    this.value = value;
    for (const listener of this.listeners) listener();
  };

  subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };
}

export function useShared<T>(shared: Shared<T>): T {
  return useSyncExternalStore(shared.subscribe, shared.get);
}

const keptValues = new Map<string, Shared<unknown>>();

/** The one value of this key, for state of which each source or each open query has its own. */
export function kept<T>(key: string, initial: T): Shared<T> {
  if (!keptValues.has(key)) keptValues.set(key, new Shared<unknown>(initial));
  return keptValues.get(key) as Shared<T>;
}

/** As `useState`, but it is still there after a visit to another place. */
export function useKept<T>(key: string, initial: T): [T, (value: T) => void] {
  const shared = kept(key, initial);
  return [useShared(shared), shared.set];
}

/** Every value whose key starts so. Call it once nothing shows them. */
export function forgetKept(start: string): void {
  for (const key of keptValues.keys()) if (key.startsWith(start)) keptValues.delete(key);
}
