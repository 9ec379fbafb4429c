import type { ReactElement } from "react";

export function TestsPlace(): ReactElement {
  return <div className="empty" />;
}
