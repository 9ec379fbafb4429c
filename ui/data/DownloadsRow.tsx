import { type ReactElement, useState } from "react";
import { cache, useAction, useRead } from "../api/hooks";
import type { CachePick, Downloads } from "../api/types";
import { ConfirmRemoval } from "../controls/ConfirmRemoval";
import { FailureNote } from "../controls/FailureNote";
import { count, size } from "../controls/words";
import { EVERYTHING, FreeSpace } from "./FreeSpace";

function described(all: Downloads[]): string {
  const sum = (field: "files" | "bytes"): number => all.reduce((sum, own) => sum + own[field], 0);
  return `${count(sum("files"), "download")} of ${size(sum("bytes"))}`;
}

export function DownloadsRow(): ReactElement | null {
  const all = useRead("downloads", { pick: EVERYTHING }).data ?? [];
  const [pick, setPick] = useState<CachePick | null>(null);
  const picking = useAction("downloads");
  const remove = useAction("remove_downloads", () => {
    setPick(null);
    for (const stale of ["downloads", "space"]) cache.invalidateQueries({ queryKey: [stale] });
  });
  if (all.length === 0) return null;
  return (
    <>
      <div className="card-body">
        <div className="row">
          <span className="muted grow">Kept as they came: {described(all)}.</span>
          <FreeSpace
            key={picking.submittedAt}
            label="Remove downloads"
            holders={all}
            onPick={(pick) => {
              setPick(pick);
              picking.mutate({ pick });
            }}
          />
        </div>
      </div>
      {pick && picking.data && (
        <ConfirmRemoval
          verb="Yes, remove"
          disabled={picking.data.length === 0 || remove.isPending}
          onKeep={() => setPick(null)}
          onRemove={() => remove.mutate({ pick })}
        >
          Remove {described(picking.data)}? The store keeps its data, but the mirror could not be rebuilt.
          Some may have cost money, or have expired at their source.
        </ConfirmRemoval>
      )}
      <FailureNote failure={remove.error ?? picking.error} />
    </>
  );
}
