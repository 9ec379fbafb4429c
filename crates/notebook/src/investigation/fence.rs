//! A cell as a fenced block, and back. A block that is not understood is prose, and so stays as it is.

use driftbook_model::{Signal, Tags, TrendOf};

use super::{Cell, FindingRef, cell::HEAT_MAP, options};
use crate::{ChartSpec, declaration::quoted_unless, markdown};

/// On a fence, it makes the block an example, and no cell.
pub(super) const QUOTED: &str = "run=no";

/// Takes the word `key=…` out of `options`.
fn take(options: &mut Vec<String>, key: &str) -> Option<String> {
    let at =
        options.iter().position(|word| word.split_once('=').is_some_and(|(own, _)| own == key))?;
    Some(options.remove(at)[key.len() + 1..].trim_matches('"').into())
}

/// Lines of `key: value` or `key = value`. A value in quotes is JSON.
fn entries<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Vec<(String, String)>> {
    let entry = |line: &str| {
        let (key, value) = line.split_once([':', '='])?;
        Some((
            key.trim().into(),
            serde_json::from_str(value).unwrap_or_else(|_| value.trim().into()),
        ))
    };
    lines.filter(|line| !line.trim().is_empty()).map(entry).collect()
}

fn entry(key: &str, value: &str) -> String {
    let is_plain =
        value.trim() == value && !value.starts_with('"') && !value.contains(['\n', '\r']);
    format!("{key}: {}", quoted_unless(is_plain, value)).trim_end().into()
}

fn chart(entries: Vec<(String, String)>) -> Option<ChartSpec> {
    entries.into_iter().try_fold(ChartSpec::default(), |mut spec, (key, value)| {
        match key.as_str() {
            "of" => spec.of = value,
            "mark" => spec.mark = Some(value.parse().ok()?),
            "x" => spec.x = Some(value),
            "y" => spec.y = Some(value),
            "by" => spec.by = Some(value),
            "title" => spec.title = Some(value),
            "x_label" => spec.x_label = Some(value),
            "y_label" => spec.y_label = Some(value),
            "x_format" => spec.x_format = Some(value),
            "y_format" => spec.y_format = Some(value),
            "horizontal" => spec.horizontal = Some(value.parse().ok()?),
            "stacked" => spec.stacked = Some(value.parse().ok()?),
            _ => return None,
        }
        Some(spec)
    })
}

fn trend(entries: Vec<(String, String)>) -> Option<TrendOf> {
    let mut entries = entries.into_iter();
    let (signal, subject) = entries.next()?;
    let signal =
        signal.parse().ok().filter(|signal| [Signal::Benchmark, Signal::Test].contains(signal))?;
    entries.try_fold(
        TrendOf { signal, subject, metric: None, place: Tags::new() },
        |mut of, (key, value)| {
            match key.as_str() {
                "metric" => of.metric = Some(value),
                "where" => of.place.extend([value
                    .split_once('=')
                    .map(|(key, value)| (key.into(), value.into()))?]),
                _ => return None,
            }
            Some(of)
        },
    )
}

/// As a trend's lines, except that it need name no benchmark.
fn heat_map(mut entries: Vec<(String, String)>) -> Option<TrendOf> {
    let named = entries.iter().position(|(key, _)| key == "benchmark");
    let first = named.map_or(("benchmark".into(), String::new()), |at| entries.remove(at));
    entries.insert(0, first);
    trend(entries)
}

impl Cell {
    pub(super) fn prose(text: &str) -> Self {
        Self::Prose { text: text.trim_end().replace("\r\n", "\n") }
    }

