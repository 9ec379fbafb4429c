//! A whole workflow for a CI service.

use std::path::PathBuf;

use driftbook_git::Repository;
use driftbook_model::{Error, Result, Work};
use serde::{Deserialize, Serialize};

use crate::{Workbench, workspace::files};

const REMOTE: &str = "origin#driftbook-history";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CiService {
    GitHub,
    GitLab,
}

#[derive(Clone, Debug, Serialize)]
pub struct Workflow {
    pub path: PathBuf,
    /// What is left for a person to do.
    pub next_steps: Vec<String>,
}

/// The file that shows a project's kind, an image with its tools, and what writes its results to `results/`.
const HARNESSES: [(&str, &str, &str); 3] = [
    ("go.mod", "golang:bookworm", "go test -run NONE -bench . -count 6 ./... > results/bench.txt"),
    ("Cargo.toml", "rust:bookworm", "cargo bench -- --output-format bencher > results/bench.txt"),
    (
        "pyproject.toml",
        "python:bookworm",
        "pip install . pytest-benchmark && pytest --benchmark-only --benchmark-json results/bench.json",
    ),
];
const UNKNOWN: (&str, &str, &str) = (
    "",
    "buildpack-deps:bookworm",
    "echo 'Put the command here that writes your benchmark results to results/' && exit 1",
);

impl Workbench {
    /// It goes to the top of the repository, and overwrites nothing. Settings without a remote get one.
    pub fn write_workflow(&self, service: CiService, work: &Work) -> Result<Workflow> {
        let root = self.root().canonicalize().unwrap_or(self.root().into());
        let top = Repository::around(&root).top().unwrap_or(root.clone());
        let folder = Some(files::relative_name(&root, &top)).filter(|own| !own.is_empty());
        let folder = folder.unwrap_or(".".into());
        if !folder.chars().all(|letter| letter.is_alphanumeric() || "._-/".contains(letter)) {
            return Err(Error::input(format!("a workflow cannot name the folder \"{folder}\""))
                .help("give the workspace a name of letters, digits and dashes"));
        }
        let (_, image, command) =
            HARNESSES.into_iter().find(|(file, ..)| top.join(file).exists()).unwrap_or(UNKNOWN);
        let mut next_steps = vec![
            "In it, set DRIFTBOOK_URL to an address of Driftbook's tarball.".to_owned(),
            "Check the command that runs the benchmarks.".into(),
        ];
        let (name, template) = match service {
            CiService::GitHub => (".github/workflows/driftbook.yml", include_str!("github.yml")),
            CiService::GitLab => {
                next_steps.push("Set the masked CI variable GITLAB_TOKEN to a project access token with the scopes api and write_repository.".into());
                let is_taken = top.join(".gitlab-ci.yml").exists();
                next_steps.extend(
                    is_taken
                        .then(|| "Add `include: .gitlab/driftbook.yml` to .gitlab-ci.yml.".into()),
                );
                (
                    if is_taken { ".gitlab/driftbook.yml" } else { ".gitlab-ci.yml" },
                    include_str!("gitlab.yml"),
                )
            }
        };
        let text = template
            .replace("@IMAGE@", image)
            .replace("@COMMAND@", command)
            .replace("@FOLDER@", &folder);
        let path = top.join(name);
        if !files::create_unless_present(&path, &text)? && files::read(&path)? != Some(text) {
            return Err(Error::input(format!(
                "{} is already there, and was left as it is",
                path.display()
            )));
        }
        if self.history_remote(work)?.is_none() {
            let remote = toml_edit::value(REMOTE);
            self.workspace.edit_settings("history", |own| drop(own.insert("remote", remote)))?;
        }
        // Otherwise a job fails whenever a hosted runner has a processor that the branch has not met.
        if self.workspace.settings()?.series.ignore_tags.is_empty() {
            let tags = toml_edit::value(toml_edit::Array::from_iter(["cpu"]));
            self.workspace.edit_settings("series", |own| drop(own.insert("ignore_tags", tags)))?;
            next_steps.push("If your runners never change, remove `ignore_tags` from driftbook.toml. It lets all processor models share one history.".into());
        }
        next_steps.push("Commit it, with driftbook.toml.".into());
        Ok(Workflow { path, next_steps })
    }
}
