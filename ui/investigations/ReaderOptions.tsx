import type { ReactElement } from "react";
import type { Cell } from "../api/types";
import { OptionField } from "./OptionField";

/** How a cell shows to those who read the investigation or its report. */
export function ReaderOptions(shared: { cell: Cell; onChange: (cell: Cell) => void }): ReactElement {
  const isTable = shared.cell.kind === "sql" || shared.cell.kind === "query";
  const hidden: [string, string][] = [
    ["", "Show it"],
    ["all", "Hide it"],
  ];
  if (isTable) hidden.push(["code", "Hide its SQL"]);
  return (
    <div className="provenance">
      <div className="row">
        <OptionField {...shared} name="hide" label="For readers" choices={hidden} />
        <OptionField {...shared} name="fold" label="Fold it under" placeholder="a heading" size={14} />
        {isTable && (
          <OptionField {...shared} name="limit" label="Rows in a report" placeholder="50" size={3} />
        )}
        {isTable && (
          <OptionField {...shared} name="format" label="Formats" placeholder="p95: s, rate: .1%" size={22} />
        )}
      </div>
    </div>
  );
}
