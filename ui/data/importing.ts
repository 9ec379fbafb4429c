import { getCurrentWebview } from "@tauri-apps/api/webview";
import { useEffect, useState } from "react";
import { asFailure, call, pick } from "../api/client";
import { workspaceChanged } from "../api/hooks";
import { kept } from "../api/kept";
import type { Failure, ImportReport, TableOptions } from "../api/types";
import { unpackAll } from "../investigations/files";
import { go } from "../shell/route";

export type Details = Record<"label" | "commit" | "branch" | "job", string>;

const NO_DETAILS: Details = { label: "", commit: "", branch: "", job: "" };

/** What the next import is marked with, whether it is picked or dropped. That import uses them up. */
export const details = kept("data/details", NO_DETAILS);

export const lastImport = kept<{ report?: ImportReport; failure?: Failure }>("data/last import", {});

/** The table whose columns are being mapped, with the details of the import that met it. */
export const mappedTable = kept<{ path: string; inherited: Partial<Details> } | null>("data/table", null);

function filled(given: Partial<Details>): Partial<Details> {
  const trimmed = Object.entries(given).map(([name, value]) => [name, value.trim()]);
  return Object.fromEntries(trimmed.filter(([, value]) => value));
}

/** As `with commit 9f3c1ab, job nightly`, or nothing. */
export function detailsInWords(given: Partial<Details>): string {
  const parts = Object.entries(filled(given)).map(([name, value]) => `${name} ${value}`);
  return parts.length > 0 ? `with ${parts.join(", ")}` : "";
}

export async function importPaths(all: string[], table?: TableOptions): Promise<void> {
  const bundles = all.filter((path) => /[^/\\]\.driftbook$/i.test(path));
  const paths = all.filter((path) => !bundles.includes(path));
  await unpackAll(bundles);
  if (paths.length === 0) return;
  go({ place: "data", item: "runs" });
  lastImport.set({});
  const typed = details.get();
  const given = { ...(table && mappedTable.get()?.inherited), ...filled(typed) };
  details.set(NO_DETAILS);
  let wasUsed = false;
  try {
    const request = { paths, table, format: table ? "table" : null, details: { ...given, tags: {} } };
    const report = await call("import", { request });
    const [path] = report.tables;
    lastImport.set({ report });
    mappedTable.set(path === undefined ? null : { path, inherited: given });
    wasUsed = report.imported.length + report.already_stored.length + report.tables.length > 0;
  } catch (thrown) {
    lastImport.set({ failure: asFailure(thrown) });
  }
  if (!wasUsed && details.get() === NO_DETAILS) details.set(typed);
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
  if (path) mappedTable.set({ path, inherited: {} });
}

/** A change's title is the command that made it. The window has no flags. */
export function changeTitle(title: string): string {
  return title.replace(" --commit ", " at commit ").replace(" --label ", " labelled ");
}
