import { useMutation } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { useAction } from "../api/hooks";
import type { Failure, Investigation } from "../api/types";
import { Button } from "../controls/Button";
import { go } from "../shell/route";
import type { Draft } from "./draft";
import { keepBoth } from "./drafts";

export function SaveTrouble({ draft, failure }: { draft: Draft; failure: Failure }): ReactElement {
  const keeping = useMutation<string, Failure>({
    mutationFn: () => keepBoth(draft),
    onSuccess: (item) => go({ place: "investigations", item }),
  });
  return (
    <div className="caution row" role="alert">
      <span className="grow">{(keeping.error ?? failure).message}.</span>
      {failure.kind === "conflict" ? (
        <>
          <Button onClick={() => void draft.reload({ discard: true })}>Take the file</Button>
          <Button onClick={() => void draft.save({ overwrite: true })}>Keep mine</Button>
          <Button primary disabled={keeping.isPending} onClick={() => keeping.mutate()}>
            Keep both
          </Button>
        </>
      ) : (
        <Button onClick={() => void draft.save().then(() => draft.reload())}>Try again</Button>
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
