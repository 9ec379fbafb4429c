use clap::Subcommand;
use driftbook_workbench::{RecipeEntry, Result, table_of};
use serde_json::json;

use crate::{Context, output::Format};

#[derive(Subcommand)]
pub enum Recipes {
    /// Show each recipe in driftbook.toml, its digest, and whether you have approved it
    List,
    /// Allow a recipe to run. If the recipe changes, it needs approval again
    Approve {
        /// The recipe's name, as in [recipes.NAME] in driftbook.toml
        name: String,
    },
    /// Withdraw your approval of a recipe
    Revoke {
        /// The recipe's name, as in [recipes.NAME] in driftbook.toml
        name: String,
    },
}

fn in_full(entry: &RecipeEntry) -> String {
    let state = if entry.is_approved { "approved" } else { "not approved" };
    format!("{}: {state}, digest {}{}", entry.name, entry.digest, entry.recipe.listing())
}

impl Recipes {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<()> {
        let (name, is_approved) = match self {
            Self::Approve { name } => (name, true),
            Self::Revoke { name } => (name, false),
            Self::List => {
                let all = workbench.recipes(work)?;
                if out.format == Format::Table && !all.is_empty() {
                    return out.line(all.iter().map(in_full).collect::<Vec<_>>().join("\n"));
                }
                let row = |entry: &RecipeEntry| {
                    let mut row = json!(entry.recipe);
                    (row["name"], row["digest"]) = (json!(entry.name), json!(entry.digest));
                    row["is_approved"] = json!(entry.is_approved);
                    row
                };
                let rows: Vec<_> = all.iter().map(row).collect();
                let columns = "name is_approved digest build command output profile";
                return out.list(&all, &table_of(&rows, columns), "There are no recipes.");
            }
        };
        let mut entry = workbench.recipe(&name, work)?;
        let question = format!("{}\nLet it run on this machine?", in_full(&entry));
        if !is_approved {
            workbench.revoke_recipe(&entry.recipe, work)?;
            entry.is_approved = false;
        } else if !out.is_attended() || out.agrees(&question) {
            workbench.approve_recipe(&entry.recipe, work)?;
            entry.is_approved = true;
        }
        out.outcome(&entry, in_full(&entry))
    }
}
