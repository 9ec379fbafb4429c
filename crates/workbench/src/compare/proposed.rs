//! A pull request's stored runs against the part of a branch's history that it is built on.

use std::collections::HashSet;

use driftbook_analysis::Side;
use driftbook_model::{ErrorKind, Result, RunInfo, Time, Work};

use super::{CompareRequest, ComparisonReport, history, sides::Sides};
use crate::{Workbench, selection::Selection};

impl Workbench {
    /// Only the runs in `past` count as history. None if there is none of the new side's signals. It is saved.
    pub(crate) fn compare_proposed(
        &self,
        request: &CompareRequest,
        label: String,
        past: &[RunInfo],
        work: &Work,
    ) -> Result<Option<ComparisonReport>> {
        let mut new = Side { label, ..self.stored_side(&request.new, work)? };
        let Some(tip) = past.iter().map(|run| run.order().0).max() else { return Ok(None) };
        let (Selection::Named(branch), Some(first)) = (&request.base, new.runs.first_mut()) else {
            return Ok(None);
        };
        // A run that stands on the branch has only what came before it for a history.
        let own = first.info.clone();
        first.info.branch = Some(branch.clone());
        first.info.position = Time::from_micros(tip.micros() + 1);
        let of_branch = history::of_branch(&self.index.read(work)?, request, &new);
        new.runs[0].info = own;
        let (mut base, mut history) = match of_branch {
            Err(error) if error.kind == ErrorKind::Input => return Ok(None),
            other => other?,
        };
        let past: HashSet<_> = past.iter().map(|run| &run.run_id).collect();
        base.runs.retain(|run| past.contains(&run.info.run_id));
        history.retain(|run| past.contains(run));
        if base.runs.is_empty() && history.is_empty() {
            return Ok(None);
        }
        let notes = Vec::from_iter(super::sides::drop_copies(&mut new));
        let sides = Sides { base, new, history: Some(history), provenances: Default::default() };
        let compared =
            self.compare_sides(sides, &request.options(), None, Some(&request.table), notes, work)?;
        Ok(Some(compared.report))
    }
}
