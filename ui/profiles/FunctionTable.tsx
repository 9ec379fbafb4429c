import { type ReactElement, useState } from "react";
import type { FunctionRow } from "../api/types";
import { useLongNames } from "../controls/LongName";
import { inWords, toneOf } from "./colouring";

type Order = "name" | "after" | "delta" | "cost";

const ORDERS: Record<Order, (one: FunctionRow, other: FunctionRow) => number> = {
  name: (one, other) => one.name.localeCompare(other.name),
  after: (one, other) => other.after - one.after,
  delta: (one, other) => other.delta - one.delta,
  cost: (one, other) => other.cost.delta - one.cost.delta,
};

type Props = { label: string; rows: FunctionRow[]; whenEmpty?: string; onSelect: (name: string) => void };

/** The rows come with the largest change first, and stay so until a heading is pressed. */
export function FunctionTable({ label, rows, whenEmpty = "None.", onSelect }: Props): ReactElement {
  const [order, setOrder] = useState<{ by: Order; sign: number }>();
  const named = useLongNames(rows.map(({ name }) => name));
  const sorted = order ? rows.toSorted((one, other) => order.sign * ORDERS[order.by](one, other)) : rows;
  const heading = (by: Order, words: string, className?: string): ReactElement => (
    <th className={className}>
      <button type="button" onClick={() => setOrder({ by, sign: order?.by === by ? -order.sign : 1 })}>
        {words}
        {order?.by === by && (order.sign > 0 ? " ↓" : " ↑")}
      </button>
    </th>
  );
  return (
    <div className="functions">
      <table aria-label={label}>
        <thead>
          <tr>
            {heading("name", label)}
            {heading("after", "Share", "shares optional")}
            {heading("delta", "Share change", "change")}
            <th className="costs">Cost per run</th>
            {heading("cost", "Cost change", "change")}
          </tr>
        </thead>
        <tbody>
          {sorted.map((row) => (
            <tr key={row.name}>
              <td title={row.name}>
                <button type="button" onClick={() => onSelect(row.name)}>
                  {named(row.name)}
                  {row.is_callees_only && (
                    <span className="badge" title="It has no cost of its own">
                      with callees
                    </span>
                  )}
                </button>
              </td>
              <td className="optional">{row.shares_text}</td>
              <td className={toneOf(row)}>{inWords(row)}</td>
              <td title={row.costs_text}>{row.costs_text}</td>
              <td className={toneOf(row.cost)}>{inWords(row.cost)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p className="card-body muted">{whenEmpty}</p>}
    </div>
  );
}
