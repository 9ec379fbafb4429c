use clap::Args;
use driftbook_workbench::{MeasureRequest, Publication, Result};

use super::{ci::publish, compare::Judging};
use crate::{Context, Exit, recipe::RecipeOptions, thresholds::Thresholds};

#[derive(Args)]
pub struct Measure {
    /// The baseline: a branch, tag or commit of the current git repository, or . for the working tree with its uncommitted changes
    base: String,
    /// The revision to compare with the baseline: a branch, tag or commit, or . for the working tree
    new: String,
    #[command(flatten)]
    judging: Judging,
    /// In CI, write the job summary, and post or update a pull request comment, as `driftbook ci` does
    #[arg(long)]
    comment: bool,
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
        let measured = workbench.measure(&request, work).map(|measured| measured.report);
        if self.comment {
            let name =
                format!("measure {:?} {}", request.recipe.name, request.recipe.given.command);
            let markdown = measured
                .as_ref()
                .ok()
                .map(|own| workbench.comparison_markdown(own, self.judging.gate.fail_on));
            publish(
                markdown.as_deref(),
                &Publication { summary: None, comment: Some(name) },
                context,
            );
        }
        let report = measured?;
        let exit = self.judging.print(&report, context);
        if workbench.is_users_own() {
            let root = workbench.root().display();
            out.note(format!("It was saved in your personal workspace, {root}."));
        }
        exit
    }
}
