import { type ReactElement, useState } from "react";
import type { FunctionRow } from "../api/types";

type Order = "name" | "after" | "delta";

const ORDERS: Record<Order, (one: FunctionRow, other: FunctionRow) => number> = {
  name: (one, other) => one.name.localeCompare(other.name),
  after: (one, other) => other.after - one.after,
  delta: (one, other) => other.delta - one.delta,
};

type Props = { label: string; rows: FunctionRow[]; onSelect: (name: string) => void };

/** The rows come with the largest change first, and stay so until a heading is pressed. */
export function FunctionTable({ label, rows, onSelect }: Props): ReactElement {
  const [order, setOrder] = useState<{ by: Order; sign: number }>();
  const sorted = order ? rows.toSorted((one, other) => order.sign * ORDERS[order.by](one, other)) : rows;
  const heading = (by: Order, words: string): ReactElement => (
    <th>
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
            {heading("after", "Share")}
            {heading("delta", "Change")}
            <th>Cost per run</th>
          </tr>
        </thead>
        <tbody>
          {sorted.map(({ name, shares_text, delta, delta_text, costs_text, is_noise }) => (
            <tr key={name}>
              <td title={name}>
                <button type="button" onClick={() => onSelect(name)}>
                  {name}
                </button>
              </td>
              <td>{shares_text}</td>
              <td className={is_noise ? "muted" : delta > 0 ? "worse" : "better"}>
                {delta_text}
                {is_noise && ", noise"}
              </td>
              <td>{costs_text}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p className="card-body muted">None.</p>}
    </div>
  );
}
