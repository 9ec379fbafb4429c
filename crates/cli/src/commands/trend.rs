use std::path::{Path, PathBuf};

use clap::Args;
use driftbook_workbench::{
    Error, Export, HeatMapOf, Outcome, Report, Result, SeriesEntry, Signal, Tags, TestTrend, Trend,
    table_of,
    units::{count, number, quantity},
};

use crate::{
    Context,
    output::{Format, Output, words},
    values::key_and_value,
};

const LAST_POINTS: usize = 15;
const LISTED_SERIES: usize = 100;

#[derive(Args)]
pub struct ShowTrend {
    /// The name of a benchmark or test, or words from it. If several match, they are listed
    name: Option<String>,
    /// The benchmark's metric [default: time]
    #[arg(long)]
    metric: Option<String>,
    /// Only runs of this branch
    #[arg(long)]
    branch: Option<String>,
    /// Only runs of this job
    #[arg(long)]
    job: Option<String>,
    /// Only runs with this tag; may be repeated
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = key_and_value)]
    tags: Vec<(String, String)>,
    /// For a test: show one row for each value of this tag [default: job]
    #[arg(long, value_name = "KEY")]
    by: Option<String>,
    /// Also write the chart to this file
    #[arg(long, value_name = "FILE", requires = "name")]
    svg: Option<PathBuf>,
    /// Write a heat map of the whole suite to this SVG file. With NAME, include only the benchmarks that match it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["svg", "by"])]
    heat_map: Option<PathBuf>,
}

/// The entries that fit best: by the whole name, and then by the usual metric.
fn narrowed(mut entries: Vec<SeriesEntry>, name: &str) -> Vec<SeriesEntry> {
    let is_named = |entry: &SeriesEntry| entry.of.subject == name || entry.title == name;
    if entries.iter().any(is_named) {
        entries.retain(is_named);
    }
    let is_time = |entry: &SeriesEntry| entry.of.metric.as_deref() == Some("time");
    if entries.iter().all(|entry| entry.of.subject == entries[0].of.subject)
        && entries.iter().any(is_time)
    {
        entries.retain(is_time);
    }
    entries
}

impl ShowTrend {
    pub fn run(self, context: &Context) -> Result<()> {
        let Context { workbench, work, out } = context;
        let own = [("branch", self.branch), ("job", self.job)]
            .into_iter()
            .filter_map(|(key, value)| Some((key.into(), value?)));
        let place: Tags = self.tags.into_iter().chain(own).collect();
        if let Some(to) = &self.heat_map {
            let mut of = HeatMapOf::default();
            (of.place, of.metric, of.search) = (place, self.metric, self.name);
            return write_heat_map(of, to, context);
        }
        let shown = if out.format == Format::Table { LISTED_SERIES } else { usize::MAX };
        // A list that is narrowed here needs all of its entries first.
        let is_whole = self.name.is_none() && self.metric.is_none() && place.is_empty();
        let most = if is_whole { shown } else { usize::MAX };
        let page = workbench.first_series(self.name.as_deref().unwrap_or_default(), &most, work)?;
        let mut entries = page.entries;
        entries.retain(|SeriesEntry { of, .. }| {
            (self.metric.is_none() || of.metric == self.metric)
                && (of.signal == Signal::Test
                    || place.iter().all(|(key, value)| of.place.get(key) == Some(value)))
        });
        if let Some(name) = &self.name {
            entries = narrowed(entries, name);
            if entries.is_empty() || entries.len() > 1 && self.svg.is_some() {
                return Err(Error::input(format!("\"{name}\" fits {} series", entries.len()))
                    .help("`driftbook trend` lists them"));
            }
        }
        let ([only], Some(_)) = (&entries[..], &self.name) else {
            let table = words(
                ["signal", "subject", "metric", "where", "runs"],
                entries.iter().take(shown).map(|entry| {
                    let variant: Vec<_> =
                        entry.variant.iter().map(|(key, value)| format!("{key}={value}")).collect();
                    [
                        entry.of.signal.to_string(),
                        entry.of.subject.clone(),
                        entry.of.metric.clone().unwrap_or_default(),
                        variant.join(" "),
                        entry.runs.map(|runs| runs.to_string()).unwrap_or_default(),
                    ]
                }),
            );
            out.list(
                &entries,
                &table,
                "No series yet. Try: driftbook import FILE --commit HASH --branch main",
            )?;
            let more = entries.len().saturating_sub(shown) + page.unlisted;
            if more > 0 {
                out.note(format!(
                    "There are at least {} more. Give words of a name to narrow the list, or --format csv for all of it.",
                    number(more as f64)
                ));
            }
            return Ok(());
        };
        let mut of = only.of.clone();
        of.place.extend(place);
        if let Some(to) = &self.svg {
            workbench.export(&Export::Trend { of: of.clone() }, to, work)?;
        }
        match of.signal {
            Signal::Test => print_test(&workbench.test_trend(&of, &self.by, work)?, out),
            _ => print_benchmark(&workbench.trend(&of, work)?, out),
        }
    }
}

