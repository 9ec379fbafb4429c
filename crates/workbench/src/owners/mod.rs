//! Whose a test, a job or a benchmark is.

mod codeowners;
mod test_paths;

use std::{
    cell::OnceCell,
    path::{Path, PathBuf},
};

use codeowners::CodeOwners;
use driftbook_git::Repository;
use driftbook_model::{Finding, Result, TestName, TestSource};
use serde::Serialize;
use test_paths::Tree;
pub(crate) use test_paths::python_module;
use wildmatch::WildMatch;

use crate::{Workbench, workspace::files};

/// In the order in which GitHub and GitLab look.
const PLACES: [&str; 4] =
    [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

/// In the order in which they count.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NamedBy {
    Rule,
    Property,
    Codeowners,
}

pub(crate) struct Owners {
    rules: Vec<(WildMatch, Vec<String>)>,
    /// With the folder that its paths start from.
    code: Option<(CodeOwners, PathBuf)>,
    tree: OnceCell<Tree>,
}

/// From `@a @b`, `Payments, Search` or `["@a"]`.
fn listed(text: &str) -> Vec<String> {
    let parts =
        text.split(|letter: char| letter == ',' || letter.is_whitespace() && text.contains('@'));
    let parts = parts.map(|part| part.trim().trim_matches(['[', ']', '"']));
    parts.filter(|part| !part.is_empty()).map(String::from).collect()
}

impl Owners {
    fn by_rule(&self, names: &[&str]) -> Option<Vec<String>> {
        let fits = |(pattern, _): &&(WildMatch, _)| names.iter().any(|name| pattern.matches(name));
        self.rules.iter().rfind(fits).map(|(_, owners)| owners.clone())
    }

    fn by_code(&self, test: &TestName, file: Option<&str>) -> Option<Vec<String>> {
        let (code, root) = self.code.as_ref()?;
        let tree = self.tree.get_or_init(|| Tree::of(Repository::around(root).files()));
        Some(match tree.locate(test, file) {
            Some(path) => code.of(path),
            None => {
                code.of(code.rooted(&file.map_or_else(|| test_paths::guess(test), String::from)))
            }
        })
    }

    /// None where nothing names any.
    pub fn of_test(&self, test: &TestName, source: &TestSource) -> Option<(Vec<String>, NamedBy)> {
        let TestName { suite, class, name } = test;
        let by_rule =
            self.by_rule(&[name, class, suite, &test.to_string()]).map(|own| (own, NamedBy::Rule));
        by_rule
            .or_else(|| Some((listed(source.owners.as_ref()?), NamedBy::Property)))
            .or_else(|| Some((self.by_code(test, source.file.as_deref())?, NamedBy::Codeowners)))
            .filter(|(owners, _)| !owners.is_empty())
    }

    /// Only a rule names those of a job, a benchmark or a function.
    pub fn of_finding(&self, finding: &Finding) -> Vec<String> {
        match finding.test.as_ref().filter(|_| !finding.is_of_job()) {
            Some(facts) => self.of_test(&facts.name, &facts.source).map(|(owners, _)| owners),
            None => self.by_rule(&[&finding.subject, &finding.title]),
        }
        .unwrap_or_default()
    }
}

/// The folder, and those above it as far as they are in its repository.
fn up_to_repository(folder: &Path) -> Vec<PathBuf> {
    let folder = std::path::absolute(folder).unwrap_or(folder.into());
    let above = folder.ancestors().position(|own| own.join(".git").exists()).unwrap_or(0);
    folder.ancestors().take(above + 1).map(PathBuf::from).collect()
}

impl Workbench {
    /// That of the workspace's repository, or else of the current folder's, after the folder that it is for.
    pub(crate) fn codeowners_file(&self) -> Option<(PathBuf, PathBuf)> {
        let folders = [self.root(), Path::new(".")].into_iter().flat_map(up_to_repository);
        let mut places =
            folders.flat_map(|root| PLACES.map(|place| (root.clone(), root.join(place))));
        places.find(|(_, file)| file.is_file())
    }

    pub(crate) fn owners(&self) -> Result<Owners> {
        let rules = self.workspace.settings()?.owners;
        let rules = rules.iter().map(|(pattern, owners)| (WildMatch::new(pattern), listed(owners)));
        let code = self.codeowners_file().and_then(|(root, file)| {
            let missing = |error: &_| self.index.notice(format!("Owners are missing: {error}"));
            Some((CodeOwners::parse(&files::read(&file).inspect_err(missing).ok()??), root))
        });
        Ok(Owners { rules: rules.collect(), code, tree: OnceCell::new() })
    }
}
