import type { ReactElement } from "react";

type Props = { title: string; lines: string[]; open?: boolean };

/** A list that may be long, folded under its title and its length. */
export function Listing({ title, lines, open }: Props): ReactElement | null {
  if (lines.length === 0) return null;
  return (
    <details className="listing" open={open}>
      <summary>
        {title} ({lines.length.toLocaleString("en")})
      </summary>
      <p className="muted">{lines.join("\n")}</p>
    </details>
  );
}
