import type { ReactElement } from "react";
import type { Remark } from "../api/types";
import { capitalised } from "../controls/words";

const LEVELS = { refuse: ["Refused", "worse"], warn: ["Warning", ""], advise: ["Advice", "muted"] };

export function Remarks({ remarks, sql }: { remarks: Remark[]; sql: string }): ReactElement | null {
  if (remarks.length === 0) return null;
  const line = (position: number): number =>
    [...sql].slice(0, position).filter((letter) => letter === "\n").length + 1;
  return (
    <dl className="evidence remarks" aria-label="Checks">
      {remarks.map(({ level, check, message, fix, position }) => (
        <div key={`${check} ${position} ${message}`}>
          <dt className={LEVELS[level][1]}>{LEVELS[level][0]}</dt>
          <dd>
            {position !== null && `Line ${line(position)}: `}
            {message}. <span className="muted">{capitalised(fix)}.</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}
