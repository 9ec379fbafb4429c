//! Which recipes this user has agreed to run.

use std::{env, path::PathBuf};

use driftbook_git::Repository;
use driftbook_model::{Error, ErrorKind, Remedy, Result, Work};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Workbench,
    workspace::{recipe::Recipe, user_settings::UserSettings},
};

/// What to run. The window can only give a recipe's text, which must then have been approved.
#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct RecipeChoice {
    /// Where there is a `name`, these parts take the place of that recipe's.
    pub given: Recipe,
    /// Of a recipe in `driftbook.toml`.
    #[serde(skip)]
    pub name: Option<String>,
    /// The user has typed `given` on the command line, which approves it.
    #[serde(skip)]
    pub is_typed: bool,
    /// The digest of a recipe that is approved for this once.
    #[serde(skip)]
    pub approved_digest: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RecipeEntry {
    pub name: String,
    pub recipe: Recipe,
    pub digest: String,
    pub is_approved: bool,
}

/// Leave to run a recipe. Nothing runs without one, and only [`Workbench::approved`] makes one.
pub(crate) struct Approved {
    recipe: Recipe,
    folder: PathBuf,
}

impl Approved {
    pub(super) fn into_parts(self) -> (Recipe, PathBuf) {
        (self.recipe, self.folder)
    }
}

impl Workbench {
    /// Those of `driftbook.toml`.
    pub fn recipes(&self, work: &Work) -> Result<Vec<RecipeEntry>> {
        let entry = |(name, recipe): (String, Recipe)| {
            let is_approved = self.is_recipe_approved(&recipe, work)?;
            Ok(RecipeEntry { name, digest: recipe.digest(), is_approved, recipe })
        };
        self.workspace.settings()?.recipes.into_iter().map(entry).collect()
    }

    pub fn recipe(&self, name: &str, work: &Work) -> Result<RecipeEntry> {
        self.recipes(work)?.into_iter().find(|entry| entry.name == name).ok_or_else(|| {
            Error::input(format!("there is no recipe \"{name}\" in driftbook.toml"))
                .help(Remedy::ListRecipes)
        })
    }

    pub fn is_recipe_approved(&self, recipe: &Recipe, _: &Work) -> Result<bool> {
        Ok(UserSettings::read()?.approves_recipe(recipe, self.root()))
    }

    /// It holds for this very text in this workspace, since `make bench` does something else in another.
    pub fn approve_recipe(&self, recipe: &Recipe, _: &Work) -> Result<()> {
        recipe.check()?;
        UserSettings::set_recipe_approval(recipe, self.root(), true)
    }

    pub fn revoke_recipe(&self, recipe: &Recipe, _: &Work) -> Result<()> {
        UserSettings::set_recipe_approval(recipe, self.root(), false)
    }

    /// Keeps it in `driftbook.toml`. That approves nothing.
    pub fn save_recipe(&self, name: &str, recipe: &Recipe, _: &Work) -> Result<()> {
        recipe.check()?;
        if name.trim().is_empty() {
            return Err(Error::input("a recipe needs a name"));
        }
        let parts = recipe.parts().into_iter().map(|(key, text)| (key, toml_edit::value(text)));
        self.workspace.edit_settings("recipes", |all| {
            all.insert(name.trim(), toml_edit::Item::Table(parts.collect()));
        })
    }

    pub(crate) fn approved(&self, choice: &RecipeChoice, work: &Work) -> Result<Approved> {
        let named = choice.name.as_ref().map(|name| self.recipe(name, work)).transpose()?;
        let named = named.map(|entry| entry.recipe);
        let recipe = choice.given.clone().or(named.clone().unwrap_or_default());
        recipe.check()?;
        let untyped = if choice.is_typed { named.as_ref() } else { Some(&recipe) };
        if let Some(untyped) = untyped
            && choice.approved_digest != Some(untyped.digest())
            && !self.is_recipe_approved(untyped, work)?
        {
            return Err(not_approved(untyped, choice.name.as_deref()));
        }
        // A typed command means the current folder, and a kept one that of its driftbook.toml.
        let here = env::current_dir().ok();
        let folders = [untyped.map(|_| self.root().to_owned()), here, Some(self.root().into())];
        let mut first_failure = None;
        for folder in folders.into_iter().flatten() {
            match Repository::around(&folder).top() {
                Ok(_) => return Ok(Approved { recipe, folder }),
                Err(error) => first_failure.get_or_insert(error.within(folder.display())),
            };
        }
        let cause = first_failure.map(|error| error.message).unwrap_or_default();
        Err(Error::input(format!("there is no git repository to take revisions from\n  {cause}"))
            .help("run this inside your project's repository, or keep the workspace there"))
    }
}

fn not_approved(recipe: &Recipe, name: Option<&str>) -> Error {
    let text = recipe.listing();
    let error = |what: &str| {
        Error::new(ErrorKind::Approval, format!("you have not approved this text of {what}{text}"))
    };
    match name {
        Some(name) => error(&format!("the recipe {name:?}"))
            .help(Remedy::ApproveRecipe.with(&[&format!("{name:?}"), &recipe.digest()])),
        None => error("the commands"),
    }
}
