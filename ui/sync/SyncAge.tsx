import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { age, count } from "../controls/words";
import { go } from "../shell/route";

/** For the status bar. It gives the age of the oldest thing, so that no fresh one hides it. */
export function SyncAge(): ReactElement {
  const { data, dataUpdatedAt } = useRead("sync_status", {});
  const items = data?.items.filter(({ kind }) => kind !== "source") ?? [];
  const [oldest] = items.flatMap(({ updated_at }) => updated_at ?? []).sort();
  const failed = items.filter(({ problem }) => problem !== null).length;
  const never = items.filter((own) => own.is_old && !own.updated_at && own.problem === null).length;
  return (
    <button type="button" onClick={() => go({ place: "sync" })}>
      {oldest ? `Synced ${age(oldest, dataUpdatedAt || undefined)}` : "Not synced"}
      {oldest && never > 0 && ` · ${never} not yet`}
      {failed > 0 && <span className="worse"> · {count(failed, "failure")}</span>}
    </button>
  );
}
