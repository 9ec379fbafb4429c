//! Reports and tables that leave the workspace.

use std::path::Path;

use driftbook_model::{Finding, HeatMapOf, Result, Signal, TrendOf, Work};
use driftbook_notebook::{Excerpt, Investigation, heat_map_svg, test_trend_svg, trend_svg};
use serde::Deserialize;
use ts_rs::TS;

use crate::{
    Exported, OpenInvestigation, ProfilePair, ReportOptions, TriagedFinding, Workbench,
    cache_table, charges_table, findings_table, mirror_table, runs_table, table_of,
    workspace::files,
};

/// What the window can save to a file.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Export {
    /// `extension` is `md`, `html` or `driftbook`.
    Investigation {
        name: String,
        extension: String,
    },
    Result {
        result: String,
        name: String,
        as_parquet: bool,
    },
    Findings {
        findings: Vec<Finding>,
    },
    Flame {
        pair: ProfilePair,
        focus: usize,
    },
    Functions {
        pair: ProfilePair,
        with_callees: bool,
    },
    Trend {
        of: TrendOf,
    },
    HeatMap {
        of: HeatMapOf,
    },
    Runs,
    Charges,
    Cache,
    Mirror,
}

/// An export as the window asks for it.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct ExportRequest {
    #[serde(flatten)]
    pub what: Export,
    /// CSV starts with a byte-order mark.
    #[ts(optional)]
    pub for_excel: Option<bool>,
    /// An investigation with each cell as it last ran.
    #[ts(optional)]
    pub shown: Option<Investigation>,
    /// The pin from which a trend is drawn.
    #[ts(optional)]
    pub pin: Option<String>,
}

impl Export {
    pub fn file_name(&self) -> String {
        match self {
            Self::Investigation { name, extension } if extension == "driftbook" => {
                format!("{}.driftbook", files::slug(name, "-"))
            }
            Self::Investigation { name, extension } => {
                format!("{}-report.{}", files::slug(name, "-"), files::slug(extension, ""))
            }
            Self::Result { name, as_parquet, .. } => format!(
                "{}.{}",
                files::slug(name, "-"),
                if *as_parquet { "parquet" } else { "csv" }
            ),
            Self::Findings { .. } => "findings.csv".into(),
            Self::Flame { .. } => "flame-graph.svg".into(),
            Self::Functions { .. } => "functions.csv".into(),
            Self::Trend { .. } => "trend.svg".into(),
            Self::HeatMap { .. } => "heat-map.svg".into(),
            Self::Runs => "runs.csv".into(),
            Self::Charges => "ledger.csv".into(),
            Self::Cache => "cache.csv".into(),
            Self::Mirror => "mirror.csv".into(),
        }
    }
}

impl Workbench {
    pub fn export(&self, export: &Export, to: &Path, work: &Work) -> Result<Exported> {
        match export {
            Export::Investigation { name, extension } => {
                return self.export_open(&self.investigation(name, work)?, extension, to, work);
            }
            Export::Result { result, .. } => self.write_result(result, to, work)?,
            Export::Findings { findings } => {
                let known = self.annotations()?;
                let triaged: Vec<_> =
                    findings.iter().map(|one| TriagedFinding::new(one.clone(), &known)).collect();
                self.write_table(&findings_table(&triaged), to)?;
            }
            Export::Flame { pair, focus } => {
                files::replace(to, &self.flame_svg(pair, *focus, work)?)?
            }
            Export::Functions { pair, with_callees } => self.write_table(
                &table_of(
                    &self.changed_functions(pair, "", with_callees, work)?,
                    "name before after delta is_noise costs_text",
                ),
                to,
            )?,
            Export::Trend { of } if of.signal == Signal::Test => {
                files::replace(to, &test_trend_svg(&self.test_trend(of, &None, work)?))?
            }
            Export::Trend { of } => files::replace(to, &trend_svg(&self.trend(of, work)?))?,
            Export::HeatMap { of } => files::replace(to, &heat_map_svg(&self.heat_map(of, work)?))?,
            Export::Runs => self.write_table(&runs_table(&self.runs(work)?), to)?,
            Export::Charges => {
                self.write_table(&charges_table(&self.spending(work)?.charges), to)?
            }
            Export::Cache => self.write_table(&cache_table(&self.cached_results(work)?), to)?,
            Export::Mirror => self.write_table(&mirror_table(&self.mirrored(work)?), to)?,
        }
        Ok(Exported { files: vec![to.into()], failures: Vec::new() })
    }

    fn write_table(&self, table: &Excerpt, to: &Path) -> Result<()> {
        files::replace_with(to, |out| table.send(&mut *self.csv_writer(&table.columns, out)?))
    }

    /// A report marks an earlier answer as the window does. A bundle would pin it.
    fn export_open(
        &self,
        open: &OpenInvestigation,
        extension: &str,
        to: &Path,
        work: &Work,
    ) -> Result<Exported> {
        let workbench = if extension == "driftbook" { self.clone() } else { self.allowing_stale() };
        workbench.export_investigation(open, to, ReportOptions::default(), work)
    }

    /// Saves what the window shows, where that is not what the files and the store hold now.
    pub fn export_shown(
        &self,
        request: &ExportRequest,
        to: &Path,
        work: &Work,
    ) -> Result<Exported> {
        let ExportRequest { what, for_excel, shown, pin } = request;
        match (what, shown, pin) {
            (Export::Investigation { name, extension }, Some(shown), _) => {
                let open = self.investigation(name, work)?;
                let open = OpenInvestigation { investigation: shown.clone(), ..open };
                self.export_open(&open, extension, to, work)
            }
            (Export::Trend { .. }, _, Some(pin)) => {
                files::replace(to, &self.pinned_trend_svg(pin)?)?;
                Ok(Exported { files: vec![to.into()], failures: Vec::new() })
            }
            _ if *for_excel == Some(true) => self.for_excel().export(what, to, work),
            _ => self.export(what, to, work),
        }
    }
}
