//! Which remote is meant, whether it may be used, and the three things that every kind can do.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, ErrorKind, Read},
    path::{self, Path, PathBuf},
};

use driftbook_archive::{ArchiveFile, Packed};
use driftbook_git::{Address, Branch};
use driftbook_model::{Error, IoContext, Result, Work, without_password};
use driftbook_remote::{Bucket, Http, unreachable};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::workspace::{Workspace, files, settings};

const KINDS: &str = "give a folder, REPOSITORY#BRANCH as in origin#driftbook-history, s3://BUCKET/PREFIX or gs://BUCKET/PREFIX";

enum Place {
    Folder(PathBuf),
    Branch(Box<Branch>),
    Bucket(Bucket),
}

pub struct Remote {
    /// As it was written, without any password.
    pub name: String,
    place: Place,
}

/// A file from a remote that has the content that its name promises, or else what is wrong with it.
pub type Received = Result<Packed, String>;

fn is_of_history(name: &str) -> bool {
    let folder = name.split('/').next().unwrap_or_default();
    [ArchiveFile::ENTRIES, ArchiveFile::OBJECTS].contains(&folder)
}

/// Whoever wrote a cloned `driftbook.toml` must choose neither a host, which would get the user's credentials,
/// nor a repository that came with the clone, whose hooks a push would run.
fn check_written_down(address: &Address, root: &Path) -> Result<()> {
    let root = root.canonicalize().cannot("open", root)?;
    let clone = root.ancestors().filter(|folder| folder.join(".git").exists()).last();
    let folder = address.folder().and_then(|folder| folder.canonicalize().ok());
    if address.is_of_clone || folder.is_some_and(|own| !own.starts_with(clone.unwrap_or(&root))) {
        return Ok(());
    }
    let file = settings::FILE;
    Err(Error::input(format!("{file} may name only a remote that your clone has, or a repository in a folder outside it"))
        .help("if you trust it, give it on the command line, or `git remote add NAME ADDRESS` and write NAME#BRANCH"))
}

impl Remote {
    /// `given` is the user's own choice. Without one, the workspace's settings are asked.
    pub fn open(
        given: Option<&str>,
        workspace: &Workspace,
        http: &Http,
        work: &Work,
    ) -> Result<Self> {
        let text = match given {
            Some(text) => text.into(),
            None => workspace.settings()?.history.remote.ok_or_else(|| {
                Error::input(format!(
                    "no remote is given, and {} has no [history] remote",
                    settings::FILE
                ))
                .help(KINDS)
            })?,
        };
        let name = without_password(&text);
        work.doing("Looking at the remote");
        let place = Self::place(&text, given.is_some(), workspace.root(), http, work);
        Ok(Self { place: place.map_err(|error| within(error, &name))?, name })
    }

    fn place(text: &str, is_given: bool, root: &Path, http: &Http, work: &Work) -> Result<Place> {
        let from = if is_given {
            path::absolute(".").cannot("open", Path::new("."))?
        } else {
            root.into()
        };
        if Bucket::is_address(text) {
            return Bucket::open(text, http, work).map(Place::Bucket);
        }
        let Some((repository, branch)) = text.rsplit_once('#') else {
            let folder = from.join(text);
            let is_address = text.split('/').next().is_some_and(|start| start.contains(':'));
            let is_repository = text.trim_end_matches('/').ends_with(".git");
            return match text.is_empty() || is_address || is_repository || text == "origin" {
                true => Err(Error::input("this is no remote for a history").help(KINDS)),
                false => Ok(Place::Folder(folder)),
            };
        };
        let address = Address::find(repository, &from, work)?;
        if !is_given {
            check_written_down(&address, root)?;
        }
        if http.is_offline() && !address.is_local() {
            return Err(unreachable("this needs the network, and Driftbook is offline"));
        }
        // Not in the workspace, where a clone could bring a repository with settings of its own.
        let cache = dirs::cache_dir()
            .ok_or_else(|| Error::other("there is no home folder to fetch into"))?;
        let cache = cache.join("driftbook").join("branches");
        Ok(Place::Branch(Branch::open(address, branch, &cache, is_of_history, work)?.into()))
    }

