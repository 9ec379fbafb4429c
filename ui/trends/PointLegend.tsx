import type { ReactElement } from "react";
import type { Trend } from "../api/types";

export function PointLegend({ trend }: { trend: Trend }): ReactElement {
  return (
    <span className="legend">
      {trend.points.some(({ adjusted }) => adjusted !== null) ? (
        <>
          <span>● adjusted for the machine</span>
          <span>○ as measured</span>
        </>
      ) : (
        <span>● as measured</span>
      )}
    </span>
  );
}
