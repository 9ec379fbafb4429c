import { X } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";
import { useAction, useRead } from "../api/hooks";
import type { Investigation } from "../api/types";
import { Button, IconButton } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { forPrice, PayButton, PriceBar } from "../queries/PriceBar";
import { rerunCells } from "./running";

type Props = { investigation: Investigation; only: number | null; onClose: () => void };

/** One price for the remote cells that wait. A click agrees to that price, and to nothing dearer. */
export function AskSources({ investigation, only, onClose }: Props): ReactElement {
  const [refresh, setRefresh] = useState(false);
  const wanted = { only, refresh, max_cost: null };
  const priced = useRead("price_cells", { investigation, wanted });
  const asking = useAction("ask_cells", onClose);
  // Also after a failure, since the cells before it have been paid for.
  useEffect(() => () => void rerunCells(), []);
  const price = priced.isPlaceholderData || priced.error ? undefined : priced.data;
  const isCached = price?.cells.length === 0;
  const waitingFor = priced.error
    ? "Nothing was asked."
    : isCached
      ? "Cached, free."
      : "Working out the price…";
  return (
    <section className="ask-sources" aria-label="Price">
      <FailureNote failure={asking.error ?? priced.error} />
      {price && !isCached && <p className="bound muted">{price.cells.join("\n")}</p>}
      <PriceBar
        price={isCached ? undefined : price?.total}
        more={price && !isCached ? undefined : waitingFor}
        hasFailed={priced.error !== null}
      >
        {isCached && !refresh && <Button onClick={() => setRefresh(true)}>Price a refresh</Button>}
        {price && !isCached && (
          <PayButton
            primary
            disabled={asking.isPending}
            onPay={() =>
              asking.mutate({ investigation, wanted: { ...wanted, max_cost: price.total.consent_usd } })
            }
          >
            {forPrice(only === null ? "Run them" : "Run it", price.total)}
          </PayButton>
        )}
        <IconButton icon={X} label="Close the price" onClick={onClose} />
      </PriceBar>
    </section>
  );
}
