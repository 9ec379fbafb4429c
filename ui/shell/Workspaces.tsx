import { useMutation } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { switchWorkspace } from "../api/client";
import { useRead, useStatus } from "../api/hooks";
import type { Failure } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Menu } from "../controls/Menu";
import { fileName } from "../controls/words";
import { keepAllDrafts } from "../investigations/drafts";
import { agreesToLeave } from "./Leaving";
import { go } from "./route";

/** The page starts afresh, so nothing of one workspace shows in the next. */
export async function switchTo(known: string | null): Promise<void> {
  const unsaved = await keepAllDrafts();
  if (unsaved !== undefined) go({ place: "investigations", item: unsaved });
  else if ((await agreesToLeave()) && (await switchWorkspace(known))) location.reload();
}

export function Workspaces(): ReactElement {
  const status = useStatus().data;
  const others = useRead("workspaces", {}).data?.filter((path) => path !== status?.path) ?? [];
  const switching = useMutation<void, Failure, string | null>({ mutationFn: switchTo });
  return (
    <Menu label={status?.name ?? "Workspace"} opens="up right">
      <h3 className="muted">{status?.path}</h3>
      {others.map((path) => (
        <Button key={path} title={path} onClick={() => switching.mutate(path)}>
          <span className="clip">{fileName(path)}</span>
        </Button>
      ))}
      <Button onClick={() => switching.mutate(null)}>Open or create a workspace…</Button>
      <FailureNote failure={switching.error} />
    </Menu>
  );
}
