import type { ReactElement } from "react";
import type { Preview } from "../api/types";
import { Button } from "../controls/Button";
import { count } from "../controls/words";
import { setParameter } from "./opening";
import { amount, forPrice, PriceBar } from "./PriceBar";

type Props = {
  /** Only one that was made for the form as it is now. */
  preview: Preview | undefined;
  /** What to say while there is none. */
  waitingFor: string;
  isBusy: boolean;
  onRun: (maxCost: number) => void;
  onRefresh: () => void;
  onOverride: () => void;
  /** With what fetching the rest may cost, or null when nothing is missing. */
  onMirror: (maxCost: number | null) => void;
};

/** A click agrees to the price on its button, and to nothing dearer. */
export function RunBar({
  preview,
  waitingFor,
  isBusy,
  onRun,
  onRefresh,
  onOverride,
  onMirror,
}: Props): ReactElement {
  if (!preview) {
    return (
      <PriceBar price={undefined} more={waitingFor}>
        <Button primary disabled>
          Run
        </Button>
      </PriceBar>
    );
  }
  const { cached, narrower, mirror, obstacle, remarks } = preview;
  const shorter = narrower && `The last ${count(narrower.days, "day")} would be ${narrower.price.headline}.`;
  const rest = mirror?.price;
  const restWords =
    mirror &&
    rest &&
    `Fetch ${mirror.missing_days > 0 ? count(mirror.missing_days, "day") : "the rest"} · ${amount(rest)}`;
  const isRefused = obstacle?.kind === "input" && remarks.some(({ level }) => level === "refuse");
  return (
    <PriceBar
      price={obstacle && obstacle.kind !== "budget" ? undefined : preview}
      more={[shorter, mirror?.sentence].join(" ")}
    >
      {narrower?.parameter && (
        <Button onClick={() => setParameter(narrower.parameter ?? "", narrower.since)}>
          Use {count(narrower.days, "day")}
        </Button>
      )}
      {mirror && (
        <Button disabled={isBusy} onClick={() => onMirror(rest?.consent_usd ?? null)}>
          {restWords ?? "Run on the mirror, free"}
        </Button>
      )}
      {isRefused && <Button onClick={onOverride}>Override the checks</Button>}
      {cached && <Button onClick={onRefresh}>Price a refresh</Button>}
      <Button primary disabled={isBusy || obstacle !== null} onClick={() => onRun(preview.consent_usd)}>
        {obstacle ? "Run" : forPrice("Run", preview)}
      </Button>
    </PriceBar>
  );
}
