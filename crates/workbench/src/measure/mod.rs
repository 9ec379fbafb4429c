//! Two revisions, built once each and run in turn until the difference between them is settled.

mod pairs;

use std::time::Duration;

use driftbook_model::{Digest, Result, Work};
use pairs::Pairs;
use serde::Deserialize;
use ts_rs::TS;

use crate::{
    Workbench,
    compare::{Comparison, FullComparison, Measured},
    execution::{Executor, Prepared, RecipeChoice},
    thresholds::ThresholdOverrides,
    workspace::recipe::TimeLimit,
};

const DEFAULT_MAX_TIME: TimeLimit = TimeLimit(Duration::from_secs(10 * 60));

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct MeasureRequest {
    /// A revision that git knows, or `.` for the working tree.
    pub base: String,
    pub new: String,
    pub recipe: RecipeChoice,
    /// For the warm-up and the pairs. Building and profiling come on top.
    pub max_time: Option<TimeLimit>,
    #[serde(skip)]
    pub thresholds: ThresholdOverrides,
}

impl Workbench {
    /// The comparison is saved. If it fails or is cancelled, nothing is.
    pub fn measure(&self, request: &MeasureRequest, work: &Work) -> Result<Comparison> {
        let (id, measured) = self.run_pairs(request, work)?;
        self.compare_measured(&id, measured, request.thresholds, work)
    }

    /// The same, with what made no finding.
    pub fn measure_in_full(&self, request: &MeasureRequest, work: &Work) -> Result<FullComparison> {
        let (id, measured) = self.run_pairs(request, work)?;
        let details = self.details(measured.sides.each_ref(), request.thresholds, true)?;
        let comparison = self.compare_measured(&id, measured, request.thresholds, work)?;
        Ok(self.with_details(comparison, details))
    }

    /// Also gives the id of the comparison.
    fn run_pairs(&self, request: &MeasureRequest, work: &Work) -> Result<(String, Measured)> {
        let (thresholds, rules) = request.thresholds.with_rules(self.workspace.settings()?)?;
        let executor = Executor::new(self.approved(&request.recipe, work)?)?;
        let executor = executor.within(request.max_time);
        let [base, new] = [executor.revision(&request.base)?, executor.revision(&request.new)?];
        let build = |revision| match executor.prepare(revision, work)? {
            Prepared::Built(built) => Ok(*built),
            Prepared::DoesNotBuild(error) => Err(error),
        };
        let mut pairs = Pairs::new(&executor, [build(&base)?, build(&new)?]);
        // First, so that a profiler that fails costs no long measurement.
        pairs.profile(work)?;
        let max_time = request.max_time.unwrap_or(DEFAULT_MAX_TIME);
        pairs.measure(max_time, (&thresholds, &rules), work)?;
        let measured = pairs.finish();

        // Measuring the same again takes the place of the earlier comparison.
        let commits = [base, new].map(|own| own.commit.map(|commit| commit.id).unwrap_or_default());
        let id = Digest::of("measurement").and_all(commits).and(&executor.recipe().command).id();
        Ok((id, measured))
    }
}
