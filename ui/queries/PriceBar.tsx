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

/** The words of a button that agrees to this price. */
export function forPrice(verb: string, price: Price): string {
  if (price.usd === 0) return verb;
  return `${verb} for ${price.usd === null ? "at most " : ""}${dollars(price.usd ?? price.consent_usd)}`;
}
