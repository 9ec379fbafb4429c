use driftbook_model::{Signal, Tags, TrendOf};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::markdown;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cell {
    Prose {
        text: String,
    },
    Sql {
        name: Option<String>,
        sql: String,
        /// The fence's other words, which are kept as they are.
        options: Vec<String>,
    },
    /// The findings that it names, or every open one when it names none.
    Findings {
        findings: Vec<FindingRef>,
        options: Vec<String>,
    },
    /// The difference of two stored sides' profiles.
    Profile {
        base: String,
        new: String,
        options: Vec<String>,
    },
    /// One benchmark or test over time.
    Trend {
        of: TrendOf,
        options: Vec<String>,
    },
    /// A pull request's review, as it was last made.
    Review {
        pr: u64,
        options: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FindingRef {
    pub id: String,
    /// What the finding said, for whoever reads the file without the store.
    pub note: String,
}

impl Cell {
    pub(super) fn prose(text: &str) -> Self {
        Self::Prose { text: text.trim_end().replace("\r\n", "\n") }
    }

    pub(super) fn fenced(info: &str, content: &str) -> Option<Self> {
        let mut words = info.split_whitespace().map(str::to_owned);
        let (language, mut options) = (words.next()?.to_lowercase(), words.collect::<Vec<_>>());
        let content = content.replace("\r\n", "\n");
        match language.as_str() {
            "sql" => {
                let named = options.iter().position(|word| word.starts_with("name="));
                let name = named.map(|at| options.remove(at)["name=".len()..].to_owned());
                let sql = content.strip_suffix('\n').unwrap_or(&content).into();
                Some(Self::Sql {
                    name: name.map(|name| name.trim_matches('"').into()),
                    sql,
                    options,
                })
            }
            "findings" => {
                let findings = content.lines().filter_map(|line| {
                    let (id, note) = line.split_once('#').unwrap_or((line, ""));
                    let (id, note) = (id.trim().to_owned(), note.trim().to_owned());
                    (!id.is_empty()).then_some(FindingRef { id, note })
                });
                Some(Self::Findings { findings: findings.collect(), options })
            }
            "profile" => {
                let mut lines = content.lines().filter(|line| !line.trim().is_empty());
                let [base, new] = ["base:", "new:"]
                    .map(|key| Some(lines.next()?.strip_prefix(key)?.trim().to_owned()));
                lines.next().is_none().then_some(Self::Profile { base: base?, new: new?, options })
            }
            "trend" => {
                let mut entries =
                    content.lines().filter(|line| !line.trim().is_empty()).map(|line| {
                        line.split_once(':').map(|(key, value)| (key.trim(), value.trim()))
                    });
                let (signal, subject) = entries.next()??;
                let signal = signal
                    .parse()
                    .ok()
                    .filter(|signal| [Signal::Benchmark, Signal::Test].contains(signal))?;
                let mut of =
                    TrendOf { signal, subject: subject.into(), metric: None, place: Tags::new() };
                for entry in entries {
                    match entry? {
                        ("metric", metric) => of.metric = Some(metric.into()),
                        ("where", tag) => of.place.extend([tag
                            .split_once('=')
                            .map(|(key, value)| (key.into(), value.into()))?]),
                        _ => return None,
                    }
                }
                Some(Self::Trend { of, options })
            }
            // With content, it is something that is not understood, and stays as it is.
            "review" if content.trim().is_empty() => {
                let at = options.iter().position(|word| word.starts_with("pr="))?;
                Some(Self::Review { pr: options.remove(at)["pr=".len()..].parse().ok()?, options })
            }
            _ => None,
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        matches!(self, Self::Prose { text } if text.trim().is_empty())
    }

    pub(super) fn to_markdown(&self) -> String {
        let info = |first: &[String], options: &[String]| {
            let words = first.iter().chain(options);
            let words =
                words.map(|word| word.replace(|c: char| c.is_whitespace() || c == '`', "_"));
            words.collect::<Vec<_>>().join(" ")
        };
        match self {
            Self::Prose { text } => format!("{}\n", text.trim_end()),
            Self::Sql { name, sql, options } => {
                let name = name.iter().filter(|name| !name.is_empty());
                let first =
                    ["sql".into()].into_iter().chain(name.map(|name| format!("name={name}")));
                markdown::fenced(&info(&first.collect::<Vec<_>>(), options), sql)
            }
            Self::Profile { base, new, options } => {
                let [base, new] = [base, new].map(|side| side.replace(['\n', '\r'], " "));
                markdown::fenced(
                    &info(&["profile".into()], options),
                    &format!("base: {base}\nnew: {new}"),
                )
            }
            Self::Trend { of, options } => {
                let lines = [format!("{}: {}", of.signal, of.subject)]
                    .into_iter()
                    .chain(of.metric.iter().map(|metric| format!("metric: {metric}")));
                let lines = lines
                    .chain(of.place.iter().map(|(key, value)| format!("where: {key}={value}")))
                    .map(|line| line.replace(['\n', '\r'], " "));
                markdown::fenced(
                    &info(&["trend".into()], options),
                    &lines.collect::<Vec<_>>().join("\n"),
                )
            }
            Self::Review { pr, options } => {
                markdown::fenced(&info(&["review".into(), format!("pr={pr}")], options), "")
            }
            Self::Findings { findings, options } => {
                let lines = findings.iter().map(|FindingRef { id, note }| {
                    let line = if note.is_empty() { id.clone() } else { format!("{id}  # {note}") };
                    line.replace(['\n', '\r'], " ")
                });
                markdown::fenced(
                    &info(&["findings".into()], options),
                    &lines.collect::<Vec<_>>().join("\n"),
                )
            }
        }
    }
}
