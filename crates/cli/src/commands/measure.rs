use clap::Args;
use driftbook_workbench::{MeasureRequest, Result};

use super::compare::Judging;
use crate::{Context, Exit, recipe::RecipeOptions, thresholds::Thresholds};

#[derive(Args)]
pub struct Measure {
    /// A branch, tag or commit of the repository around the current folder, or . for the working tree with its edits
    base: String,
    /// Likewise
    new: String,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    recipe: RecipeOptions,
    #[command(flatten, next_help_heading = "Thresholds, in place of those in driftbook.toml")]
    thresholds: Thresholds,
}

impl Measure {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let request = MeasureRequest {
            base: self.base,
            new: self.new,
            recipe: self.recipe.choice(),
            max_time: self.recipe.max_time,
            thresholds: self.thresholds.into(),
        };
        let Context { workbench, work, out } = context;
        let report = workbench.measure(&request, work)?.report;
        let exit = self.judging.print(&report, context);
        if workbench.is_users_own() {
            let root = workbench.root().display();
            out.note(format!("That is in your own workspace, {root}."));
        }
        exit
    }
}
