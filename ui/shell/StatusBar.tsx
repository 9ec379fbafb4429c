import type { ReactElement } from "react";
import { cancel, jobs, strayFailure } from "../api/client";
import { useAction, useRead, useStatus } from "../api/hooks";
import { useShared } from "../api/shared";
import { SyncAge } from "../sync/SyncAge";
import { go } from "./route";
import { Workspaces } from "./Workspaces";

const MAX_JOBS = 3;

export function StatusBar({ onSearch }: { onSearch: () => void }): ReactElement {
  const status = useStatus().data;
  const running = useShared(jobs);
  const failure = useShared(strayFailure);
  const spending = useRead("spending", {}).data;
  const switching = useAction("switch_offline");
  return (
    <footer className="status-bar">
      <Workspaces />
      <button
        type="button"
        role="switch"
        aria-label="Offline"
        aria-checked={status?.offline ?? false}
        onClick={() => switching.mutate({ offline: !status?.offline }, { onError: strayFailure.set })}
      >
        {status?.offline ? "○ Offline" : "● Online"}
      </button>
      <SyncAge />
      {failure && (
        <>
          <span className="clip worse" role="alert" title={failure.message}>
            {failure.message}
          </span>
          <button type="button" onClick={() => strayFailure.set(null)}>
            Dismiss
          </button>
        </>
      )}
      {running.slice(0, MAX_JOBS).map(({ id, progress: { activity, steps } }) => (
        <span key={id} className="job clip" role="status">
          {activity}
          {steps && ` · ${steps[0].toLocaleString("en")} of ${steps[1].toLocaleString("en")}`} ·{" "}
          <button type="button" onClick={() => cancel(id)}>
            Cancel
          </button>
        </span>
      ))}
      <span className="grow" />
      <button type="button" onClick={() => go({ place: "sources" })}>
        {spending?.headline}
      </button>
      <button type="button" onClick={onSearch}>
        Find anything · Ctrl K
      </button>
    </footer>
  );
}
