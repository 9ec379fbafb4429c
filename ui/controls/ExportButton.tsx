import { useMutation } from "@tanstack/react-query";
import type { ReactElement, ReactNode } from "react";
import { exportToFile } from "../api/client";
import type { Export, Exported, Failure } from "../api/types";
import { Button } from "./Button";
import { count, fileName } from "./words";

type Props = { what: Export | (() => Promise<Export>); children: ReactNode; before?: () => Promise<void> };

/** Says beside itself where the file went, or why it did not. */
export function ExportButton({ what, children, before }: Props): ReactElement {
  const saving = useMutation<Exported | null, Failure>({
    mutationFn: async () => {
      await before?.();
      return exportToFile(typeof what === "function" ? await what() : what);
    },
  });
  const { data, error } = saving;
  const path = data?.files[0];
  const gaps = data?.failures.length ? `, with ${count(data.failures.length, "failed cell")}` : "";
  const outcome = error?.message ?? (path && `Saved ${fileName(path)}${gaps}`);
  return (
    <>
      {outcome && (
        <span
          role="status"
          className={error || gaps ? "clip worse" : "clip muted"}
          title={error?.message ?? path}
        >
          {outcome}
        </span>
      )}
      <Button disabled={saving.isPending} onClick={() => saving.mutate()}>
        {children}
      </Button>
    </>
  );
}
