import type { ReactElement } from "react";
import { Button } from "../controls/Button";
import { count } from "../controls/words";
import { setParameter, type Tab } from "./opening";
import { amount, forPrice, PayButton, PriceBar } from "./PriceBar";
import type { Asking } from "./useAsking";

/** A click agrees to the price on its button, and to nothing dearer. */
export function RunBar({ tab, asking }: { tab: Tab; asking: Asking }): ReactElement {
  const { preview, running, hasNoPrice } = asking;
  const cannotRun = (
    <Button primary disabled>
      Run
    </Button>
  );
  const refresh = <Button onClick={() => asking.allow("refresh")}>Price a refresh</Button>;
  if (running.isPending) {
    return (
      <PriceBar price={undefined} more={`${running.activity}…`}>
        <PayButton onPay={running.cancel}>Cancel</PayButton>
        {cannotRun}
      </PriceBar>
    );
  }
  if (asking.isAnswered) {
    return (
      <PriceBar price={undefined} more="Answered. It is kept, and free to open again.">
        {refresh}
        {cannotRun}
      </PriceBar>
    );
  }
  if (!preview || !asking.isCurrent) {
    return (
      <PriceBar price={undefined} more={asking.waitingFor} hasFailed={hasNoPrice}>
        {cannotRun}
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
      hasFailed={hasNoPrice}
    >
      {narrower?.parameter && (
        <Button onClick={() => setParameter(tab, narrower.parameter ?? "", narrower.since)}>
          Use {count(narrower.days, "day")}
        </Button>
      )}
      {mirror && (
        <PayButton onPay={() => asking.runOnMirror(rest?.consent_usd ?? null)}>
          {restWords ?? "Run on the mirror, free"}
        </PayButton>
      )}
      {isRefused && <Button onClick={() => asking.allow("override_checks")}>Override the checks</Button>}
      {cached && refresh}
      <PayButton primary disabled={obstacle !== null} onPay={() => asking.run(preview.consent_usd)}>
        {obstacle ? "Run" : forPrice("Run", preview)}
      </PayButton>
    </PriceBar>
  );
}
