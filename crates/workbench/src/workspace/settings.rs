//! `driftbook.toml`.

use std::collections::BTreeMap;

use driftbook_analysis::{Rules, Thresholds};
use driftbook_formats::{DateOrder, Decimal};
use driftbook_model::{Digest, Error, Result, SeriesSettings};
use driftbook_remote::{Policy, PriceUnit, Source};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use toml_edit::{Item, Table, TableLike};

use super::{Workspace, files, recipe::Recipe};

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

# [series]
# hosts = [\"bench-1\"]     # hosts, as result files name them, that have series of their own
# ignore_tags = [\"runner\"]  # tags that divide no series

# [owners]                # for the names that fit a pattern, before CODEOWNERS; a later line wins
# \"checkout*\" = \"@shop/payments\"

# [history]
# remote = \"origin#driftbook-history\"  # for `history push`, `pull` and `sync`; or a folder, or s3://BUCKET/PREFIX
";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub thresholds: Thresholds,
    pub rules: Rules,
    pub series: SeriesSettings,
    /// The owners of the tests, jobs and benchmarks whose names fit each pattern.
    pub owners: IndexMap<String, String>,
    /// By a table's name.
    pub tables: BTreeMap<String, TableSettings>,
    /// These can only tighten the user's own.
    pub cost: CostSettings,
    pub sources: BTreeMap<String, Source>,
    pub recipes: BTreeMap<String, Recipe>,
    pub history: HistorySettings,
    /// Each is read when it is wanted, so that a faulty one stops nothing else.
    pub sync: BTreeMap<String, serde_json::Value>,
}

/// `[tables.NAME]`, for a table whose numbers or dates could be read in two ways.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableSettings {
    pub decimal: Option<Decimal>,
    pub dates: Option<DateOrder>,
}

/// `[history]`
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HistorySettings {
    /// Where `history push` and `pull` go unless they are told.
    pub remote: Option<String>,
}

/// `[cost]`, in the user's settings or the workspace's.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CostSettings {
    pub price: Option<f64>,
    pub per: Option<PriceUnit>,
    pub approve_above: Option<f64>,
    pub narrow_above: Option<f64>,
    pub daily_budget: Option<f64>,
    pub monthly_budget: Option<f64>,
}

impl CostSettings {
    pub fn check(&self) -> Result<()> {
        let amounts = [
            self.price,
            self.approve_above,
            self.narrow_above,
            self.daily_budget,
            self.monthly_budget,
        ];
        match amounts.into_iter().flatten().find(|amount| !(amount.is_finite() && *amount >= 0.0)) {
            Some(amount) => {
                Err(Error::input(format!("[cost] has {amount}, which is not an amount of dollars")))
            }
            None if self.price == Some(0.0) => {
                Err(Error::input("[cost] has a price of 0, under which no limit would hold"))
            }
            None => Ok(()),
        }
    }

    pub fn over(self, base: Policy) -> Policy {
        Policy {
            price: self.price.unwrap_or(base.price),
            per: self.per.unwrap_or(base.per),
            approve_above: self.approve_above.unwrap_or(base.approve_above),
            narrow_above: self.narrow_above.unwrap_or(base.narrow_above),
            daily_budget: self.daily_budget.or(base.daily_budget),
            monthly_budget: self.monthly_budget.or(base.monthly_budget),
            ..base
        }
    }
}

pub fn check_name(name: &str) -> Result<()> {
    if name.is_empty()
        || name == "local"
        || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
    {
        return Err(Error::input(format!("\"{name}\" cannot name a source"))
            .help("use letters, digits, - and _, and not \"local\""));
    }
    Ok(())
}

impl Settings {
    /// Of all that findings depend on, the program's own version included.
    pub fn search_digest(&self) -> Result<Digest> {
        let settings =
            serde_json::to_vec(&(&self.thresholds, Vec::from_iter(&self.rules.0), &self.series));
        Ok(Digest::of("settings")
            .and(env!("CARGO_PKG_VERSION"))
            .and(settings.map_err(Error::other)?))
    }
}

impl Workspace {
    pub fn settings(&self) -> Result<Settings> {
        let path = self.root().join(FILE);
        let settings: Settings = files::read_toml(&path)?;
        let sources = settings.sources.iter().try_for_each(|(name, source)| {
            check_name(name)
                .and(source.check())
                .map_err(|error| error.within(format!("[sources.{name}]")))
        });
        let recipes = settings.recipes.iter().try_for_each(|(name, recipe)| {
            recipe.check().map_err(|error| error.within(format!("[recipes.{name:?}]")))
        });
        settings
            .thresholds
            .checked()
            .and(settings.rules.check())
            .and(settings.cost.check())
            .and(sources)
            .and(recipes)
            .map_err(|error| error.within(path.display()))?;
        Ok(settings)
    }

    /// Changes one table of tables, and keeps the file's comments.
    pub fn edit_settings(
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
}
