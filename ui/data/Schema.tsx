import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { openTable } from "../queries/opening";

export function Schema(): ReactElement {
  const { data: views, error } = useRead("views", {});
  return (
    <aside className="pane schema" aria-label="Tables">
      <div className="toolbar">
        <h1>Tables</h1>
      </div>
      <div className="scroll">
        <FailureNote failure={error} />
        {views?.map(({ name, columns }) => (
          <details key={name}>
            <summary className="mono clip" title={name}>
              {name}
            </summary>
            {columns.map(([column, type]) => (
              <p key={column} title={type}>
                <span className="mono">{column}</span>
                <span className="muted clip">{type.toLowerCase()}</span>
              </p>
            ))}
            <Button onClick={() => openTable(name)}>Query</Button>
          </details>
        ))}
      </div>
    </aside>
  );
}
