import { Pin } from "lucide-react";
import type { ReactElement } from "react";
import { useAction } from "../api/hooks";
import type { CellResult } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { dollars, minute } from "../controls/words";
import { Result } from "../sql/Result";
import type { Planned } from "./running";

type Props = { result: CellResult; planned: Planned; onUnpin: () => void };

/** Where a result came from and, of a pinned one, how a new run differs. */
export function Provenance({ result, planned: { investigation, index }, onUnpin }: Props): ReactElement {
  const comparing = useAction("pin_change");
  const { source, time, usd, parameters, sql, is_pinned, stale } = result;
  const change = comparing.data;
  const facts = [
    source,
    `${minute(time)} UTC`,
    usd > 0 ? dollars(usd) : "free",
    ...parameters.map(([name, value]) => `@${name} = ${value}`),
  ];
  return (
    <div className="provenance">
      <div className="row">
        {is_pinned && <Pin size={12} aria-hidden />}
        <details className="grow" open={!is_pinned}>
          <summary>
            {is_pinned && <strong>Pinned </strong>}
            <span className="muted">{facts.join(" · ")}</span>
          </summary>
          <pre>{sql ?? "It was made without SQL of its own."}</pre>
        </details>
        {is_pinned && (
          <>
            <Button disabled={comparing.isPending} onClick={() => comparing.mutate({ investigation, index })}>
              What changed?
            </Button>
            <Button onClick={onUnpin}>Unpin</Button>
          </>
        )}
      </div>
      {is_pinned && stale && <p className="caution">{stale}</p>}
      <FailureNote failure={comparing.error} />
      {change && <p role="status">{change.summary}</p>}
      {change?.rows && (
        <Result answer={change.rows} name={`${change.cell}-changes`} visibleRows={8} isStale={false} />
      )}
      {change && change.lines.length > 0 && <pre>{change.lines.join("\n")}</pre>}
    </div>
  );
}
