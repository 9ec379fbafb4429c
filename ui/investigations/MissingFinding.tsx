import type { ReactElement, ReactNode } from "react";
import type { FindingRef } from "../api/types";

type Props = FindingRef & { children?: ReactNode };

export function MissingFinding({ id, note, children }: Props): ReactElement {
  return (
    <div className="caution row">
      <span className="grow">
        <strong>Missing:</strong> finding {id} is not in this store.{note && ` It said: ${note}`}
      </span>
      {children}
    </div>
  );
}
