//! Building a revision in a scratch checkout, and running a recipe's commands there.

mod approval;
mod results;

use std::{
    cell::Cell,
    env, fs,
    path::{Path, PathBuf},
};

pub(crate) use approval::Approved;
pub use approval::{RecipeChoice, RecipeEntry};
use driftbook_analysis::paired::PAIR_TAG;
use driftbook_git::{Checkout, REPOSITORY_VARIABLES, Repository, Scratch};
use driftbook_model::{
    Commit, Digest, Error, IoContext, Remedy, Result, RunRole, Signal, Time, Work, short_commit,
};
use driftbook_runner::{Ending, Finished, ShellCommand};
use results::{Results, Watched, write_stdout, write_timing};

use crate::{
    reading::{ReadRun, Reader, RunDetails},
    workspace::recipe::{Recipe, TimeLimit},
};

/// The file to which a profiler may write.
const PROFILE_VARIABLE: &str = "DRIFTBOOK_PROFILE";

#[derive(Clone, Debug)]
pub(crate) struct Revision {
    pub label: String,
    /// None is the working tree.
    pub commit: Option<Commit>,
}

impl From<Commit> for Revision {
    fn from(commit: Commit) -> Self {
        Self { label: short_commit(&commit.id).into(), commit: Some(commit) }
    }
}

pub(crate) enum Prepared {
    Built(Box<Built>),
    /// With how the build ended, and its output.
    DoesNotBuild(Error),
}

/// A revision that is ready to run. Its checkout is removed when it is dropped.
pub(crate) struct Built {
    pub revision: Revision,
    /// What the user should know of its checkout.
    pub notes: Vec<String>,
    checkout: Checkout,
    id: String,
    attempts: Cell<usize>,
}

/// One run of the command.
pub(crate) struct Execution {
    pub finished: Finished,
    /// Its benchmarks and test reports, or else its own times. Where it failed, only its test reports, if any.
    /// Each is a side of a comparison, and so in no history.
    pub runs: Vec<ReadRun>,
    pub warnings: Vec<String>,
}

pub(crate) struct Executor {
    recipe: Recipe,
    repository: Repository,
    scratch: Scratch,
    checkouts: Cell<usize>,
    max_time: Option<TimeLimit>,
}

/// The temporary folder is often in memory, and too small for a build.
fn new_scratch() -> Result<Scratch> {
    let cached = dirs::cache_dir().map(|cache| Scratch::new(&cache.join("driftbook/checkouts")));
    let temporary = || Scratch::new(&env::temp_dir().join("driftbook-checkouts"));
    cached.and_then(Result::ok).map_or_else(temporary, Ok)
}

impl Executor {
    pub fn new(approved: Approved) -> Result<Self> {
        let (recipe, folder) = approved.into_parts();
        let repository = Repository::around(&folder);
        Ok(Self {
            recipe,
            repository,
            scratch: new_scratch()?,
            checkouts: Cell::new(0),
            max_time: None,
        })
    }

    /// Unless the recipe has a timeout, no run of the command may take longer than all the measuring.
    pub fn within(mut self, max_time: Option<TimeLimit>) -> Self {
        self.max_time = max_time;
        self
    }

    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    /// `.` is the working tree.
    pub fn revision(&self, name: &str) -> Result<Revision> {
        if name == "." {
            return Ok(Revision { label: "working tree".into(), commit: None });
        }
        let id = self.repository().resolve(name).ok_or_else(|| {
            Error::input(format!("the repository has no revision \"{name}\""))
                .help("give a branch, a tag, a hash, or . for the working tree. A shallow clone may need `git fetch --unshallow`")
        })?;
        let described = self.repository().commits(&[&id]).into_iter().find(|own| own.id == id);
        let label = if name == id { short_commit(name) } else { name }.into();
        Ok(Revision { label, commit: Some(described.unwrap_or_else(|| Commit::named(&id))) })
    }

    /// Checks it out and builds it.
    pub fn prepare(&self, revision: &Revision, work: &Work) -> Result<Prepared> {
        let label = &revision.label;
        work.doing(&format!("Checking out {label}"));
        self.checkouts.update(|count| count + 1);
        // Paths of one length keep the environments of one size, which a program's speed can depend on.
        let into = self.scratch.path().join(format!("{:04}", self.checkouts.get()));
        let commit = revision.commit.as_ref().map(|commit| commit.id.as_str());
        let checkout = self.repository.check_out(commit, &into, work);
        // Ctrl+C reaches git too, whose failure is then not the news.
        work.check()?;
        let checkout = checkout.map_err(|error| error.within(label))?;
        fs::create_dir_all(&checkout.folder).cannot("create", &checkout.folder)?;
        let notes = checkout.missing_submodules.iter().map(|path| {
            format!("At {label}, the submodule {path} is empty, since this clone lacks its commit.")
        });
        let notes: Vec<_> = notes.collect();
        if let Some(build) = &self.recipe.build {
            work.doing(&format!("Building {label}"));
            let limit = self.recipe.build_timeout.unwrap_or(Recipe::DEFAULT_BUILD_TIMEOUT);
            let finished = command(build, &checkout, limit).run(work)?;
            if !finished.succeeded() {
                let error = finished.error().within(format!("{label} does not build"));
                let help = error.help.clone().or(notes.first().cloned());
                return Ok(Prepared::DoesNotBuild(Error { help, ..error }));
            }
        }
        let id = Digest::of("build").and(into.as_os_str().as_encoded_bytes()).id();
        let built = Built { revision: revision.clone(), notes, checkout, id, attempts: 0.into() };
        Ok(Prepared::Built(built.into()))
    }

