//! The dashboard's endpoints, and what each one's reply comes to.

use crate::dashboard;
use crate::dashboard::PerfCi;
use crate::perf_ci::{Coverage, Frame, History, Known, PerfRow, RowKey};
use serde_json::Value;

pub const METRICS: &str = "client_time,real_time,cpu_time,memory";
pub const FILE_SETS: [&str; 4] = ["intersecting", "pr", "covered", "all"];
pub const SIDES: [&str; 2] = ["baseline", "candidate"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Run,
    RunConfidence,
    Test,
    TestConfidence,
    Query,
    Trend,
    History,
    /// With its file set.
    Coverage(&'static str),
    /// With its trace type and its side.
    Flame(&'static str, &'static str),
    FlameDiff(&'static str),
}

/// Of the key, only as much counts as the part's address has.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub part: Part,
    pub run_id: String,
    pub key: RowKey,
}

pub enum Content {
    /// With the number of those that cannot be read.
    Rows(Vec<PerfRow>, usize),
    History(History),
    Coverage(Coverage),
    Stacks(Vec<(String, f64)>),
    Frames(Vec<Frame>),
}

impl Part {
    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::RunConfidence => "run confidence",
            Self::Test => "test",
            Self::TestConfidence => "test confidence",
            Self::Query => "query",
            Self::Trend => "trend",
            Self::History => "history",
            Self::Coverage(_) => "coverage",
            Self::Flame(..) => "flame graph",
            Self::FlameDiff(_) => "flame graph difference",
        }
    }

    pub fn of(self, run_id: &str, key: &RowKey) -> Endpoint {
        Endpoint { part: self, run_id: run_id.into(), key: key.clone() }
    }
}

impl Endpoint {
    fn locate(&self, at: impl Fn(&[&str], &[(&str, &str)]) -> String) -> String {
        let RowKey { test, query_index, metric, arch } = &self.key;
        let index = query_index.to_string();
        let query = ["runs", &self.run_id, "tests", test, "queries", &index];
        let (run, test_path) = (&query[..2], &query[..4]);
        let (all, own) =
            ([("metrics", METRICS)], [("metric", metric.as_str()), ("arch", arch.as_str())]);
        let below = |path: &[&str], last: &str, more: &[&[(&str, &str)]]| {
            at(&[path, &[last]].concat(), &more.concat())
        };
        match self.part {
            Part::Run => at(run, &all),
            Part::RunConfidence => below(run, "confidence", &[&all]),
            Part::Test => at(test_path, &all),
            Part::TestConfidence => below(test_path, "confidence", &[&all]),
            Part::Query => at(&query, &all),
            Part::Trend => below(test_path, "trend", &[&own, &[("queryIndex", &index)]]),
            Part::History => at(&["history", test, &index], &own),
            Part::Coverage(set) => below(test_path, "coverage", &[&[("fileSet", set)]]),
            Part::Flame(kind, side) => {
                below(&query, "flamegraph", &[&own, &[("side", side), ("traceType", kind)]])
            }
            Part::FlameDiff(kind) => {
                below(&query, "flamegraph-diff", &[&own, &[("traceType", kind)]])
            }
        }
    }

    pub fn address(&self, dashboard: &PerfCi) -> String {
        self.locate(|path, query| dashboard.endpoint(path, query))
    }

    pub fn page(&self, dashboard: &PerfCi) -> String {
        self.locate(|path, _| dashboard.page(path, &[("metrics", &self.key.metric)]))
    }

    pub fn read(&self, reply: &Value) -> Known<Content> {
        let rows = |lists: &[&str], about: &RowKey| {
            dashboard::rows(reply, lists, about)
                .map(|(rows, unreadable)| Content::Rows(rows, unreadable))
        };
        let of_query = RowKey { metric: String::new(), arch: String::new(), ..self.key.clone() };
        match self.part {
            // A clean run may leave its empty lists out.
            Part::Run
                if reply["run"].is_object()
                    && ["slowdowns", "speedups", "unstableQueries"]
                        .iter()
                        .all(|list| reply[list].is_null()) =>
            {
                Ok(Content::Rows(Vec::new(), 0))
            }
            Part::Run | Part::RunConfidence => {
                rows(&["slowdowns", "speedups", "unstableQueries"], &RowKey::default())
            }
            Part::Test => rows(&[], &RowKey::default()),
            Part::TestConfidence => rows(&["changedMetrics", "unstableMetrics"], &of_query),
            Part::Query => rows(&["metrics"], &of_query),
            Part::Trend => dashboard::history(reply, "points").map(Content::History),
            Part::History => dashboard::history(reply, "centerTrend").map(Content::History),
            Part::Coverage(_) => dashboard::coverage(reply).map(Content::Coverage),
            Part::Flame(..) => dashboard::collapsed(reply).map(Content::Stacks),
            Part::FlameDiff(_) => dashboard::frames(reply).map(Content::Frames),
        }
    }
}
