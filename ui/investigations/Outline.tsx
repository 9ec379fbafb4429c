import type { ReactElement } from "react";
import { useShared } from "../api/shared";
import { focusCell } from "./arranging";
import { headline } from "./cellOptions";
import type { Draft } from "./draft";

/** The headings in the prose, and every other cell. */
export function Outline({ draft }: { draft: Draft }): ReactElement {
  const entries = useShared(draft.state).cells.flatMap(({ key, cell }) => {
    if (cell.kind !== "prose") return [{ key, place: 0, words: headline(cell), isHeading: false }];
    return [...cell.text.matchAll(/^#{1,6} +(.+)$/gm)].map(([, words = ""], place) => ({
      key,
      place,
      words,
      isHeading: true,
    }));
  });
  return (
    <nav className="outline" aria-label="Outline">
      {entries.length > 0 && <h2 className="list-heading">Outline</h2>}
      {entries.map(({ key, place, words, isHeading }) => (
        <button
          key={`${key} ${place}`}
          type="button"
          className={isHeading ? "clip" : "clip muted"}
          title={words}
          onClick={() => {
            document.querySelector(`[data-cell="${key}"]`)?.scrollIntoView();
            focusCell(key);
          }}
        >
          {words}
        </button>
      ))}
    </nav>
  );
}
