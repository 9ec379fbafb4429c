import type { ReactElement } from "react";
import type { Evidence } from "../api/types";
import { WebLink } from "../controls/WebLink";
import { capitalised } from "../controls/words";

/** `colour` is that of the change which it is for or against. */
export function EvidenceList({ evidence, colour }: { evidence: Evidence[]; colour: string }): ReactElement {
  const effects = { supports: colour, weakens: colour === "worse" ? "better" : "", missing: "muted" };
  return (
    <dl className="evidence" aria-label="Evidence">
      {evidence.map(({ check, effect, detail }) => (
        <div key={check + detail}>
          <dt className={effects[effect]}>{capitalised(effect)}</dt>
          <dd>
            {detail.split(/(https?:\/\/\S+)/).map((part) =>
              part.startsWith("http") ? (
                <WebLink key={part} url={part}>
                  {part}
                </WebLink>
              ) : (
                part
              ),
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}
