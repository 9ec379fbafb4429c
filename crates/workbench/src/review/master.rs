//! Master's check counts, by the saved query, once for each architecture.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::OnceLock,
};

use driftbook_model::{
    Engine, Error, Result, Work,
    perf_ci::{Known, MasterCounts, RowKey},
};
use driftbook_remote::{Source, SourceKind};

use super::{ReviewRequest, gathering::Gathering};
use crate::{Ask, Question, Workbench};

/// Counts by the query's name in `checks`, for an architecture and some such names.
pub type Count<'a> = &'a (dyn Fn(&str, &[String]) -> Result<BTreeMap<String, MasterCounts>> + Sync);

fn check_name(key: &RowKey) -> String {
    format!("{}::new", key.subject())
}

impl Workbench {
    /// The public server goes only with the public dashboard: another dashboard is of another master.
    pub(super) fn master_source(
        &self,
        request: &ReviewRequest,
        dashboard: &Source,
    ) -> Result<Known<(String, Source)>> {
        match (&request.master, self.sole_source(SourceKind::ClickHouse, "--master")?) {
            (Some(name), _) => {
                Ok(Ok((name.clone(), self.source_of_kind(name, SourceKind::ClickHouse)?)))
            }
            (None, Some(only)) => Ok(Ok(only?)),
            (None, None) if dashboard.is_at_usual_host() => {
                Ok(Ok(("play".into(), Source::usual(SourceKind::ClickHouse))))
            }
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

impl Gathering<'_> {
    /// They are kept like any reply, so that the review is the same offline on a later day.
    pub fn master_counts(
        &mut self,
        pr: u64,
        keys: &BTreeSet<RowKey>,
        counter: &Known<(String, Count)>,
    ) -> Result<BTreeMap<RowKey, Known<MasterCounts>>> {
        let mut counts = BTreeMap::new();
        for arch in keys.iter().map(|key| &key.arch).collect::<BTreeSet<_>>() {
            let own = || keys.iter().filter(move |key| key.arch == *arch);
            let queries = Vec::from_iter(own().map(check_name).collect::<BTreeSet<_>>());
            let (server, count) = match counter {
                Ok(counter) => counter,
                Err(why) => {
                    counts.extend(own().map(|key| (key.clone(), Err(why.clone()))));
                    continue;
                }
            };
            // One request answers for them all, and each is kept alone, so that any filter finds its own offline.
            let (start, asked) =
                (format!("master counts on {server} for PR {pr}, {arch}: "), OnceLock::new());
            let get = |address: &str| {
                let all =
                    asked.get_or_init(|| count(arch, &queries)).as_ref().map_err(Error::clone)?;
                serde_json::to_string(
                    &all.get(&address[start.len()..]).copied().unwrap_or_default(),
                )
                .map(Some)
                .map_err(Error::other)
            };
            self.replies.fetch(
                "Counting on master",
                queries.iter().map(|query| format!("{start}{query}")).collect(),
                false,
                &get,
                self.work,
            )?;
            for key in own() {
                let reply = self.replies.json(&format!("{start}{}", check_name(key)));
                counts.insert(
                    key.clone(),
                    reply.and_then(|reply| {
                        serde_json::from_value(reply).map_err(|cause| cause.to_string())
                    }),
                );
            }
        }
        Ok(counts)
    }
}
