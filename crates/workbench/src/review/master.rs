//! Master's check counts, by the saved query, once for each architecture.

use std::collections::BTreeMap;

use driftbook_clickhouse_review::perf_ci::{Known, MasterCounts};
use driftbook_model::{Engine, Error, Result, Work};
use driftbook_remote::{Source, SourceKind};

use super::ReviewRequest;
use crate::{Ask, Question, Workbench};

pub(super) fn public() -> Source {
    Source::usual(SourceKind::ClickHouse)
}

impl Workbench {
    /// The public server goes only with the public dashboard: another dashboard is of another master.
    pub(super) fn master_source(
        &self,
        request: &ReviewRequest,
        dashboard: &Source,
    ) -> Result<Known<(String, Source)>> {
        match (&request.master, self.sole_source(SourceKind::ClickHouse, "master")?) {
            (Some(name), _) => {
                Ok(Ok((name.clone(), self.source_of_kind(name, SourceKind::ClickHouse)?)))
            }
            (None, Some(only)) => Ok(Ok(only?)),
            (None, None) if dashboard.is_at_usual_host() => Ok(Ok(("play".into(), public()))),
            (None, None) => {
                Ok(Err(format!("the workspace has no {} source to count them", Engine::ClickHouse)))
            }
        }
    }

    pub(super) fn count_on(
        &self,
        (name, source): &(String, Source),
        arch: &str,
        queries: &[String],
        work: &Work,
    ) -> Result<BTreeMap<String, MasterCounts>> {
        let parameters = vec![
            ("arch".into(), arch.into()),
            ("queries".into(), serde_json::to_string(queries).map_err(Error::other)?),
        ];
        let ask = Ask {
            parameters,
            refresh: true,
            ..Ask::new(Question::Saved { name: "clickhouse/master-counts".into() })
        };
        let query = self.whole_query(&ask.question)?;
        let prepared = self.prepare_whole(query, &ask, Some((name.clone(), source.clone())))?;
        let answer = self.ask_source(name, source, &prepared, &ask, &|_| None, work)?;
        let counts = self.page(&answer.result, &(0..answer.rows), work)?.into_iter().map(|row| {
            let field = |name: &str| {
                row.get(answer.columns.iter().position(|column| column.name == name)?)?.clone()
            };
            let [runs, slower, faster, unstable] =
                ["runs", "slower", "faster", "unstable"].map(|name| field(name)?.parse().ok());
            Some((
                field("test_name")?,
                MasterCounts { runs: runs?, slower: slower?, faster: faster?, unstable: unstable? },
            ))
        });
        counts.collect::<Option<_>>().ok_or_else(|| {
            Error::input(
                "clickhouse/master-counts must give test_name, runs, slower, faster and unstable",
            )
        })
    }
}
