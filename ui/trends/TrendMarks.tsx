import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { TrendMark } from "../api/types";
import { Button } from "../controls/Button";
import { capitalised } from "../controls/words";
import { tone } from "../findings/tone";
import { go } from "../shell/route";

type Props = { marks: TrendMark[]; onPick: (point: number) => void };

/** A series' changes. Only one that the inbox has leads there. */
export function TrendMarks({ marks, onPick }: Props): ReactElement[] {
  const listed = useRead("inbox", {}).data?.findings;
  return marks.map(({ finding: id, change, summary, point }) => (
    <div key={id} className="card-foot">
      <strong className={tone(change)}>{capitalised(change)}</strong>
      <button type="button" className="grow trend-mark" onClick={() => onPick(point)}>
        {summary}
      </button>
      {listed?.some(({ finding }) => finding.id === id) ? (
        <Button onClick={() => go({ place: "findings", item: id })}>Evidence</Button>
      ) : (
        listed && (
          <span className="muted" title="A rule mutes it, or the scan leaves this series out">
            Not in the inbox
          </span>
        )
      )}
    </div>
  ));
}