    /// A command that fails or times out is no error. One that succeeds and leaves nothing to read is.
    pub fn run(&self, built: &Built, work: &Work) -> Result<Execution> {
        let output = self.recipe.output.as_ref().map(|path| built.watch_output(path));
        let shorter = self.max_time.filter(|own| own.0 < Recipe::DEFAULT_TIMEOUT.0);
        let limit = self.recipe.timeout.or(shorter).unwrap_or(Recipe::DEFAULT_TIMEOUT);
        let finished = command(&self.recipe.command, &built.checkout, limit).run(work)?;
        let folder = self.results_folder()?;
        let mut results = built.results(folder.path());
        let written = match &output {
            Some(output) => output.copy_written(folder.path())?,
            None => Some(write_stdout(&finished, folder.path())?),
        };
        let mut read = |signals| written.as_ref().map(|path| results.read(path, signals, work));
        let mut runs = match finished.ending {
            Ending::Exited(0) => read(&[Signal::Benchmark, Signal::Test][..]).transpose()?,
            // What a failure has cut short is no result.
            Ending::Exited(_) => read(&[Signal::Test][..]).and_then(Result::ok),
            _ => None,
        }
        .unwrap_or_default();
        if runs.is_empty() && finished.succeeded() {
            if let Some(path) = &self.recipe.output {
                let (command, printed) = (&finished.command, finished.last_output());
                let message = format!("`{command}` wrote no results to {path}{printed}");
                return Err(Error::input(message).help(Remedy::NameOutput));
            }
            runs = results.read(
                &write_timing(&finished, folder.path())?,
                &[Signal::Benchmark],
                work,
            )?;
        }
        Ok(Execution { finished, runs: built.describe(runs), warnings: results.warnings })
    }

    /// One profile, from the file that the profiler is offered, else one that it wrote where it ran, else what it
    /// printed. None if the recipe has no profiler.
    pub fn profile(&self, built: &Built, work: &Work) -> Result<Option<Execution>> {
        let Some(profiler) = &self.recipe.profile else { return Ok(None) };
        let folder = self.results_folder()?;
        let offered = folder.path().join("profile");
        let nearby = Watched::new(built.checkout.folder.clone(), 2);
        let limit = self.recipe.timeout.unwrap_or(Recipe::DEFAULT_TIMEOUT);
        let mut command = command(profiler, &built.checkout, limit);
        command.environment.push((PROFILE_VARIABLE, Some(offered.clone().into())));
        let finished = command.run(work)?;
        if !finished.succeeded() {
            return Err(finished.error());
        }
        let printed = write_stdout(&finished, folder.path())?.join("stdout");
        let places = [
            offered.exists().then_some(offered),
            nearby.copy_written(&folder.path().join("written"))?,
            (!finished.stdout.bytes.is_empty()).then_some(printed),
        ];
        let (mut results, mut causes) = (built.results(folder.path()), String::new());
        for place in places.into_iter().flatten() {
            match results.read(&place, &[Signal::Profile], work) {
                Ok(runs) if runs.is_empty() => (),
                Ok(runs) => {
                    let (runs, warnings) = (built.describe(runs), results.warnings);
                    return Ok(Some(Execution { finished, runs, warnings }));
                }
                Err(error) => causes += &format!("; {error}"),
            }
        }
        work.check()?;
        let printed = finished.last_output();
        Err(Error::input(format!("`{profiler}` recorded no profile{causes}{printed}"))
            .help(format!("have it write the profile to \"${PROFILE_VARIABLE}\", or print it")))
    }

    fn results_folder(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(self.scratch.path()).cannot("write to", self.scratch.path())
    }
}

fn command(text: &str, checkout: &Checkout, limit: TimeLimit) -> ShellCommand {
    // With one target folder for all, each build would replace the last, and every revision would run the same code.
    let removed = REPOSITORY_VARIABLES.into_iter().chain(["CARGO_TARGET_DIR"]);
    let environment = removed.map(|name| (name, None)).collect();
    ShellCommand { environment, ..ShellCommand::new(text, &checkout.folder, limit.0) }
}

impl Built {
    fn describe(&self, mut runs: Vec<ReadRun>) -> Vec<ReadRun> {
        for ReadRun { run, provenance } in &mut runs {
            let commit = &self.revision.commit;
            // A harness may name the commit that the working tree is based on.
            run.info.commit_sha = commit.as_ref().map(|commit| commit.id.clone());
            (run.info.commit, provenance.commit) = (commit.clone(), commit.clone());
            run.info.source = format!("{} of {}", run.info.source, self.revision.label);
            run.info.role = RunRole::ComparisonSide;
        }
        runs
    }

    /// A file of the checkout is removed first. Nothing outside it ever is.
    fn watch_output(&self, path: &str) -> Watched {
        let path: PathBuf = self.checkout.folder.join(path);
        let real = path.canonicalize().ok().zip(self.checkout.root().canonicalize().ok());
        if let Some((file, _)) = real.filter(|(file, root)| file.starts_with(root)) {
            fs::remove_file(file).ok();
        }
        Watched::new(path, usize::MAX)
    }

    fn results<'a>(&self, folder: &'a Path) -> Results<'a> {
        self.attempts.update(|count| count + 1);
        let commit = self.revision.commit.as_ref();
        let tags = [("build_id", self.id.clone()), (PAIR_TAG, self.attempts.get().to_string())];
        let details = RunDetails {
            commit: commit.map(|commit| commit.id.clone()),
            commit_time: commit.and_then(|commit| commit.time),
            time: Some(Time::now()),
            tags: tags.map(|(key, value)| (key.to_owned(), value)).into(),
            ..RunDetails::default()
        };
        let reader = Reader { details, keeps_originals: true, ..Reader::default() };
        Results { reader, folder, warnings: Vec::new() }
    }
}
