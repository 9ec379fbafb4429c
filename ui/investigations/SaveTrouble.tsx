import { useMutation } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { call } from "../api/client";
import { useAction, useRead } from "../api/hooks";
import type { Failure, Investigation } from "../api/types";
import { Button } from "../controls/Button";
import { go } from "../shell/route";
import type { Draft } from "./draft";
import { keepBoth } from "./drafts";
import { close } from "./files";

type Props = { name: string; draft: Draft; failure: Failure };

export function SaveTrouble({ name, draft, failure }: Props): ReactElement {
  const listed = useRead("investigations", { search: "" }).data;
  const isGone = listed?.every((own) => own.name !== name) ?? false;
  const keeping = useMutation<string, Failure>({
    mutationFn: () => keepBoth(draft),
    onSuccess: (item) => go({ place: "investigations", item }),
  });
  const takeTheFile = async (): Promise<void> => {
    await draft.reload({ discard: true });
    if (!draft.state.get().failure) return;
    const now = await call("investigations", { search: "" });
    if (now.every((own) => own.name !== name)) close(name);
  };
  const isConflict = failure.kind === "conflict";
  const isChoice = isConflict || (isGone && !draft.state.get().isDirty);
  return (
    <div className="caution row" role="alert">
      <span className="grow">{(keeping.error ?? failure).message}.</span>
      {isChoice ? (
        <>
          <Button onClick={() => void takeTheFile()}>{isConflict ? "Take the file" : "Close it"}</Button>
          <Button onClick={() => void draft.save({ overwrite: true })}>Keep mine</Button>
        </>
      ) : (
        <Button onClick={() => void draft.reload()}>Try again</Button>
      )}
      {isConflict && (
        <Button primary disabled={keeping.isPending} onClick={() => keeping.mutate()}>
          Keep both
        </Button>
      )}
    </div>
  );
}

export function Recovered({ draft, edits }: { draft: Draft; edits: Investigation }): ReactElement {
  const adding = useAction("add_investigation", ({ name }) => {
    void draft.dropRecovered();
    go({ place: "investigations", item: name });
  });
  const investigation = { ...edits, title: `${edits.title} (recovered)` };
  return (
    <div className="caution row" role="alert">
      <span className="grow">
        {adding.error?.message ?? "Some edits could not be saved before the window last closed"}.
      </span>
      <Button onClick={() => void draft.dropRecovered()}>Discard them</Button>
      <Button primary disabled={adding.isPending} onClick={() => adding.mutate({ investigation })}>
        Open them as a copy
      </Button>
    </div>
  );
}
