import { type ReactElement, useMemo } from "react";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import { useShared } from "../api/shared";
import type { CompareRequest } from "../api/types";
import { Empty } from "../controls/Empty";
import { FailureNote } from "../controls/FailureNote";
import { count } from "../controls/words";
import { LongRun } from "../measuring/LongRun";
import { RunProgress } from "../measuring/RunProgress";
import { ComparisonView } from "./ComparisonView";
import { RunPicker } from "./RunPicker";
import { SidesCard } from "./SidesCard";
import { form, pickedRuns, requestOf, SIDES, showsRuns, withStoredRuns } from "./sides";

const comparing = new LongRun("compare_in_full");

/** What the result was made from: the request, and the stored runs with all that a name may pick them by. */
type Asked = { request: CompareRequest; stored: string };

/** Compares what is measured already: stored runs or files, with each other or with a branch's history. */
export function StoredSides({ isHistory }: { isHistory: boolean }): ReactElement {
  const { data: runs, error } = useRead("runs", {});
  const [raw, state, isPicking] = [useShared(form), useShared(comparing.state), useShared(showsRuns)];
  const [asked, setAsked] = useKept<Asked | null>("compare/asked", null);
  const stored = useMemo(
    () => runs?.map((run) => [run.run_id, run.label, run.commit_sha, run.branch]).join() ?? "",
    [runs],
  );
  if (!runs) return <FailureNote failure={error} />;

  const typed = withStoredRuns(raw, runs);
  const sides = isHistory ? (["new"] as const) : SIDES;
  const gone = sides.reduce(
    (sum, side) => sum + pickedRuns(raw[side]).length - pickedRuns(typed[side]).length,
    0,
  );
  const request = requestOf(typed, isHistory);
  const isOwn = asked?.request.is_history === isHistory;
  const isOfOtherSides = JSON.stringify(asked?.request) !== JSON.stringify(request);
  return (
    <>
      <SidesCard
        typed={typed}
        runs={runs}
        isHistory={isHistory}
        canCompare={request.base.length > 0 && request.new.length > 0 && state.stage !== "running"}
        onCompare={() => {
          setAsked({ request, stored });
          showsRuns.set(false);
          comparing.start({ request });
        }}
      >
        {gone > 0 && <p className="caution">Left out, as no longer stored: {count(gone, "picked run")}.</p>}
        {(state.stage === "running" || !isOfOtherSides) && (
          <RunProgress state={state} onCancel={comparing.cancel} />
        )}
      </SidesCard>
      {isPicking && runs.length > 0 && <RunPicker runs={runs} typed={typed} sides={sides} />}
      {state.stage === "done" && asked && isOwn && (
        <ComparisonView
          key={state.reply.id}
          full={state.reply}
          request={asked.request}
          outdated={isOfOtherSides ? "sides" : stored === asked.stored ? undefined : "stored runs"}
        />
      )}
      {runs.length === 0 && !isOwn && (
        <Empty title="Nothing compared yet">
          Pick a file or a folder for each side. Nothing is stored unless you save the result.
        </Empty>
      )}
    </>
  );
}
