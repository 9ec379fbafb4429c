import type { ReactElement } from "react";
import { strayFailure } from "../api/client";
import { useAction, useRead } from "../api/hooks";
import type { Remembered } from "../api/types";
import { Button } from "../controls/Button";

type Kept = Extract<Remembered, { kind: "query" | "investigation" }>;

function identity(request: Remembered | null): string {
  if (request?.kind !== "query" && request?.kind !== "investigation") return "";
  const on = request.kind === "query" ? request.on : null;
  return JSON.stringify([request.kind, request.name, on, [...request.parameters].sort()]);
}

/** Adds a saved query or an investigation to what a sync answers, or takes it out. */
export function KeepReady({ request }: { request: Kept }): ReactElement {
  const items = useRead("sync_status", {}).data?.items;
  const kept = items?.find(({ remembered }) => identity(remembered) === identity(request));
  const [remembering, forgetting] = [useAction("remember"), useAction("forget_requests")];
  const shown = { onError: strayFailure.set };
  return kept ? (
    <Button onClick={() => forgetting.mutate({ names: [kept.name] }, shown)}>Stop keeping ready</Button>
  ) : (
    <Button
      title="Each sync then gets the day's answer"
      onClick={() => remembering.mutate({ request }, shown)}
    >
      Keep ready
    </Button>
  );
}
