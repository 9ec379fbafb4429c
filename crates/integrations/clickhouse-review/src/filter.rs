//! Which rows of a pull request a review covers.

use serde::Deserialize;
use ts_rs::TS;

use crate::perf_ci::RowKey;

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct RowFilter {
    pub arch: Option<String>,
    pub metric: Option<String>,
    pub test: Option<String>,
    /// Only the rows that this run marks as changed. The others still count as evidence.
    pub run: Option<String>,
}

impl RowFilter {
    pub fn admits(&self, key: &RowKey) -> bool {
        [(&self.arch, &key.arch), (&self.metric, &key.metric), (&self.test, &key.test)]
            .iter()
            .all(|(wanted, own)| wanted.as_ref().is_none_or(|wanted| wanted == *own))
    }

    /// As `arch=arm`.
    pub fn words(&self) -> Vec<String> {
        words([
            ("arch", &self.arch),
            ("metric", &self.metric),
            ("test", &self.test),
            ("run", &self.run),
        ])
    }
}

/// As the fence of a cell has them.
pub fn words<const N: usize>(options: [(&str, &Option<String>); N]) -> Vec<String> {
    let escaped =
        |value: &String| value.replace('%', "%25").replace(' ', "%20").replace('`', "%60");
    options
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name}={}", escaped(value.as_ref()?))))
        .collect()
}
