import type { ReactElement } from "react";
import type { Failure } from "../api/types";
import { capitalised } from "./words";

export function FailureNote({ failure }: { failure: Failure | null | undefined }): ReactElement | null {
  if (!failure) return null;
  if (failure.kind === "cancelled") return <p className="card-body muted">Cancelled.</p>;
  return (
    <div className="failure" role="alert">
      <p>{failure.message}</p>
      {failure.help && <p className="muted">{capitalised(failure.help)}</p>}
    </div>
  );
}
