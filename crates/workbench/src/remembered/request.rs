//! One thing that `sync` repeats, as a table under `[sync]` in `driftbook.toml` has it.

use driftbook_formats::TableOptions;
use driftbook_model::{Error, Result, without_password};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{FetchOptions, RunDetails, workspace::files};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Remembered {
    Fetch {
        source: String,
        #[serde(default)]
        #[ts(type = "Record<string, unknown>")]
        options: Box<FetchOptions>,
    },
    Import {
        url: String,
        format: Option<String>,
        #[serde(default)]
        details: Box<RunDetails>,
        #[serde(default)]
        table: TableOptions,
    },
    /// A saved query whose answer is kept ready.
    Query {
        name: String,
        on: Option<String>,
        #[serde(default)]
        parameters: Vec<(String, String)>,
    },
    /// An investigation whose cells are kept ready.
    Investigation {
        name: String,
        #[serde(default)]
        parameters: Vec<(String, String)>,
    },
}

/// Only what is set, so that an option which a later release adds changes nothing.
pub(super) fn compact(value: &impl Serialize) -> Value {
    fn pruned(value: Value) -> Option<Value> {
        match value {
            Value::Null => None,
            Value::Array(items) if items.is_empty() => None,
            Value::Object(fields) => {
                let kept = fields.into_iter().filter_map(|(key, own)| Some((key, pruned(own)?)));
                Some(serde_json::Map::from_iter(kept)).filter(|own| !own.is_empty()).map(Into::into)
            }
            value => Some(value),
        }
    }
    serde_json::to_value(value).ok().and_then(pruned).unwrap_or_default()
}

/// Each as `branch=main`.
fn settings(key: &str, value: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    match value {
        Value::Object(fields) => fields.iter().flat_map(|(key, own)| settings(key, own)).collect(),
        Value::Array(items) if key == "parameters" => {
            items.iter().map(|pair| format!("{}={}", text(&pair[0]), text(&pair[1]))).collect()
        }
        Value::Array(items) => {
            vec![format!("{key}={}", Vec::from_iter(items.iter().map(text)).join(","))]
        }
        value => vec![format!("{key}={}", text(value))],
    }
}

fn has_secret(url: &str) -> bool {
    let query = url.split_once('?').map_or("", |(_, query)| query).to_lowercase();
    let is_secret = |pair: &str| {
        let name = pair.split('=').next().unwrap_or_default();
        ["password", "key", "token", "secret", "sig", "auth", "credential"]
            .iter()
            .any(|word| name.contains(word))
    };
    url.split(['/', '?']).nth(2).is_some_and(|host| host.contains('@'))
        || query.split('&').any(is_secret)
}

impl Remembered {
    fn kind_and_subject(&self) -> (&'static str, &str) {
        match self {
            Self::Fetch { source, .. } => ("fetch", source),
            Self::Import { url, .. } => ("import", url),
            Self::Query { name, .. } => ("query", name),
            Self::Investigation { name, .. } => ("investigation", name),
        }
    }

    /// All of it, as `fetch gh (since=-30d, branch=main)`.
    pub fn described(&self) -> String {
        let ((kind, subject), whole) = (self.kind_and_subject(), compact(self));
        let fields = whole.as_object().into_iter().flatten();
        let others =
            fields.filter(|(key, _)| !["kind", "source", "url", "name"].contains(&&***key));
        let options: Vec<_> = others.flat_map(|(key, value)| settings(key, value)).collect();
        let subject = without_password(subject);
        match options.is_empty() {
            true => format!("{kind} {subject}"),
            false => format!("{kind} {subject} ({})", options.join(", ")),
        }
    }

    /// For its table, unless another has that name.
    pub(super) fn usual_name(&self) -> String {
        let (kind, subject) = self.kind_and_subject();
        let subject = match self {
            Self::Import { .. } => {
                subject.split('?').next().and_then(|path| path.rsplit('/').next())
            }
            _ => Some(subject),
        };
        let name = files::slug(subject.unwrap_or_default(), "-");
        if name.is_empty() { kind.into() } else { name }
    }

    /// Refuses what must not be in git, and what would be wrong the next time.
    pub fn check(&self) -> Result<()> {
        let is_of_one_moment = match self {
            Self::Import { url, .. }
                if !url.starts_with("https://") && !url.starts_with("http://") =>
            {
                return Err(Error::input(format!(
                    "only a web address can be remembered, and {url} is not one"
                )));
            }
            Self::Import { url, .. } if has_secret(url) => {
                return Err(Error::input(
                    "the address seems to hold credentials, and driftbook.toml belongs in git",
                )
                .help("import it without remembering it"));
            }
            Self::Import { details, .. } => {
                details.commit.is_some() || details.commit_time.or(details.time).is_some()
            }
            Self::Fetch { options, .. } => options.commit.is_some(),
            Self::Query { .. } | Self::Investigation { .. } => false,
        };
        if is_of_one_moment {
            return Err(Error::input(
                "a commit or a time cannot be remembered, since later results would be stored under it too",
            ));
        }
        Ok(())
    }

    /// Whether it brings in data from which findings are made.
    pub(crate) fn feeds_findings(&self) -> bool {
        matches!(self, Self::Fetch { .. } | Self::Import { .. })
    }
}
