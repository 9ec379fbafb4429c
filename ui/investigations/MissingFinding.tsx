import type { ReactElement, ReactNode } from "react";
import type { FindingRef } from "../api/types";

type Props = FindingRef & { why?: string; children?: ReactNode };

export function MissingFinding({
  id,
  note,
  why = `finding ${id} is not in this store`,
  children,
}: Props): ReactElement {
  return (
    <div className="caution row">
      <span className="grow">
        <strong>Missing:</strong> {why}.{note && ` It said: ${note}`}
      </span>
      {children}
    </div>
  );
}
