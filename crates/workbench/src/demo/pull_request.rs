//! A simulated dashboard with one pull request: a real slowdown, a stable speedup, a noisy row and an unstable one.

use std::collections::BTreeMap;

use driftbook_clickhouse_review::{DEMO_PULL_REQUEST, perf_ci::MasterCounts};
use driftbook_model::{Day, Result};
use fastrand::Rng;
use serde_json::{Value, json};

use super::story::jitter;

pub const NUMBER: u64 = DEMO_PULL_REQUEST;
pub const ADDRESS: &str = "https://dashboard.invalid/api/v1";

const BASE: &str = "c2e88d05b7a1493e8f60d4c2a9b31e7f5d0c8a46";
/// The newest first.
const RUNS: [(&str, &str, &str); 2] = [
    ("second", "9f3c1ab7d2e4405c8b61a0de77f2c3b915a4e6d8", "2026-04-18T09:30:00Z"),
    ("first", "41d07e2c5a9b4f13a2c8e06d9b7f5a3c1e8d2b64", "2026-04-17T14:10:00Z"),
];

struct Query {
    test: &'static str,
    sql: &'static str,
    seconds: f64,
    noise: f64,
    /// In each run.
    diffs: [f64; 2],
    tier: &'static str,
    unstable_on_master: u64,
}

const QUERIES: [Query; 4] = [
    Query {
        test: "hash_join",
        sql: "SELECT count() FROM orders JOIN items USING (id)",
        seconds: 0.412,
        noise: 0.015,
        diffs: [0.182, 0.174],
        tier: "confirmed_regression",
        unstable_on_master: 0,
    },
    Query {
        test: "string_sort",
        sql: "SELECT url FROM hits ORDER BY url LIMIT 10",
        seconds: 1.84,
        noise: 0.01,
        diffs: [-0.31, -0.298],
        tier: "confirmed_regression",
        unstable_on_master: 0,
    },
    Query {
        test: "date_parsing",
        sql: "SELECT max(parseDateTime(text)) FROM events",
        seconds: 0.096,
        noise: 0.09,
        diffs: [0.01, 0.11],
        tier: "noise",
        unstable_on_master: 1,
    },
    Query {
        test: "merge_parts",
        sql: "OPTIMIZE TABLE events FINAL",
        seconds: 2.3,
        noise: 0.14,
        diffs: [0.13, -0.16],
        tier: "noise",
        unstable_on_master: 14,
    },
];
const THRESHOLD: f64 = 0.08;

impl Query {
    fn row(&self, run: usize, metric: &str) -> Value {
        let diff = self.diffs[run];
        let reason = if self.tier == "noise" {
            "The regression is within this query's usual variation"
        } else {
            "The regression stands out from master's recent runs"
        };
        let module = json!({
            "code": "M1", "title": "Historical variation", "status": "neutral",
            "interpretation": reason, "rows": [{"label": "Runs on master", "value": "40"}],
        });
        json!({
            "test": self.test, "queryIndex": 0, "queryDisplayName": self.sql,
            "metric": metric, "arch": "arm",
            "oldValue": self.seconds, "newValue": self.seconds * (1.0 + diff),
            "diffPercent": diff, "statThreshold": THRESHOLD,
            "confidence": {"tier": self.tier, "reason": reason, "modules": [module]},
        })
    }

    fn history(&self) -> Option<Value> {
        let (mut rng, first) =
            (Rng::with_seed(self.seconds.to_bits()), "2026-03-05".parse::<Day>().ok()?);
        let points = (0..40).map(|day| {
            let value = self.seconds * jitter(&mut rng, self.noise);
            json!({"time": first.plus(day), "value": value})
        });
        Some(json!({"centerTrend": points.collect::<Value>(), "changePoints": []}))
    }

    fn frames(&self) -> Value {
        let leaf =
            if self.diffs[0] > 0.0 { "HashTable::resize" } else { "ColumnString::compareAt" };
        let frames = [
            (leaf, 420.0, 420.0 + 1000.0 * self.diffs[0]),
            ("ReadBuffer::next", 380.0, 376.0),
            ("memcpy", 200.0, 207.0),
        ];
        let frame = |(leaf, old, new): (&str, f64, f64)| {
            let stack = format!("executeQuery;{leaf}");
            json!({"stack": stack, "baselineSamples": old, "candidateSamples": new.round()})
        };
        json!({"frames": frames.map(frame)})
    }
}

fn reply(address: &str) -> Option<Value> {
    let (path, options) = address.strip_prefix(ADDRESS)?.split_once('?')?;
    let parts: Vec<_> = path.split('/').skip(1).collect();
    let run = RUNS.iter().position(|(id, ..)| parts.contains(id)).unwrap_or(0);
    let query = QUERIES.iter().find(|query| parts.contains(&query.test));
    let listed = |sign: f64| {
        QUERIES
            .iter()
            .filter(|query| sign * query.diffs[run] >= THRESHOLD)
            .map(|query| query.row(run, "client_time"))
            .collect::<Value>()
    };
    Some(match parts[..] {
        ["runs"] => {
            let item = |(id, sha, time)| {
                let identity = json!({
                    "runId": id, "prNumber": NUMBER, "oldSha": BASE, "newSha": sha, "runTime": time,
                });
                json!({"identity": identity, "arches": ["arm"]})
            };
            json!({"items": RUNS.map(item)})
        }
        ["runs", _] | ["runs", _, "confidence"] => {
            json!({"slowdowns": listed(1.0), "speedups": listed(-1.0)})
        }
        [.., "tests", _] | [.., "confidence"] => {
            json!({"changedMetrics": [query?.row(run, "client_time")]})
        }
        [.., "queries", _] => {
            let query = query?;
            let metrics = ["client_time", "cpu_time"].map(|metric| query.row(run, metric));
            json!({"queryText": query.sql, "metrics": metrics})
        }
        ["history", ..] => query?.history()?,
        [.., "trend"] => json!({"points": query?.history()?["centerTrend"]}),
        [.., "coverage"] if query?.tier == "noise" => {
            json!({"totals": {"touchedFiles": 3}, "files": []})
        }
        [.., "coverage"] => {
            let file = json!({
                "path": "src/Common/HashTable/HashTable.h", "status": "modified",
                "patch": "@@ -10,1 +10,3 @@\n+a\n+b\n c", "coverageRanges": [[1, 40]],
            });
            json!({"totals": {"touchedFiles": 3}, "files": [file]})
        }
        [.., "flamegraph-diff"] if options.ends_with("CPU") && query?.tier != "noise" => {
            query?.frames()
        }
        _ => return None,
    })
}

pub fn get(address: &str) -> Result<Option<String>> {
    Ok(reply(address).map(|reply| reply.to_string()))
}

pub fn count(_: &str, _: &[String]) -> Result<BTreeMap<String, MasterCounts>> {
    let counts = |query: &Query| MasterCounts {
        runs: 240,
        slower: 0,
        faster: 0,
        unstable: query.unstable_on_master,
    };
    Ok(QUERIES.iter().map(|query| (format!("{} #0::new", query.test), counts(query))).collect())
}
