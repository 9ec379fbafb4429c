import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import type { ReactElement } from "react";
import { call } from "../api/client";
import { useStatus } from "../api/hooks";
import type { Failure, RemovedInvestigation } from "../api/types";
import { IconButton } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { age } from "../controls/words";
import { create } from "./files";

/** Every investigation that was deleted. */
export function Trash(): ReactElement {
  const { data = [], error } = useQuery<RemovedInvestigation[], Failure>({
    queryKey: ["removed_investigations", useStatus().data?.files_stamp],
    queryFn: () => call("removed_investigations", {}),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (data.length === 0) return <FailureNote failure={error} />;
  return (
    <details className="trash">
      <summary className="list-heading">Deleted ({data.length})</summary>
      {data.map(({ id, title, removed }) => (
        <div key={id}>
          <span className="clip grow">{title}</span>
          <small className="muted">{age(removed)}</small>
          <IconButton
            icon={Undo2}
            label={`Restore ${title}`}
            onClick={() => void create(() => call("restore_investigation", { name: id }))}
          />
        </div>
      ))}
    </details>
  );
}
