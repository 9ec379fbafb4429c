import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { go } from "../shell/route";

/** For the inbox, where what feeds it has not been synced for a while. */
export function OldData(): ReactElement | null {
  const warning = useRead("sync_status", {}).data?.warning;
  if (!warning) return null;
  return (
    <p className="caution" role="status">
      {warning}{" "}
      <button type="button" className="link" onClick={() => go({ place: "sync" })}>
        Open Sync
      </button>
    </p>
  );
}
