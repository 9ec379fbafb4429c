use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
use ts_rs::TS;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    TS,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TriageState {
    #[default]
    Open,
    Acknowledged,
    Expected,
    FalseAlarm,
    Fixed,
}

impl TriageState {
    pub fn words(self) -> String {
        self.to_string().replace('_', " ")
    }

    /// Whether someone has decided that the finding needs no more work.
    pub fn is_closed(self) -> bool {
        !matches!(self, Self::Open | Self::Acknowledged)
    }
}

/// What a person decided about a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Triage {
    pub state: TriageState,
    pub note: Option<String>,
    /// To a ticket or a fix.
    pub link: Option<String>,
}
