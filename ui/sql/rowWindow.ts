import { type UIEvent, useState } from "react";

export const ROW_HEIGHT = 26;
/** Web views cap an element's height, so beyond this a pixel of scrolling is more than a pixel of rows. */
const MAX_PIXELS = 8_000_000;

export type RowWindow = {
  first: number;
  end: number;
  /** Of the empty element that makes the table scroll. */
  spacerHeight: number;
  onScroll: (event: UIEvent<HTMLElement>) => void;
};

/** Which of `total` rows to draw in a table that stays in place while its frame scrolls. */
export function useRowWindow(total: number, visible: number): RowWindow {
  const [share, setShare] = useState(0);
  const hidden = Math.max(total - visible, 0);
  const spacerHeight = Math.min(hidden * ROW_HEIGHT, MAX_PIXELS);
  const first = Math.round(hidden * Math.min(Math.max(share, 0), 1));
  return {
    first,
    end: Math.min(first + visible, total),
    spacerHeight,
    onScroll: ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) =>
      setShare(scrollTop / Math.max(scrollHeight - clientHeight, 1)),
  };
}
