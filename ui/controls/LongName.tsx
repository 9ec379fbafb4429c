import { type CSSProperties, type ReactElement, useMemo } from "react";
import { splitter } from "./names";

/** Gives what draws one of `names` on one line, shortened where it equals the others. */
export function useLongNames(names: string[]): (name: string) => ReactElement {
  const all = names.join("\n");
  const split = useMemo(() => splitter(all.split("\n")), [all]);
  return (name) => {
    const pieces = split(name);
    return (
      <span className="long-name" style={{ "--pieces": pieces.length } as CSSProperties}>
        {pieces.map((piece, index) => (
          <span key={pieces.slice(0, index + 1).join("")}>{piece}</span>
        ))}
      </span>
    );
  };
}
