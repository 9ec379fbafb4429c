use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::units::count;

/// What a run's file or its CI job says of the machine that it ran on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Machine {
    /// The processor's model.
    pub cpu: Option<String>,
    /// Logical cores.
    pub cores: Option<u32>,
    /// The operating system, as `linux`, `darwin` or `windows`.
    pub system: Option<String>,
    /// Most CI runners get a new name each time.
    pub host: Option<String>,
}

impl Machine {
    /// Takes from `other` whatever this one lacks.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            cpu: self.cpu.or(other.cpu),
            cores: self.cores.or(other.cores),
            system: self.system.or(other.system),
            host: self.host.or(other.host),
        }
    }

    /// One spelling for `Linux` and `linux`, and for `macOS`, `osx` and `Darwin`.
    pub fn system_named(name: &str) -> Option<String> {
        let name = name.trim().to_lowercase();
        match name.as_str() {
            "" => None,
            "macos" | "mac os x" | "osx" => Some("darwin".into()),
            _ if name == "win32" || name.starts_with("windows") => Some("windows".into()),
            _ => Some(name),
        }
    }
}

impl fmt::Display for Machine {
    /// As `AMD EPYC 7763, 4 cores, linux`. It is empty where nothing is known.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cores = self.cores.map(|cores| count(cores as usize, "core"));
        let parts = [&self.cpu, &cores, &self.system].into_iter().flatten().map(String::as_str);
        f.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}
