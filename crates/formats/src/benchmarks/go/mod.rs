//! The text that `go test -bench` prints.

mod lines;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use driftbook_model::{Benchmark, Machine, Measurements, Series, Signal, Tags, units::count};
use indexmap::IndexMap;
use lines::Line;

use crate::{Content, Fault, Format, Match, Parsed, ParsedRun, units::Metric};

pub const FORMAT: Format =
    Format { name: "go", title: "Go benchmark text", signal: Signal::Benchmark, recognise, parse };

/// The configuration that describes a machine. Results from different machines are different runs.
const MACHINE_KEYS: [&str; 3] = ["goos", "goarch", "cpu"];

fn recognise(content: &Content) -> Match {
    let is_result = |(_, line)| matches!(line, Line::Result { .. } | Line::Damaged(_));
    Match::when(content.mentions("Benchmark") && lines::read(content.lines()).any(is_result))
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    read(content.lines())?.ok_or_else(|| {
        Fault::new("it holds no Go benchmark result")
            .help("save the output of: go test -bench . -count 10")
    })
}

fn configuration(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_key = key.starts_with(char::is_lowercase)
        && !key.contains(|letter: char| letter.is_whitespace() || letter.is_uppercase());
    (is_key && (value.is_empty() || value.starts_with([' ', '\t']))).then(|| (key, value.trim()))
}

/// What a `Unit` line says about a unit.
#[derive(Clone, Copy, Default)]
struct Declared {
    higher_is_better: Option<bool>,
    exact: bool,
}

/// Samples by package, benchmark and printed unit.
type Samples<'a> = IndexMap<(&'a str, &'a str, &'a str), Vec<f64>>;
type Configuration<'a> = BTreeMap<&'a str, &'a str>;

#[derive(Default)]
struct Reader<'a> {
    configuration: Configuration<'a>,
    declared: HashMap<&'a str, Declared>,
    machines: Vec<(Tags, Samples<'a>)>,
    /// The configuration under which each machine first ran each benchmark.
    first_seen: HashMap<(usize, &'a str, &'a str), Configuration<'a>>,
    varied_keys: BTreeSet<&'a str>,
    interrupted: Vec<usize>,
    not_finite: Vec<usize>,
    /// The first line that tells of a failure.
    failed: Option<usize>,
}

/// From trimmed lines with their numbers. None where they hold no result.
pub fn read<'a>(text: impl Iterator<Item = (usize, &'a str)>) -> Result<Option<Parsed>, Fault> {
    let mut reader = Reader::default();
    for (number, line) in lines::read(text) {
        match line {
            Line::Result { name, values } => reader.record(number, name, &values),
            Line::Damaged(cause) => {
                return Err(Fault::on_line(number, cause).help(
                    "a result reads: BenchmarkName 1000 452.5 ns/op; mend or remove the line",
                ));
            }
            Line::Interrupted => reader.interrupted.push(number),
            Line::Failure => {
                reader.failed.get_or_insert(number);
            }
            Line::Other(line) => reader.note(line),
        }
    }
    Ok(reader.finish())
}

impl<'a> Reader<'a> {
    fn note(&mut self, line: &'a str) {
        let mut fields = line.split_whitespace();
        if let (Some("Unit"), Some(unit)) = (fields.next(), fields.next()) {
            let declared = self.declared.entry(unit).or_default();
            for field in fields {
                match field {
                    "better=higher" => declared.higher_is_better = Some(true),
                    "better=lower" => declared.higher_is_better = Some(false),
                    "assume=exact" => declared.exact = true,
                    _ => {}
                }
            }
        } else if let Some((key, value)) = configuration(line) {
            match value {
                "" => self.configuration.remove(key),
                _ => self.configuration.insert(key, value),
            };
        }
    }

    fn record(&mut self, line: usize, name: &'a str, values: &[(f64, &'a str)]) {
        let package = self.configuration.get("pkg").copied().unwrap_or_default();
        let machine = self.machine();
        let first = self.first_seen.entry((machine, package, name));
        let first = first.or_insert_with(|| self.configuration.clone());
        let differs =
            |key: &&str| self.configuration.get(key).is_some_and(|now| *now != first[key]);
        self.varied_keys.extend(first.keys().copied().filter(differs));

        for &(value, unit) in values {
            if value.is_finite() {
                self.machines[machine].1.entry((package, name, unit)).or_default().push(value);
            } else {
                self.not_finite.push(line);
            }
        }
    }

    /// The machine that the configuration describes. Go does not always print every key, so a key
    /// that one description lacks does not tell two machines apart.
    fn machine(&mut self) -> usize {
        let described =
            || MACHINE_KEYS.iter().filter_map(|key| self.configuration.get_key_value(key));
        let agrees = |tags: &Tags| {
            described().all(|(key, value)| tags.get(*key).is_none_or(|known| known == value))
        };
        let known = self.machines.iter().position(|(tags, _)| agrees(tags));
        let machine = known.unwrap_or(self.machines.len());
        if known.is_none() {
            self.machines.push(Default::default());
        }
        self.machines[machine].0.extend(described().map(|(k, v)| (k.to_string(), v.to_string())));
        machine
    }

    fn finish(self) -> Option<Parsed> {
        if self.machines.iter().all(|(_, samples)| samples.is_empty()) {
            return None;
        }
        let left_out = |lines: &[usize], what: &str, why: &str| {
            let first = lines.first()?;
            Some(format!("left out {} {why}, the first on line {first}", count(lines.len(), what)))
        };
        let pooled = self.varied_keys.iter().map(|key| {
            format!("samples taken under different values of \"{key}\" are pooled in one run")
        });
        let warnings = [
            left_out(&self.interrupted, "result", "that other output cut into"),
            left_out(&self.not_finite, "value", "of NaN or infinity"),
            self.failed
                .map(|line| format!("the run failed on line {line}, so results may be missing")),
        ];
        let warnings = warnings.into_iter().flatten().chain(pooled).collect();

        let runs = self.machines.into_iter().map(|(tags, samples)| {
            let procs = samples.keys().map(|(_, name, _)| name.rsplit_once('-')?.1.parse().ok());
            let machine = Machine {
                cpu: tags.get("cpu").cloned(),
                cores: cores(procs),
                system: tags.get("goos").and_then(|name| Machine::system_named(name)),
                host: None,
            };
            let series = samples.into_iter().map(|((package, name, unit), values)| {
                let benchmark = Benchmark { scope: package.into(), name: name.into() };
                let declared = self.declared.get(unit).copied().unwrap_or_default();
                in_base_units(benchmark, unit, declared, values)
            });
            ParsedRun { tags, machine, ..ParsedRun::of(Measurements::Benchmarks(series.collect())) }
        });
        Some(Parsed { runs: runs.collect(), warnings })
    }
}

/// From each benchmark's GOMAXPROCS, which is the number of cores unless `-cpu` varies it.
pub(super) fn cores(mut procs: impl Iterator<Item = Option<u32>>) -> Option<u32> {
    let first = procs.next()??;
    (first > 0 && procs.all(|other| other == Some(first))).then_some(first)
}

fn in_base_units(
    benchmark: Benchmark,
    printed: &str,
    declared: Declared,
    values: Vec<f64>,
) -> Series {
    let metric = Metric::of_go_unit(printed);
    let convert = |value| metric.in_base_unit(value).clamp(f64::MIN, f64::MAX);
    Series {
        measure: metric.of(&benchmark).into(),
        is_summary: false,
        higher_is_better: declared.higher_is_better.or(metric.higher_is_better),
        exact: declared.exact,
        values: values.into_iter().map(convert).collect(),
    }
}
