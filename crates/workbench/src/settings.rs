//! `driftbook.toml`.

use std::collections::BTreeMap;

use driftbook_analysis::{Rule, Rules, Thresholds};
use driftbook_model::{Error, Result, Work};
use driftbook_remote::Source;
use serde::Deserialize;
use toml_edit::{Item, Table, TableLike};

use crate::{Workbench, files, sources::check_name, spending::CostSettings};

pub const FILE: &str = "driftbook.toml";

pub const TEMPLATE: &str = "\
# A Driftbook workspace. This file belongs in git, and never holds a secret.

# [thresholds]
# min_effect = 2          # percent by which a benchmark must move to be a finding
# critical_effect = 20    # percent from which that is critical
# alpha = 0.05            # share of false discoveries that is tolerated
# function_delta = 5      # points by which a function's self share must move
# new_hotspot = 2         # self share, in percent, at which a new function is a finding
# critical_delta = 20
# critical_hotspot = 10
# by_share = false        # true where profiled runs are not comparable in size

# [rules.\"*Flaky*\"]        # for the names that fit a pattern; a later rule wins
# min_effect = 10
# better = \"higher\"
# mute = true
";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub thresholds: Thresholds,
    pub rules: Rules,
    /// These can only tighten the user's own.
    pub cost: CostSettings,
    pub sources: BTreeMap<String, Source>,
}

impl Workbench {
    pub(crate) fn settings(&self) -> Result<Settings> {
        let path = self.root().join(FILE);
        let settings: Settings = files::read_toml(&path)?;
        let sources = settings.sources.iter().try_for_each(|(name, source)| {
            check_name(name)
                .and(source.check())
                .map_err(|error| error.within(format!("[sources.{name}]")))
        });
        settings
            .thresholds
            .checked()
            .and(settings.rules.check())
            .and(settings.cost.check())
            .and(sources)
            .map_err(|error| error.within(path.display()))?;
        Ok(settings)
    }

    /// Changes one table of tables, and keeps the file's comments.
    pub(crate) fn edit_settings(
        &self,
        table: &str,
        change: impl FnOnce(&mut dyn TableLike),
    ) -> Result<()> {
        self.editing(|| {
            files::edit_toml::<Settings>(&self.root().join(FILE), |document| {
                let mut untitled = Table::new();
                untitled.set_implicit(true);
                document
                    .entry(table)
                    .or_insert(Item::Table(untitled))
                    .as_table_like_mut()
                    .map(change);
            })
        })
    }

    /// Each with its pattern, in the order of the file.
    pub fn rules(&self, _: &Work) -> Result<Vec<(String, Rule)>> {
        Ok(self.settings()?.rules.0.into_iter().collect())
    }

    /// It takes the place of the pattern's old rule. One that sets nothing removes that.
    pub fn set_rule(&self, pattern: &str, rule: &Rule, _: &Work) -> Result<()> {
        rule.check_over(&self.settings()?.thresholds)?;
        let entry = toml_edit::ser::to_document(rule).map_err(Error::other)?.as_table().clone();
        self.edit_settings("rules", |rules| {
            match (Rule { metric: None, ..rule.clone() }) == Rule::default() {
                true => drop(rules.remove(pattern)),
                false => drop(rules.insert(pattern, Item::Table(entry.into_iter().collect()))),
            }
        })
    }
}
