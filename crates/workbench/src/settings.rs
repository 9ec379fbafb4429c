//! `driftbook.toml`.

use driftbook_analysis::Thresholds;
use driftbook_model::Result;
use serde::Deserialize;

use crate::{Workbench, files};

pub const FILE: &str = "driftbook.toml";

pub const TEMPLATE: &str = "\
# A Driftbook workspace. This file belongs in git, and never holds a secret.

[thresholds]
# min_effect = 2          # percent by which a benchmark must move to be a finding
# critical_effect = 20    # percent from which that is critical
# alpha = 0.05            # share of false discoveries that is tolerated
# function_delta = 5      # points by which a function's self share must move
# new_hotspot = 2         # self share, in percent, at which a new function is a finding
# critical_delta = 20
# critical_hotspot = 10
";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub thresholds: Thresholds,
}

impl Workbench {
    pub(crate) fn settings(&self) -> Result<Settings> {
        let path = self.root().join(FILE);
        let settings: Settings = files::read_toml(&path)?;
        settings.thresholds.checked().map_err(|error| error.within(path.display()))?;
        Ok(settings)
    }
}
