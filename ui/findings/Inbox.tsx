import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactElement, useEffect, useRef } from "react";
import type { EventSection } from "../api/types";
import { ListItem } from "../controls/ListItem";
import type { InboxRow } from "./listing";
import { stateWords } from "./triage";

type Props = {
  rows: InboxRow[];
  selected: string | undefined;
  onSelect: (id: string) => void;
  onFold: (section: EventSection, isFolded: boolean) => void;
};

export function Inbox({ rows, selected, onSelect, onFold }: Props): ReactElement {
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
    // The first event is shown with its heading.
    if (position >= 0) list.scrollToIndex(position === 1 ? 0 : position);
  }, [list, position]);

  const drawn = (row: InboxRow): ReactElement => {
    if ("event" in row) {
      const { id, title, heading, subtitle, triage, tone, size_text } = row.event;
      return (
        <ListItem
          className="event-row"
          name={title}
          detail={triage === "open" ? subtitle : `${stateWords(triage)} · ${subtitle}`}
          title={`${heading}\n${subtitle}`}
          isSelected={id === selected}
          onSelect={() => onSelect(id)}
        >
          <strong className={tone}>{size_text}</strong>
        </ListItem>
      );
    }
    const { section, heading, isFolded } = row;
    if (isFolded === undefined) return <h2 className="list-heading">{heading}</h2>;
    const Arrow = isFolded ? ChevronRight : ChevronDown;
    return (
      <button
        type="button"
        className="list-heading fold"
        aria-expanded={!isFolded}
        onClick={() => onFold(section, !isFolded)}
      >
        <Arrow size={12} aria-hidden />
        {heading}
      </button>
    );
  };
  return (
    <div className="scroll" ref={scroller}>
      <div className="virtual-list" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, key, start }) => (
          <div key={key} data-index={index} ref={list.measureElement} style={{ top: start }}>
            {rows[index] && drawn(rows[index])}
          </div>
        ))}
      </div>
    </div>
  );
}
