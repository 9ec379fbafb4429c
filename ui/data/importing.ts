import { getCurrentWebview } from "@tauri-apps/api/webview";
import { useEffect, useState } from "react";
import { asFailure, call, pick } from "../api/client";
import { workspaceChanged } from "../api/hooks";
import { Shared } from "../api/shared";
import type { Failure, ImportReport, TableOptions } from "../api/types";
import { unpackAll } from "../investigations/files";
import { go } from "../shell/route";

/** What the next import is marked with, whether it is picked or dropped. */
export const details = new Shared({ label: "", commit: "", branch: "", job: "" });

export const lastImport = new Shared<{ report?: ImportReport; failure?: Failure }>({});

/** The table whose columns are being mapped. */
export const mappedTable = new Shared<string | null>(null);

export async function importPaths(all: string[], table?: TableOptions): Promise<void> {
  const bundles = all.filter((path) => /[^/\\]\.driftbook$/i.test(path));
  const paths = all.filter((path) => !bundles.includes(path));
  await unpackAll(bundles);
  if (paths.length === 0) return;
  go({ place: "data" });
  lastImport.set({});
  const given = Object.entries(details.get()).flatMap(([name, value]) =>
    value.trim() ? [[name, value.trim()]] : [],
  );
  try {
    const request = {
      paths,
      table,
      format: table ? "table" : null,
      details: { ...Object.fromEntries(given), tags: {} },
    };
    const report = await call("import", { request });
    lastImport.set({ report });
    mappedTable.set(report.tables[0] ?? null);
  } catch (thrown) {
    lastImport.set({ failure: asFailure(thrown) });
  }
  await workspaceChanged();
}

export async function pickAndImport(folders: boolean): Promise<void> {
  await importPaths(await pick(folders));
}

/** Imports what is dropped anywhere on the window. True while files hang over it. */
export function useDroppedFiles(): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = getCurrentWebview().onDragDropEvent(({ payload }) => {
      if (payload.type !== "over") setOver(payload.type === "enter" && payload.paths.length > 0);
      if (payload.type === "drop") void importPaths(payload.paths);
    });
    return () => void listening.then((stop) => stop());
  }, []);
  return isOver;
}

export async function pickTable(): Promise<void> {
  const [path] = await pick(false);
  if (path) mappedTable.set(path);
}
