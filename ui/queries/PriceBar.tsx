import "./queries.css";
import type { ComponentProps, ReactElement, ReactNode } from "react";
import { priceAgain } from "../api/hooks";
import type { Price } from "../api/types";
import { Button } from "../controls/Button";
import { dollars } from "../controls/words";

type Props = {
  price: Price | undefined;
  more?: string;
  /** Pricing failed or was cancelled, so it offers another try. */
  hasFailed?: boolean;
  children: ReactNode;
};

/** Without a price, it says only `more`. */
export function PriceBar({ price, more, hasFailed, children }: Props): ReactElement {
  return (
    <div className={price?.needs_approval ? "price-bar caution" : "price-bar"}>
      <p className="grow" role="status">
        {price && <strong>{price.headline}</strong>}{" "}
        <span className="muted">{[price?.advice, more].join(" ")}</span>
      </p>
      {hasFailed && <Button onClick={priceAgain}>Price it again</Button>}
      {children}
    </div>
  );
}

/** It ignores the second click of a double click, by when it may show another price. */
export function PayButton({
  onPay,
  ...rest
}: ComponentProps<typeof Button> & { onPay: () => void }): ReactElement {
  return <Button {...rest} onClick={({ detail }) => detail <= 1 && onPay()} />;
}

/** Where the price is not known, the most that a click agrees to. */
export function amount({ usd, consent_usd }: Price): string {
  return usd === null ? `at most ${dollars(consent_usd)}` : dollars(usd);
}

/** The words of a button that agrees to this price. */
export function forPrice(verb: string, price: Price): string {
  return price.usd === 0 ? verb : `${verb} for ${amount(price)}`;
}
