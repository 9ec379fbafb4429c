//! What only the user decides. It lies outside every workspace, so no clone can change it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use driftbook_model::{Error, Result};
use driftbook_remote::Source;
use serde::Deserialize;
use toml_edit::{Array, DocumentMut, value};

use super::{files, recipe::Recipe, settings::CostSettings};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserSettings {
    /// Each is a kind and an origin, so that a host trusted with one kind's secret gets no other's.
    /// A recipe or a remembered request is here as its digest and its workspace.
    approved: Vec<String>,
    pub cost: CostSettings,
    /// By workspace, the minutes between the window's syncs of what is free. With 0, it syncs only on opening.
    auto_sync: BTreeMap<String, u32>,
}

pub fn path() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("driftbook").join("settings.toml"))
}

fn approval(source: &Source) -> Result<String> {
    Ok(format!("{} {}", source.service(), source.origin()?))
}

fn workspace_key(workspace: &Path) -> String {
    workspace.canonicalize().unwrap_or(workspace.into()).display().to_string()
}

fn recipe_approval(recipe: &Recipe, workspace: &Path) -> String {
    format!("recipe {} {}", recipe.digest(), workspace_key(workspace))
}

fn sync_approval(digest: &str, workspace: &Path) -> String {
    format!("sync {digest} {}", workspace_key(workspace))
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
        Self::set_approval(recipe_approval(recipe, workspace), approves)
    }

    pub fn approves_sync(&self, digest: &str, workspace: &Path) -> bool {
        self.approved.contains(&sync_approval(digest, workspace))
    }

    pub fn set_sync_approval(digest: &str, workspace: &Path, approves: bool) -> Result<()> {
        Self::set_approval(sync_approval(digest, workspace), approves)
    }

    pub fn auto_sync(&self, workspace: &Path) -> Option<u32> {
        self.auto_sync.get(&workspace_key(workspace)).copied()
    }

    pub fn set_auto_sync(workspace: &Path, minutes: Option<u32>) -> Result<()> {
        let key = workspace_key(workspace);
        Self::edit(|document| {
            let all = document.entry("auto_sync").or_insert_with(toml_edit::table);
            if let Some(all) = all.as_table_like_mut() {
                match minutes {
                    Some(minutes) => all.insert(&key, value(i64::from(minutes))),
                    None => all.remove(&key),
                };
            }
        })
    }

    fn set_approval(own: String, approves: bool) -> Result<()> {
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
