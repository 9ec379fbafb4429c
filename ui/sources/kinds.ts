import type { Engine, ServiceKind, SourceEntry } from "../api/types";

/** In the order in which they are offered. */
export const SOURCE_KINDS: Record<ServiceKind, string> = {
  bigquery: "BigQuery",
  clickhouse: "ClickHouse",
  github: "GitHub Actions",
  gitlab: "GitLab CI",
  prow: "Prow",
  "perf-ci": "Performance dashboard",
  pyroscope: "Pyroscope",
  zstack: "ZStack",
};

export const ENGINES: Record<Engine, string> = {
  local: "local",
  bigquery: SOURCE_KINDS.bigquery,
  clickhouse: SOURCE_KINDS.clickhouse,
};

export function answersSql({ kind }: SourceEntry): boolean {
  return kind in ENGINES;
}
