//! Scratch checkouts. Each is a repository of its own that borrows the user's objects, so that nothing is
//! written to the user's repository, and a kill leaves nothing to mend there.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use driftbook_model::{Error, IoContext, Result, Work};

use crate::{Repository, scratch};

/// Git sets these for a hook or an alias. They would point a command in a checkout at the user's repository.
pub const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
];

/// It is removed when it is dropped.
pub struct Checkout {
    root: PathBuf,
    /// Within it, the folder that the repository was found from.
    pub folder: PathBuf,
    /// Submodules that are left empty, because this clone does not have their commits.
    pub missing_submodules: Vec<String>,
}

impl Checkout {
    pub fn root(&self) -> &Path {
        &self.root
    }
}

impl Drop for Checkout {
    fn drop(&mut self) {
        scratch::remove(&self.root);
    }
}

fn git_bytes(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut git = Command::new("git");
    for setting in ["protocol.allow=never", "core.hooksPath=/dev/null", "core.fsmonitor=false"] {
        git.args(["-c", setting]);
    }
    for name in REPOSITORY_VARIABLES {
        git.env_remove(name);
    }
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    let output = git.args(arguments).current_dir(folder).output();
    let output = output.cannot("start", Path::new("git"))?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(Error::input(format!("git {} failed: {}", arguments[0], cause.trim())));
    }
    Ok(output.stdout)
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&git_bytes(folder, arguments)?).trim_end_matches('\n').into())
}

fn git_folder(repository: &Path) -> Result<PathBuf> {
    Ok(repository.join(git(repository, &["rev-parse", "--git-common-dir"])?))
}

impl Repository {
    /// The top of its working tree. It fails, saying why, where there is none.
    pub fn top(&self) -> Result<PathBuf> {
        git(&self.folder, &["rev-parse", "--show-toplevel"]).map(PathBuf::from)
    }

    /// Makes the folder `into`, with the files of the commit that has this full hash. Without a commit it has those
    /// of the working tree: edited and untracked ones too, but none that is ignored.
    pub fn check_out(&self, commit: Option<&str>, into: &Path, work: &Work) -> Result<Checkout> {
        let (top, prefix) = (self.top()?, git(&self.folder, &["rev-parse", "--show-prefix"])?);
        let folder = into.join(prefix).components().collect();
        let mut checkout = Checkout { root: into.into(), folder, missing_submodules: Vec::new() };
        match commit {
            Some(commit) => checkout.missing_submodules = write_commit(&top, commit, into, work)?,
            None => copy_working_tree(&top, into, work)?,
        }
        Ok(checkout)
    }
}

/// An empty repository that can read the objects of `from`, and has its tags for `git describe`.
fn borrow(from: &Path, into: &Path) -> Result<()> {
    fs::create_dir_all(into).cannot("create", into)?;
    let format = format!("--object-format={}", git(from, &["rev-parse", "--show-object-format"])?);
    git(into, &["-c", "init.defaultRefFormat=files", "init", "--quiet", "--template=", &format])?;
    let (theirs, own) = (git_folder(from)?, into.join(".git"));
    let write = |name: &str, text: &[u8]| fs::write(own.join(name), text).cannot("write", &own);
    write("objects/info/alternates", theirs.join("objects").as_os_str().as_encoded_bytes())?;
    let tags = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"];
    write("packed-refs", &git_bytes(from, &tags)?)?;
    if let Ok(shallow) = fs::read(theirs.join("shallow")) {
        write("shallow", &shallow)?;
    }
    if theirs.join("lfs").is_dir() {
        git(into, &["config", "lfs.storage", &theirs.join("lfs").to_string_lossy()])?;
    }
    Ok(())
}

/// Gives the submodules that it had to leave empty.
fn write_commit(from: &Path, commit: &str, into: &Path, work: &Work) -> Result<Vec<String>> {
    work.check()?;
    borrow(from, into)?;
    git(into, &["update-ref", "--no-deref", "HEAD", commit])?;
    git(into, &["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"]).map_err(
        |error| {
            error
                .help("a partial clone may lack this commit's files, and Driftbook fetches nothing")
        },
    )?;
    let mut missing = Vec::new();
    for entry in git(into, &["ls-files", "--stage", "-z"])?.split('\0') {
        let link = entry.strip_prefix("160000 ").and_then(|rest| rest.split_once(" 0\t"));
        let Some((commit, path)) = link else { continue };
        let has_it = |own: &PathBuf| git(own, &["cat-file", "-e", commit]).is_ok();
        match submodule_places(from, into, path)?.into_iter().find(has_it) {
            Some(own) => {
                let within = write_commit(&own, commit, &into.join(path), work)?;
                missing.extend(within.into_iter().map(|inner| format!("{path}/{inner}")));
            }
            None => missing.push(path.into()),
        }
    }
    Ok(missing)
}

/// Where its objects may be: at its path, or under its name if it has since been moved or removed.
fn submodule_places(from: &Path, checkout: &Path, path: &str) -> Result<Vec<PathBuf>> {
    let paths = ["config", "--file", ".gitmodules", "-z", "--get-regexp", r"\.path$"];
    let (listed, modules) = (git(checkout, &paths).unwrap_or_default(), git_folder(from)?);
    let names = listed.split('\0').filter_map(|entry| {
        let (key, _) = entry.split_once('\n').filter(|(_, own)| *own == path)?;
        key.strip_prefix("submodule.")?.strip_suffix(".path").filter(|name| !name.contains(".."))
    });
    let named = names.map(|name| modules.join("modules").join(name.trim_start_matches('/')));
    Ok([from.join(path)].into_iter().chain(named).collect())
}

fn copy_working_tree(from: &Path, into: &Path, work: &Work) -> Result<()> {
    borrow(from, into)?;
    if let Ok(head) = git(from, &["rev-parse", "--verify", "HEAD"]) {
        git(into, &["update-ref", "--no-deref", "HEAD", &head])?;
        git(into, &["read-tree", "HEAD"])?;
    }
    let listed =
        git_bytes(from, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    // A file with a conflict is listed once for each side.
    let mut names: Vec<_> = listed.split(|byte| *byte == 0).filter(|own| !own.is_empty()).collect();
    names.dedup();
    for name in names.into_iter().map(path_of) {
        work.check()?;
        let (source, target) = (from.join(&name), into.join(&name));
        // It has been deleted, or a link has taken the place of its folder.
        let is_behind_link = name.ancestors().skip(1).any(|own| into.join(own).is_symlink());
        let Some(kind) = fs::symlink_metadata(&source).ok().filter(|_| !is_behind_link) else {
            continue;
        };
        target.parent().map_or(Ok(()), fs::create_dir_all).cannot("create", &target)?;
        if kind.is_symlink() {
            copy_link(&source, &target).cannot("copy", &source)?;
        } else if kind.is_file() {
            fs::copy(&source, &target).cannot("copy", &source)?;
        } else if source.join(".git").exists() {
            copy_working_tree(&source, &target, work)?;
        }
    }
    Ok(())
}

fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

fn copy_link(source: &Path, target: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(fs::read_link(source)?, target);
    #[cfg(not(unix))]
    return fs::copy(source, target).map(drop);
}
