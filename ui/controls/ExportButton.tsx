import { useMutation } from "@tanstack/react-query";
import { Sheet } from "lucide-react";
import { createContext, type ReactElement, type ReactNode, use } from "react";
import { exportToFile } from "../api/client";
import type { Export, Exported, ExportRequest, Failure } from "../api/types";
import { Button, IconButton } from "./Button";
import { count, fileName } from "./words";

/** What to save, and what is done around that. */
export type Exporting = { what: ExportRequest; before?: () => Promise<void>; after?: () => Promise<void> };

/** The pin that is drawn within it, from which a picture is then saved. */
export const ShownPin = createContext<string | undefined>(undefined);

const TABLES: Export["kind"][] = ["findings", "functions", "runs", "charges", "cache", "mirror"];

export async function save({ what, before, after }: Exporting): Promise<Exported | null> {
  await before?.();
  const exported = await exportToFile(what);
  void after?.();
  return exported;
}

export function savedWords({ files: [path = ""], failures }: Exported): string {
  return `Saved ${fileName(path)}${failures.length > 0 ? `, with ${count(failures.length, "failed cell")}` : ""}`;
}

type Props = Omit<Exporting, "what"> & {
  /** A function makes a table for CSV, at the click. */
  what: ExportRequest | (() => Promise<ExportRequest>);
  children: ReactNode;
};

/** Says beside itself where the file went, or why it did not. */
export function ExportButton({ what, children, ...around }: Props): ReactElement {
  const pin = use(ShownPin);
  const saving = useMutation<Exported | null, Failure, true | undefined>({
    mutationFn: async (for_excel) => {
      const own = typeof what === "function" ? await what() : what;
      return save({ ...around, what: { ...own, pin, for_excel } });
    },
  });
  const { data, error } = saving;
  const outcome = error?.message ?? (data && savedWords(data));
  const isCsv =
    typeof what === "function" || (what.kind === "result" ? !what.as_parquet : TABLES.includes(what.kind));
  return (
    <>
      {outcome && (
        <span
          role="status"
          className={error || data?.failures.length ? "clip worse" : "clip muted"}
          title={error?.message ?? data?.files[0]}
        >
          {outcome}
        </span>
      )}
      <Button disabled={saving.isPending} onClick={() => saving.mutate(undefined)}>
        {children}
      </Button>
      {isCsv && (
        <IconButton
          icon={Sheet}
          label="Save the CSV for Excel"
          disabled={saving.isPending}
          onClick={() => saving.mutate(true)}
        />
      )}
    </>
  );
}
