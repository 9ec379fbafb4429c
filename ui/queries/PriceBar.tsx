import type { ReactElement, ReactNode } from "react";
import type { Price } from "../api/types";
import { dollars } from "../controls/words";

type Props = { price: Price | undefined; more?: string; children: ReactNode };

/** Without a price, it says only `more`. */
export function PriceBar({ price, more, children }: Props): ReactElement {
  return (
    <div className={price?.needs_approval ? "price-bar caution" : "price-bar"}>
      <p className="grow" role="status">
        {price && <strong>{price.headline}</strong>}{" "}
        <span className="muted">{[price?.advice, more].join(" ")}</span>
      </p>
      {children}
    </div>
  );
}

/** Where the price is not known, the most that a click agrees to. */
export function amount({ usd, consent_usd }: Price): string {
  return usd === null ? `at most ${dollars(consent_usd)}` : dollars(usd);
}

/** The words of a button that agrees to this price. */
export function forPrice(verb: string, price: Price): string {
  return price.usd === 0 ? verb : `${verb} for ${amount(price)}`;
}