fn write_heat_map(of: HeatMapOf, to: &Path, context: &Context) -> Result<()> {
    let Context { workbench, work, out } = context;
    let map = workbench.heat_map(&of, work)?;
    if let ([], Some(name)) = (&map.rows[..], &of.search) {
        return Err(Error::input(format!("\"{name}\" fits no benchmark of this suite"))
            .help("`driftbook trend` lists them"));
    }
    workbench.export(&Export::HeatMap { of }, to, work)?;
    map.notes.iter().for_each(|note| out.note(note));
    let (rows, columns) = (count(map.rows.len(), "benchmark"), count(map.columns.len(), "column"));
    out.outcome(&map, format!("Wrote {}: {rows} in {columns}.", to.display()))
}

fn print_benchmark(trend: &Trend, out: &Output) -> Result<()> {
    match out.format {
        Format::Json => out.json(trend),
        Format::Csv => {
            out.table(&table_of(&trend.points, "time commit value level low high run_id url"))
        }
        Format::Md => {
            let mut report = Report::default();
            report.trend(trend);
            out.line(report.into_text())
        }
        Format::Table => {
            let shown = |value| quantity(value, &trend.unit);
            out.line(format!(
                "{} {}\n{}",
                trend.title,
                trend.of.metric.as_deref().unwrap_or_default(),
                trend.summary
            ))?;
            trend.marks.iter().try_for_each(|mark| {
                out.line(format!("  {} {}: {}", &mark.finding[..8], mark.change, mark.summary))
            })?;
            let last =
                trend.points.iter().skip(trend.points.len().saturating_sub(LAST_POINTS)).map(
                    |point| {
                        let commit = point.run.commit_headline().unwrap_or_default();
                        [
                            point.run.time.to_minute(),
                            commit,
                            shown(point.value),
                            format!("{} to {}", shown(point.low), shown(point.high)),
                            point.run.run_id.0[..8].into(),
                        ]
                    },
                );
            out.line("")?;
            out.table(&words(["time", "commit", "value", "normal", "run"], last))?;
            if trend.points.len() > LAST_POINTS {
                out.note(format!("These are the last {LAST_POINTS} runs; --format csv gives all."));
            }
            Ok(())
        }
    }
}

fn print_test(trend: &TestTrend, out: &Output) -> Result<()> {
    match out.format {
        Format::Json => out.json(trend),
        Format::Csv => {
            out.table(&table_of(&trend.days, "day runs failures flakes pass_rate duration_s"))
        }
        Format::Md => {
            let mut report = Report::default();
            report.test_trend(trend);
            out.line(report.into_text())
        }
        Format::Table => {
            out.line(format!("{}\n{}\n", trend.of.subject, trend.summary))?;
            let mark = |(outcome, _): &(Outcome, _)| match outcome {
                Outcome::Fail => 'F',
                Outcome::Flake => '~',
                _ => '·',
            };
            let rows = trend.rows.iter().map(|row| {
                [
                    row.name.clone(),
                    format!("{}% of {}", number(row.pass_rate), row.runs),
                    row.results.iter().map(mark).collect(),
                ]
            });
            out.table(&words([&trend.by, "passed", "oldest to newest: F failed, ~ flaked"], rows))?;
            trend.messages.iter().take(10).try_for_each(|group| {
                let examples: Vec<_> = group
                    .examples
                    .iter()
                    .map(|run| run.url.clone().unwrap_or(format!("run {}", run.run_id)))
                    .collect();
                out.line(format!(
                    "\n{}: {}\n  {}",
                    count(group.count, "time"),
                    group.message,
                    examples.join("\n  ")
                ))
            })
        }
    }
}
