//! How often master's own checks mark each query.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::OnceLock,
};

use driftbook_model::{Error, Result};

use super::{Gathering, Renewal};
use crate::perf_ci::{Known, MasterCounts, RowKey};

/// Counts by the query's name in `checks`, for an architecture and some such names.
pub type Count<'a> = &'a (dyn Fn(&str, &[String]) -> Result<BTreeMap<String, MasterCounts>> + Sync);

fn check_name(key: &RowKey) -> String {
    format!("{}::new", key.subject())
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
                queries.iter().map(|query| (format!("{start}{query}"), Renewal::Never)).collect(),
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
