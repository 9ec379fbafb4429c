//! What only the user decides. It lies outside every workspace, so no clone can change it.

use std::path::{Path, PathBuf};

use driftbook_model::{Error, Result};
use driftbook_remote::Source;
use serde::Deserialize;
use toml_edit::{Array, DocumentMut, value};

use super::{files, recipe::Recipe, settings::CostSettings};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserSettings {
    /// Each is a kind and an origin, so that a host trusted with one kind's secret gets no other's.
    /// A recipe is here as its digest and its workspace.
    approved: Vec<String>,
    pub cost: CostSettings,
}

pub fn path() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("driftbook").join("settings.toml"))
}

fn approval(source: &Source) -> Result<String> {
    Ok(format!("{} {}", source.kind, source.origin()?))
}

fn recipe_approval(recipe: &Recipe, workspace: &Path) -> String {
    let workspace = workspace.canonicalize().unwrap_or(workspace.into());
    format!("recipe {} {}", recipe.digest(), workspace.display())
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

    pub fn approves_recipe(&self, recipe: &Recipe, workspace: &Path) -> bool {
        self.approved.contains(&recipe_approval(recipe, workspace))
    }

    pub fn set_recipe_approval(recipe: &Recipe, workspace: &Path, approves: bool) -> Result<()> {
        let own = recipe_approval(recipe, workspace);
        let others = Self::read()?.approved.into_iter().filter(|other| *other != own);
        let approved: Array = others.chain(approves.then(|| own.clone())).collect();
        Self::edit(|document| document["approved"] = value(approved))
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
