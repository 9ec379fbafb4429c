//! Thresholds, directions and muting for the names that fit a pattern.

use driftbook_analysis::Rule;
use driftbook_model::{Error, Result, Work};
use toml_edit::Item;

use crate::Workbench;

impl Workbench {
    /// Each with its pattern, in the order of the file.
    pub fn rules(&self, _: &Work) -> Result<Vec<(String, Rule)>> {
        Ok(self.workspace.settings()?.rules.0.into_iter().collect())
    }

    /// Joins a benchmark to its past under the name `old`. Without a `new` name, it parts them again.
    pub fn set_renamed(&self, old: &str, new: Option<&str>, _: &Work) -> Result<()> {
        self.workspace.edit_settings("series", |series| {
            if let Some(renamed) =
                series.entry("renamed").or_insert(toml_edit::table()).as_table_like_mut()
            {
                match new {
                    Some(new) => drop(renamed.insert(old, toml_edit::value(new))),
                    None => drop(renamed.remove(old)),
                }
            }
        })
    }

    /// It takes the place of the pattern's old rule. One that sets nothing removes that.
    pub fn set_rule(&self, pattern: &str, rule: &Rule, _: &Work) -> Result<()> {
        rule.check_over(&self.workspace.settings()?.thresholds)?;
        let entry = toml_edit::ser::to_document(rule).map_err(Error::other)?.as_table().clone();
        self.workspace.edit_settings("rules", |rules| {
            match (Rule { metric: None, ..rule.clone() }) == Rule::default() {
                true => drop(rules.remove(pattern)),
                false => drop(rules.insert(pattern, Item::Table(entry.into_iter().collect()))),
            }
        })
    }
}
