import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactElement, useEffect, useRef } from "react";
import { isBareKey, useKeys } from "../controls/keys";
import { FindingRow } from "./FindingRow";
import type { InboxRow } from "./grouping";

type Props = { rows: InboxRow[]; selected: string | undefined; onSelect: (id: string) => void };

const STEPS: Record<string, number> = { j: 1, k: -1 };

export function Inbox({ rows, selected, onSelect }: Props): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 50,
    getItemKey: (index) => rows[index]?.key ?? index,
    overscan: 10,
  });
  const position = rows.findIndex((row) => row.key === selected);
  useEffect(() => {
    // The first finding is shown with its heading.
    if (position >= 0) list.scrollToIndex(position === 1 ? 0 : position);
  }, [list, position]);
  useKeys((event) => {
    const step = STEPS[event.key];
    if (!step || !isBareKey(event)) return;
    const ids = rows.filter((row) => "listed" in row).map((row) => row.key);
    const next = ids[ids.indexOf(selected ?? "") + step];
    if (next) onSelect(next);
  });

  return (
    <div className="scroll" ref={scroller}>
      <div className="virtual-list" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, key, start }) => {
          const row = rows[index];
          return (
            <div key={key} data-index={index} ref={list.measureElement} style={{ top: start }}>
              {row && "listed" in row ? (
                <FindingRow
                  {...row.listed}
                  isSelected={row.key === selected}
                  onSelect={() => onSelect(row.key)}
                />
              ) : (
                <h2 className="list-heading clip" title={row?.heading}>
                  {row?.heading}
                </h2>
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}
