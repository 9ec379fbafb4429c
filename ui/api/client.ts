// The only module that talks to Rust.
import { Channel, invoke } from "@tauri-apps/api/core";
import { Shared } from "./shared";
import type { Export, Exported, Failure, Operations, Progress, Remedy, WrittenTable } from "./types";

export type Operation = keyof Operations;
export type Request<O extends Operation> = Operations[O]["request"];
export type Reply<O extends Operation> = Operations[O]["reply"];

/** As it reaches the window, where a remedy may have a control. */
export type AdvisedFailure = Failure & { remedy?: Remedy };

/** A read only fills a view, so nothing is lost when it stops. */
export type Job = { id: number; progress: Progress; isRead: boolean };

/** The running operations that have reported progress. */
export const jobs = new Shared<Job[]>([]);

/** The newest failure that no part of the window has shown, such as a link's that would not open. */
export const strayFailure = new Shared<Failure | null>(null);

export function cancel(id: number): void {
  void invoke("cancel", { id });
}

const unanswered = new Map<number, Promise<unknown>>();

/** Ends once each has tidied up, which for a paid job is telling its source to stop. */
export async function cancelAll(): Promise<void> {
  for (const id of unanswered.keys()) cancel(id);
  await Promise.allSettled(unanswered.values());
}

export function isFailure(thrown: unknown): thrown is Failure {
  return typeof thrown === "object" && thrown !== null && "kind" in thrown;
}

export function asFailure(thrown: unknown): Failure {
  if (isFailure(thrown)) return thrown;
  return { kind: "other", message: String(thrown), help: null, position: null, sql: null };
}

async function watched<T>(
  command: string,
  request: object,
  signal?: AbortSignal,
  onProgress?: (progress: Progress) => void,
): Promise<T> {
  let running = true;
  const isRead = signal !== undefined && onProgress === undefined;
  const others = (): Job[] => jobs.get().filter((job) => job.id !== channel.id);
  const channel = new Channel<Progress>((progress) => {
    if (signal?.aborted) cancel(channel.id);
    if (running) onProgress?.(progress);
    if (running) jobs.set([...others(), { id: channel.id, progress, isRead }].sort((a, b) => a.id - b.id));
  });
  signal?.addEventListener("abort", () => cancel(channel.id));
  try {
    const reply = invoke<T>(command, { ...request, progress: channel });
    unanswered.set(channel.id, reply);
    return await reply;
  } catch (thrown) {
    throw asFailure(thrown);
  } finally {
    running = false;
    unanswered.delete(channel.id);
    if (others().length !== jobs.get().length) jobs.set(others());
  }
}

/** With a signal and no listener it is a read. */
export function call<O extends Operation>(
  operation: O,
  request: Request<O>,
  signal?: AbortSignal,
  onProgress?: (progress: Progress) => void,
): Promise<Reply<O>> {
  return watched("call", { operation, request }, signal, onProgress);
}

/** Null when the user closes the dialog. */
export function exportToFile(what: Export): Promise<Exported | null> {
  return watched("export", { what });
}

/** Null when the user closes the dialog. */
export function exportParquet(): Promise<WrittenTable[] | null> {
  return watched("export_parquet", {});
}

export function pick(folders: boolean): Promise<string[]> {
  return invoke("pick", { folders });
}

export function openLink(url: string): Promise<void> {
  return invoke("open_link", { url });
}

/** To one that was open before, or else to a folder that the user picks. False when none is picked. */
export function switchWorkspace(known: string | null): Promise<boolean> {
  return invoke("switch_workspace", { known });
}
