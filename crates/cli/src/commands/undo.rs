use clap::Args;
use driftbook_workbench::{PastChange, Result, table_of};

use crate::{
    Context,
    output::{Format, words},
};

#[derive(Args)]
pub struct Undo {
    /// Its id in `driftbook imports`, or the start of that [default: your own newest that still counts]
    id: Option<String>,
}

impl Undo {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<()> {
        let undone = workbench.undo(&self.id, work)?;
        let effect = Some(undone.effect()).filter(|effect| !effect.is_empty());
        let effect = effect.map(|effect| format!(", which {effect}")).unwrap_or_default();
        out.outcome(&undone, format!("Undid \"{}\"{effect}.", undone.title))
    }
}

pub fn list(Context { workbench, work, out }: &Context) -> Result<()> {
    let changes = workbench.changes(work)?;
    let row = |change: &PastChange| {
        let undone = if change.is_undone { " (undone)" } else { "" };
        let pulled = if change.is_pulled { " (pulled)" } else { "" };
        [
            change.id.chars().take(8).collect(),
            change.at.to_minute(),
            change.title.clone() + pulled,
            change.effect() + undone,
        ]
    };
    let table = match out.format {
        Format::Table => words(["id", "time (UTC)", "what", "effect"], changes.iter().map(row)),
        _ => table_of(
            &changes,
            "id at title added replaced amended removed is_undone undoes is_pulled",
        ),
    };
    out.list(&changes, &table, "There is no import or removal to undo.")
}
