//! Looking at two profiles side by side.

use std::sync::{Arc, Mutex, PoisonError};

use driftbook_analysis::{Difference, FlameFrame, FunctionRow, Neighbours, Side};
use driftbook_model::{Result, Row, RunId, SampleType, Work};
use driftbook_notebook::{DrawnFrame, flame_svg};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Workbench, selection::Selection};

const REPORTED_FUNCTIONS: usize = 10;

#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
pub struct ProfilePair {
    pub base: Selection,
    pub new: Selection,
    /// The default one, unless it is named.
    pub sample_type: Option<String>,
    /// Starts from the leaves.
    pub inverted: bool,
}

impl ProfilePair {
    /// A cell names each side as `compare` does, or by run ids with commas.
    pub(crate) fn of_cell(base: &str, new: &str) -> Self {
        let [base, new] = [base, new].map(|side| match side.contains(',') {
            true => Selection::Runs(side.split(',').map(|id| RunId(id.into())).collect()),
            false => Selection::Named(side.into()),
        });
        Self { base, new, sample_type: None, inverted: false }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Flame {
    pub title: String,
    /// The one that is drawn, as `sample_types` spells it.
    pub sample_type: String,
    pub sample_types: Vec<String>,
    pub frames: Vec<FlameFrame>,
    /// False where the profiler recorded only callers. The frames are then one row of self costs.
    pub has_stacks: bool,
}

type Tree = Arc<(String, Difference)>;

/// The last trees that were built, with the state of the store then, so that a zoom reads nothing.
#[derive(Clone, Default)]
pub(crate) struct Trees(Arc<Mutex<Vec<(ProfilePair, String, Tree)>>>);

fn tree_of(base: &Side, new: &Side, pair: &ProfilePair) -> Result<Tree> {
    let difference = Difference::new(base, new, pair.sample_type.as_deref(), pair.inverted)?;
    let caveat = if difference.has_stacks { "" } else { " (self cost; no call stacks)" };
    let title = format!("{}{caveat}: {} → {}", difference.sample_type.name, base.label, new.label);
    Ok(Arc::new((title, difference)))
}

fn svg((title, difference): &(String, Difference), focus: usize) -> String {
    let frames = difference.flame(focus);
    let drawn = frames.iter().map(|FlameFrame { depth, left, width, row, .. }| DrawnFrame {
        depth: *depth,
        left: *left,
        width: *width,
        name: &row.name,
        detail: format!("{}, {}", row.shares_text, row.costs_text),
        delta: (!row.is_noise).then_some(row.delta),
    });
    flame_svg(title, &drawn.collect::<Vec<_>>())
}

/// For sides that may be files, which only the command line names.
pub(crate) fn svg_of_sides(base: &Side, new: &Side) -> Result<String> {
    Ok(svg(&*tree_of(base, new, &ProfilePair::of_cell("", ""))?, 0))
}

impl Workbench {
    /// Of stored runs, or of the sides that the user has just compared. A cell in someone else's investigation must reach no file.
    fn tree(&self, pair: &ProfilePair, work: &Work) -> Result<Tree> {
        const KEPT: usize = 3;
        let (stamp, mut kept) =
            (self.index.stamp(), self.trees.0.lock().unwrap_or_else(PoisonError::into_inner));
        kept.retain(|(_, own, _)| *own == stamp);
        if let Some((.., tree)) = kept.iter().find(|(own, ..)| own == pair) {
            return Ok(tree.clone());
        }
        let tree = match self.shown.profiles(pair) {
            Some(shown) => tree_of(&shown.profiles[0], &shown.profiles[1], pair)?,
            None => tree_of(
                &self.stored_side(&pair.base, work)?,
                &self.stored_side(&pair.new, work)?,
                pair,
            )?,
        };
        kept.insert(0, (pair.clone(), stamp, tree.clone()));
        kept.truncate(KEPT);
        Ok(tree)
    }

    /// `focus` is the node of a frame that it gave before, or 0 for the whole.
    pub fn flame(&self, pair: &ProfilePair, focus: &usize, work: &Work) -> Result<Flame> {
        let (title, difference) = &*self.tree(pair, work)?;
        let SampleType { name, unit } = &difference.sample_type;
        Ok(Flame {
            title: title.clone(),
            sample_type: format!("{name}/{unit}"),
            sample_types: difference.sample_types.clone(),
            frames: difference.flame(*focus),
            has_stacks: difference.has_stacks,
        })
    }

    pub(crate) fn flame_svg(
        &self,
        pair: &ProfilePair,
        focus: usize,
        work: &Work,
    ) -> Result<String> {
        Ok(svg(&*self.tree(pair, work)?, focus))
    }

    pub fn changed_functions(
        &self,
        pair: &ProfilePair,
        search: &str,
        with_callees: &bool,
        work: &Work,
    ) -> Result<Vec<FunctionRow>> {
        self.ranked_functions(pair, search, with_callees, &false, work)
    }

    /// The most changed first: in absolute cost, or else in share.
    pub fn ranked_functions(
        &self,
        pair: &ProfilePair,
        search: &str,
        with_callees: &bool,
        by_cost: &bool,
        work: &Work,
    ) -> Result<Vec<FunctionRow>> {
        Ok(self.tree(pair, work)?.1.functions(search, *with_callees, *by_cost))
    }

    pub fn neighbours(
        &self,
        pair: &ProfilePair,
        function: &str,
        work: &Work,
    ) -> Result<Neighbours> {
        Ok(self
            .tree(&ProfilePair { inverted: false, ..pair.clone() }, work)?
            .1
            .neighbours(function))
    }

    /// A title, the flame graph as SVG, and the functions that changed most.
    pub(crate) fn shown_profiles(
        &self,
        pair: &ProfilePair,
        work: &Work,
    ) -> Result<(String, String, Vec<Row>)> {
        let tree = self.tree(pair, work)?;
        let row = |row: FunctionRow| {
            let change = row.delta_text + if row.is_noise { " (within noise)" } else { "" };
            [row.name, row.shares_text, change, row.costs_text].map(Some).into()
        };
        let rows = tree.1.functions("", false, false).into_iter().take(REPORTED_FUNCTIONS).map(row);
        Ok((tree.0.clone(), svg(&tree, 0), rows.collect()))
    }
}