    pub(super) fn fenced(info: &str, content: &str) -> Option<Self> {
        let mut words = options::read(info).into_iter();
        let (language, mut options) = (words.next()?.to_lowercase(), words.collect::<Vec<_>>());
        let is_no_name = |name: &str| name.contains(|own: char| own.is_whitespace() || own == '"');
        if options
            .iter()
            .any(|word| word == QUOTED || word.strip_prefix("name=").is_some_and(is_no_name))
        {
            return None;
        }
        let content = content.replace("\r\n", "\n");
        let mut lines = content.lines();
        Some(match language.as_str() {
            "sql" => Self::Sql {
                name: take(&mut options, "name"),
                sql: content.strip_suffix('\n').unwrap_or(&content).into(),
                options,
            },
            "query" => {
                let first = lines.next().unwrap_or_default();
                let query = first.strip_prefix("query:").unwrap_or(first).trim().into();
                Self::Query {
                    name: take(&mut options, "name"),
                    query,
                    parameters: entries(lines)?,
                    options,
                }
            }
            "chart" => Self::Chart { spec: chart(entries(lines)?)?, options },
            "trend" => Self::Trend { of: trend(entries(lines)?)?, options },
            HEAT_MAP => Self::Trend { of: heat_map(entries(lines)?)?, options }
                .with_option("view", Some(HEAT_MAP)),
            "findings" => {
                let references = lines
                    .map(|line| line.split_once('#').unwrap_or((line, "")))
                    .filter(|(id, _)| !id.trim().is_empty());
                Self::Findings {
                    findings: references
                        .map(|(id, note)| FindingRef {
                            id: id.trim().into(),
                            note: note.trim().into(),
                        })
                        .collect(),
                    options,
                }
            }
            "profile" => match <[_; 2]>::try_from(entries(lines)?).ok()? {
                [(first, base), (second, new)] if first == "base" && second == "new" => {
                    Self::Profile { base, new, options }
                }
                _ => return None,
            },
            "review" if content.trim().is_empty() => {
                Self::Review { pr: take(&mut options, "pr")?, options }
            }
            _ => return None,
        })
    }

    pub(super) fn is_blank(&self) -> bool {
        matches!(self, Self::Prose { text } if text.trim().is_empty())
    }

    pub(super) fn to_markdown(&self) -> String {
        let one_line = |text: &str| text.replace(['\n', '\r'], " ");
        let lines: Vec<String> = match self {
            Self::Prose { text } => return format!("{}\n", text.trim_end()),
            Self::Sql { sql, .. } => vec![sql.clone()],
            Self::Query { query, parameters, .. } => [one_line(query)]
                .into_iter()
                .chain(parameters.iter().map(|(name, value)| entry(name, value)))
                .collect(),
            Self::Chart { spec, .. } => {
                let given = [
                    ("of", &Some(spec.of.clone())),
                    ("mark", &spec.mark.map(|mark| mark.to_string())),
                    ("x", &spec.x),
                    ("y", &spec.y),
                    ("by", &spec.by),
                    ("horizontal", &spec.horizontal.map(|flag| flag.to_string())),
                    ("stacked", &spec.stacked.map(|flag| flag.to_string())),
                    ("title", &spec.title),
                    ("x_label", &spec.x_label),
                    ("y_label", &spec.y_label),
                    ("x_format", &spec.x_format),
                    ("y_format", &spec.y_format),
                ];
                given
                    .into_iter()
                    .filter_map(|(key, value)| Some(entry(key, value.as_ref()?)))
                    .collect()
            }
            Self::Profile { base, new, .. } => vec![entry("base", base), entry("new", new)],
            Self::Trend { of, .. } => {
                let place =
                    of.place.iter().map(|(key, value)| entry("where", &format!("{key}={value}")));
                let has_subject = !(self.is_heat_map() && of.subject.is_empty());
                has_subject
                    .then(|| entry(of.signal.into(), &of.subject))
                    .into_iter()
                    .chain(of.metric.iter().map(|metric| entry("metric", metric)))
                    .chain(place)
                    .collect()
            }
            Self::Review { .. } => Vec::new(),
            Self::Findings { findings, .. } => findings
                .iter()
                .map(|FindingRef { id, note }| {
                    one_line(&if note.is_empty() { id.clone() } else { format!("{id}  # {note}") })
                })
                .collect(),
        };
        let own = match self {
            Self::Review { pr, .. } => Some(format!("pr={pr}")),
            _ => self.name().map(|name| {
                format!(
                    "name={}",
                    name.replace(|own: char| own.is_whitespace() || "\"`".contains(own), "_")
                )
            }),
        };
        let options = self.options().iter().map(String::as_str);
        let words = [if self.is_heat_map() { HEAT_MAP } else { self.kind() }]
            .into_iter()
            .chain(own.as_deref())
            .chain(options.filter(|word| !(self.is_heat_map() && word.starts_with("view="))));
        let words: Vec<_> = words.map(options::written).collect();
        markdown::fenced(&words.join(" "), &lines.join("\n"))
    }
}