    /// Those in one of the archive's two folders. Any other name, such as that of a file half written, is passed over.
    pub fn files(&self, folder: &str, work: &Work) -> Result<BTreeSet<ArchiveFile>> {
        let names = match &self.place {
            Place::Folder(root) => names_below(root, folder),
            Place::Branch(branch) => Ok(branch
                .names()
                .filter(|name| name.starts_with(folder))
                .map(String::from)
                .collect()),
            Place::Bucket(bucket) => bucket.names(folder, work),
        };
        let names = names.map_err(|error| within(error, &self.name))?;
        Ok(names.iter().filter_map(|name| ArchiveFile::named(name)).collect())
    }

    /// Gives `take` each of the files once. `limit` holds both before and after unpacking.
    pub fn receive(
        &self,
        files: &[ArchiveFile],
        limit: u64,
        mut take: impl FnMut(&ArchiveFile, Received) -> Result<()>,
        work: &Work,
    ) -> Result<()> {
        let names: Vec<_> = files.iter().map(ArchiveFile::name).collect();
        let (mut names, mut absent) =
            (Vec::from_iter(names.iter().map(String::as_str)), BTreeSet::from_iter(0..files.len()));
        let mut give = |at: usize, bytes: Result<Vec<u8>, String>| {
            work.check()?;
            absent.remove(&at);
            work.advanced("Pulling", files.len() - absent.len(), files.len());
            take(&files[at], bytes.and_then(|bytes| Packed::checked(files[at].id(), bytes, limit)))
        };
        let read = match &self.place {
            Place::Folder(root) => names.iter().enumerate().try_for_each(|(at, name)| {
                match read_file(&root.join(name), limit) {
                    Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
                    bytes => give(at, bytes.map_err(|cause| format!("cannot be read: {cause}"))),
                }
            }),
            Place::Branch(branch) => {
                for (at, name) in names.iter_mut().enumerate() {
                    if branch.size(name).is_some_and(|size| size > limit) {
                        *name = "";
                        give(at, Err(Packed::too_large(limit)))?;
                    }
                }
                branch.read(&names, |at, bytes| give(at, Ok(bytes)), work)
            }
            Place::Bucket(bucket) => {
                bucket.read(&names, limit, |at, bytes| give(at, Ok(bytes)), work)
            }
        };
        read.map_err(|error| within(error, &self.name))?;
        absent.into_iter().try_for_each(|at| take(&files[at], Err("is missing".into())))
    }

    /// Each is a name and the path of its content. No entry is there before all the objects are.
    pub fn send(
        &mut self,
        [objects, entries]: [Vec<(String, PathBuf)>; 2],
        message: &str,
        work: &Work,
    ) -> Result<()> {
        let (total, mut done) = (objects.len() + entries.len(), 0);
        let mut advance = |steps: usize| {
            done += steps;
            work.advanced("Pushing", done, total);
        };
        advance(0);
        let sent = match &mut self.place {
            Place::Folder(root) => {
                // Entries go one by one, oldest first, so that a stopped push leaves a history as it once was.
                objects.chunks(64).chain(entries.chunks(1)).try_for_each(|some| {
                    work.check()?;
                    some.par_iter()
                        .try_for_each(|(name, path)| copy_file(path, &root.join(name)))?;
                    advance(some.len());
                    Ok(())
                })
            }
            Place::Branch(branch) => branch.add(&[objects, entries].concat(), message, work),
            Place::Bucket(bucket) => [objects, entries]
                .iter()
                .try_for_each(|files| bucket.add(files, || advance(1), work)),
        };
        sent.map_err(|error| within(error, &self.name))
    }
}

fn within(error: Error, remote: &str) -> Error {
    if error.kind == driftbook_model::ErrorKind::Cancelled { error } else { error.within(remote) }
}

fn names_below(root: &Path, folder: &str) -> Result<Vec<String>> {
    let (mut names, start) = (Vec::new(), root.join(folder));
    if start.try_exists().cannot("read", &start)? {
        for file in WalkDir::new(&start).max_depth(2) {
            let file = file.map_err(io::Error::from).cannot("read", &start)?;
            names.extend(
                file.path().strip_prefix(root).ok().and_then(Path::to_str).map(String::from),
            );
        }
    }
    Ok(names)
}

/// One that is longer than `limit` is cut short just past it.
fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // A pipe or a device might never end.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is no ordinary file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes).map(|_| bytes)
}

fn copy_file(from: &Path, to: &Path) -> Result<()> {
    let mut content = File::open(from).cannot("read", from)?;
    files::replace_with(to, |out| io::copy(&mut content, out).map(drop).cannot("write", to))
}
