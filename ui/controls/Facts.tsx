import type { ReactElement, ReactNode } from "react";

/** Rows for a `dl`. A fact without a value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactElement[] {
  return Object.entries(facts)
    .filter(([, fact]) => fact)
    .map(([name, fact]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>{fact}</dd>
      </div>
    ));
}
