//! What a table would be read as, before anything is stored.

use std::{collections::BTreeSet, fs, path::Path};

use driftbook_formats::{Format, TableHead, TableOptions, expand};
use driftbook_model::{Error, IoContext, Measurements, Result, Work, units::count};
use serde::Serialize;
use ts_rs::TS;

use crate::{Workbench, reading::Reader};

#[derive(Clone, Debug, Serialize, TS)]
pub struct TablePreview {
    pub head: TableHead,
    /// What an import would add, in words, unless there is a problem.
    pub outcome: Option<String>,
    pub problem: Option<Error>,
}

impl Workbench {
    pub fn preview_table(
        &self,
        path: &Path,
        options: &TableOptions,
        work: &Work,
    ) -> Result<TablePreview> {
        let reader = Reader {
            format: Some(Format::named("table")?),
            table: options.clone(),
            ..Reader::default()
        };
        let (runs, diagnostics) = reader.read_all(&[path.into()], work)?;
        let runs: Vec<_> = runs.into_iter().map(|read| read.run).collect();
        let bytes = fs::read(path).cannot("read", path)?;
        let head = expand(&bytes)
            .and_then(|bytes| TableHead::read_with(&bytes, reader.parse_options()))
            .map_err(|fault| fault.in_file(path.display()))?;
        let series = runs.iter().flat_map(|run| match &run.data {
            Measurements::Benchmarks(series) => series.as_slice(),
            _ => &[],
        });
        let benchmarks: BTreeSet<_> = series.map(|series| &series.measure.benchmark).collect();
        let days = || runs.iter().map(|run| run.info.started_at.day());
        let outcome = days().min().zip(days().max()).map(|(first, last)| {
            format!(
                "{} of {}, from {first} to {last}.",
                count(runs.len(), "run"),
                count(benchmarks.len(), "benchmark")
            )
        });
        Ok(TablePreview { head, outcome, problem: diagnostics.broken.into_iter().next() })
    }
}
