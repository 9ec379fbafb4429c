//! `driftbook.toml`.

use std::collections::BTreeMap;

use driftbook_analysis::Thresholds;
use driftbook_model::Result;
use driftbook_remote::Source;
use serde::Deserialize;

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
";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub thresholds: Thresholds,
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
            .and(settings.cost.check())
            .and(sources)
            .map_err(|error| error.within(path.display()))?;
        Ok(settings)
    }
}
