import { getCurrentWindow, UserAttentionType } from "@tauri-apps/api/window";
import { useEffect } from "react";
import { useRead, useStatus } from "../api/hooks";
import { Shared } from "../api/shared";
import type { Event } from "../api/types";
import { needsALook } from "../findings/listing";
import { LongRun } from "../measuring/LongRun";
import { schedule } from "./schedule";

export const syncing = new LongRun("sync");

/** The events that syncs have brought and that need a look, until the user has seen the notice. */
export const news = new Shared<Event[]>([]);

syncing.state.subscribe(() => {
  const state = syncing.state.get();
  const events = state.stage === "done" ? state.reply.new_events.filter(needsALook) : [];
  if (events.length === 0) return;
  news.set([...events, ...news.get().filter(({ id }) => events.every((own) => own.id !== id))]);
  if (!document.hasFocus()) void getCurrentWindow().requestUserAttention(UserAttentionType.Informational);
});

/** It sends nothing to a source that bills. */
export function syncWhatIsFree(): void {
  syncing.start({ options: { only_free: true, max_cost: 0 } });
}

/** Where the user has asked for it: on opening, on going online, and at their interval. */
export function useAutoSync(): void {
  const minutes = useRead("sync_status", {}).data?.auto_sync_minutes ?? null;
  const isOnline = useStatus().data?.offline === false;
  useEffect(
    () => (minutes !== null && isOnline ? schedule(minutes, syncWhatIsFree) : undefined),
    [minutes, isOnline],
  );
}
