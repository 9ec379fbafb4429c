import type { ReactElement } from "react";
import type { CachePick } from "../api/types";
import { Button } from "../controls/Button";
import { Menu } from "../controls/Menu";

export const EVERYTHING: CachePick = { names: [], source: null, older_than_days: null };

type Props = { label: string; holders: { source: string }[]; onPick: (pick: CachePick) => void };

/** Picks by age, or by one of the holders' sources. */
export function FreeSpace({ label, holders, onPick }: Props): ReactElement {
  const choice = (words: string, pick: Partial<CachePick>): ReactElement => (
    <Button key={words} onClick={() => onPick({ ...EVERYTHING, ...pick })}>
      {words}
    </Button>
  );
  const sources = [...new Set(holders.map(({ source }) => source))];
  return (
    <Menu label={label}>
      {[7, 30, 90].map((days) => choice(`Older than ${days} days`, { older_than_days: days }))}
      {sources.map((source) => choice(`All from ${source}`, { source }))}
    </Menu>
  );
}
