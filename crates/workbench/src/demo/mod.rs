//! Sample data. The story is simulated; its files, the import and the detectors are the real ones.

mod story;

use driftbook_model::{Change, Result, Tags, Work};
use driftbook_notebook::{Cell, Investigation};
use serde::Serialize;
use ts_rs::TS;

use crate::{
    CompareRequest, RunDetails, Selection, ThresholdOverrides, Workbench, files, import::read_runs,
    investigations::findings_cell,
};

const INVESTIGATION: &str = "checkout-slowdown";

#[derive(Clone, Debug, Serialize, TS)]
pub struct Demo {
    pub runs: usize,
    pub findings: usize,
    pub investigation: String,
}

impl Workbench {
    /// Asking again adds nothing, and leaves the investigation as the user has edited it.
    pub fn demo(&self, work: &Work) -> Result<Demo> {
        let mut runs = Vec::new();
        for commit in story::commits()? {
            let folder = self.data_folder().join("demo").join(&commit.sha[..7]);
            for (name, text) in &commit.files {
                files::create_unless_present(&folder.join(name), text)?;
            }
            let details = RunDetails {
                commit: Some(commit.sha),
                commit_time: Some(commit.time),
                time: Some(commit.time),
                branch: Some("main".into()),
                label: Some(commit.release.into()),
                tags: Tags::from([("data".into(), "simulated".into())]),
                ..RunDetails::default()
            };
            let leftovers = read_runs(&[folder], None, &details, work, |batch| {
                runs.extend(batch);
                Ok(())
            })?;
            leftovers.broken.into_iter().try_for_each(Err)?;
        }
        self.store().write(work, |session| session.add_runs(&runs))?;

        let [base, new] =
            story::RELEASES.map(|release| Selection::Named(format!("label:{release}")));
        let thresholds = ThresholdOverrides::default();
        let request =
            CompareRequest { base, new, save: true, with_noise: false, format: None, thresholds };
        let findings = self.compare(&request, work)?.report.findings;

        let regressions =
            findings.iter().map(|one| &one.finding).filter(|one| one.change == Change::Regression);
        let worst_group = regressions.clone().next().map(|worst| &worst.group);
        let together: Vec<_> =
            regressions.filter(|one| Some(&one.group) == worst_group).cloned().collect();
        let template = include_str!("checkout-slowdown.md");
        let mut investigation = Investigation::parse(template);
        for cell in
            investigation.cells.iter_mut().filter(|cell| matches!(cell, Cell::Findings { .. }))
        {
            *cell = findings_cell(&together);
        }
        files::create_unless_present(
            &self.investigation_path(INVESTIGATION)?,
            &investigation.to_text(template),
        )?;
        Ok(Demo { runs: runs.len(), findings: findings.len(), investigation: INVESTIGATION.into() })
    }
}
