import type { ReactElement } from "react";

export function ComparePlace(): ReactElement {
  return <div className="empty" />;
}
