//! What only the user decides. It lies outside every workspace, so no clone can change it.

use std::path::PathBuf;

use driftbook_model::{Error, Result};
use driftbook_remote::Source;
use serde::Deserialize;
use toml_edit::{Array, DocumentMut, value};

use super::{files, settings::CostSettings};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserSettings {
    /// Each is a kind and an origin, so that a host trusted with one kind's secret gets no other's.
    approved: Vec<String>,
    pub cost: CostSettings,
}

pub fn path() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("driftbook").join("settings.toml"))
}

fn approval(source: &Source) -> Result<String> {
    Ok(format!("{} {}", source.kind, source.origin()?))
}

impl UserSettings {
    pub fn read() -> Result<Self> {
        let Some(path) = path() else { return Ok(Self::default()) };
        let settings: Self = files::read_toml(&path)?;
        settings.cost.check().map_err(|error| error.within(path.display()))?;
        Ok(settings)
    }

    pub fn edit(change: impl FnOnce(&mut DocumentMut)) -> Result<()> {
        let path = path()
            .ok_or_else(|| Error::other("there is no home folder to keep your settings in"))?;
        files::edit_toml::<Self>(&path, change)
    }

    pub fn approves(&self, source: &Source) -> Result<bool> {
        Ok(self.approved.contains(&approval(source)?))
    }

    pub fn approve(source: &Source) -> Result<()> {
        let settings = Self::read()?;
        if source.is_at_usual_host() || settings.approves(source)? {
            return Ok(());
        }
        let approved: Array = settings.approved.into_iter().chain([approval(source)?]).collect();
        Self::edit(|document| document["approved"] = value(approved))
    }
}
