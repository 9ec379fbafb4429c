//! A branch of another repository, as a set of files that only grows.
//!
//! Its newest commit is fetched into a bare repository of Driftbook's own, so nothing is written to the user's.

mod address;
mod running;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write},
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::Duration,
};

pub use address::Address;
use driftbook_model::{Digest, Error, IoContext, Result, Time, Work, without_password};
use running::{Setting, output, scratch_failed, scratch_file, text};

const FETCHED: &str = "refs/heads/fetched";
const OUTGOING: &str = "refs/heads/outgoing";
const REMOTE: &str = "driftbook-shared";
/// Each lost race means that another push got through, so this many pushes at once all end well.
const MAX_RACES: u32 = 100;
/// A push may also fail while another holds the branch's lock.
const MAX_FAILURES: u32 = 3;

struct Blob {
    hash: String,
    size: u64,
}

pub struct Branch {
    reference: String,
    own: PathBuf,
    settings: Vec<Setting>,
    is_local: bool,
    /// None while there is no such branch.
    tip: Option<String>,
    files: BTreeMap<String, Blob>,
    /// Whether a file may be on the branch. One that has any other is someone's work, and is left alone.
    belongs: fn(&str) -> bool,
    _lock: File,
}

impl Branch {
    /// Fetches it into a repository under `cache`.
    pub fn open(
        address: Address,
        name: &str,
        cache: &Path,
        belongs: fn(&str) -> bool,
        work: &Work,
    ) -> Result<Self> {
        let fits = |letter: char| letter.is_ascii_alphanumeric() || "-_./".contains(letter);
        if !name.starts_with(|first: char| first.is_ascii_alphanumeric()) || !name.chars().all(fits)
        {
            return Err(Error::input(format!("\"{name}\" cannot name the branch"))
                .help("use letters, digits and -_./, as in origin#driftbook-history"));
        }
        let own =
            cache.join(Digest::of("branch").and(without_password(&address.url)).and(name).id());
        fs::create_dir_all(&own).cannot("create", &own)?;
        let lock = lock(&own.with_extension("lock"), work)?;
        // Nobody else is at work here, so these are from a command that was killed.
        for file in ["config", "HEAD", "shallow", "packed-refs", FETCHED, OUTGOING] {
            fs::remove_file(own.join(format!("{file}.lock"))).ok();
        }
        output(
            running::git(&[]).args(["init", "--quiet", "--bare", "--template="]).arg(&own),
            work,
        )?;
        let mut branch = Self {
            reference: format!("refs/heads/{name}"),
            own,
            settings: Vec::new(),
            is_local: address.is_local(),
            tip: None,
            files: BTreeMap::new(),
            belongs,
            _lock: lock,
        };
        // A header that is set twice is sent twice.
        let (seen, mut settings) = (running::settings(branch.git(), work)?, address.settings);
        for setting in seen {
            settings.iter().position(|own| *own == setting).map(|at| settings.remove(at));
        }
        settings.push((format!("remote.{REMOTE}.url"), address.url.clone()));
        if address.push_url != address.url {
            settings.push((format!("remote.{REMOTE}.pushurl"), address.push_url));
        }
        branch.settings = settings;
        branch.fetch(work).map(|()| branch)
    }

    fn git(&self) -> Command {
        let mut git = running::git(&self.settings);
        let protocols = if self.is_local { "file" } else { "file:git:http:https:ssh" };
        git.env("GIT_DIR", &self.own).env("GIT_ALLOW_PROTOCOL", protocols).current_dir(&self.own);
        git
    }

    fn fetch(&mut self, work: &Work) -> Result<()> {
        let listed = text(self.git().args(["ls-remote", REMOTE, &self.reference]), work)?;
        let mut heads = listed.lines().filter_map(|line| line.split_once('\t'));
        let Some((theirs, _)) = heads.find(|(_, name)| *name == self.reference) else {
            (self.tip, self.files) = (None, BTreeMap::new());
            return Ok(());
        };
        let fetched = || text(self.git().args(["rev-parse", "--verify", FETCHED]), work);
        let tip = match fetched() {
            Ok(tip) if tip.trim() == theirs => tip,
            _ => {
                let both = format!("+{}:{FETCHED}", self.reference);
                let fetch = ["fetch", "--quiet", "--no-tags", "--depth=1", REMOTE, &both];
                output(self.git().args(fetch), work)?;
                fetched()?
            }
        };
        let tree = text(self.git().args(["ls-tree", "-r", "-l", "-z", tip.trim()]), work)?;
        let mut files = BTreeMap::new();
        for (about, name) in tree.split_terminator('\0').filter_map(|line| line.split_once('\t')) {
            if !(self.belongs)(name) {
                return Err(Error::input(format!(
                    "the branch has {name}, which is no part of a history"
                ))
                .help("name a branch that is used for nothing else; a push makes it"));
            }
            if let [_, "blob", hash, size] = about.split_whitespace().collect::<Vec<_>>()[..] {
                let blob = Blob { hash: hash.into(), size: size.parse().unwrap_or(u64::MAX) };
                files.insert(name.to_owned(), blob);
            }
        }
        (self.tip, self.files) = (Some(tip.trim().into()), files);
        Ok(())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn size(&self, name: &str) -> Option<u64> {
        self.files.get(name).map(|blob| blob.size)
    }

    /// Gives `take` each of these files that the branch has, with its place among `names`.
    pub fn read(
        &self,
        names: &[&str],
        mut take: impl FnMut(usize, Vec<u8>) -> Result<()>,
        work: &Work,
    ) -> Result<()> {
        let blobs =
            names.iter().enumerate().filter_map(|(at, name)| Some((at, self.files.get(*name)?)));
        let blobs: Vec<_> = blobs.collect();
        if blobs.is_empty() {
            return Ok(());
        }
        let input = script(|out| {
            blobs
                .iter()
                .try_for_each(|(_, blob)| writeln!(out, "{}", blob.hash))
                .map_err(scratch_failed)
        })?;
        let mut out =
            BufReader::new(output(self.git().args(["cat-file", "--batch"]).stdin(input), work)?);
        for (at, blob) in blobs {
            let mut bytes = Vec::new();
            out.skip_until(b'\n')
                .and_then(|_| out.by_ref().take(blob.size).read_to_end(&mut bytes))
                .and_then(|_| out.skip_until(b'\n'))
                .map_err(scratch_failed)?;
            take(at, bytes)?;
        }
        Ok(())
    }

    /// Adds the files, each a name and the path of its content, in one commit. If another push comes first,
    /// it starts again from that one.
    pub fn add(&mut self, files: &[(String, PathBuf)], message: &str, work: &Work) -> Result<()> {
        let (mut races, mut failures) = (0, 0);
        loop {
            let lacking: Vec<_> =
                files.iter().filter(|(name, _)| !self.files.contains_key(name)).collect();
            if lacking.is_empty() {
                return Ok(());
            }
            self.commit(&lacking, message, work)?;
            let both = format!("{OUTGOING}:{}", self.reference);
            let push = ["push", "--quiet", "--no-verify", REMOTE, &both];
            let Err(error) = output(self.git().args(push), work) else {
                return output(self.git().args(["update-ref", FETCHED, OUTGOING]), work).map(drop);
            };
            let pause = Time::now().micros().unsigned_abs() % (50_000_u64 << failures);
            thread::sleep(Duration::from_micros(pause));
            let before = self.tip.clone();
            self.fetch(work)?;
            (races, failures) =
                if self.tip == before { (races, failures + 1) } else { (races + 1, 0) };
            if races == MAX_RACES || failures == MAX_FAILURES {
                return Err(error);
            }
        }
    }

    fn commit(&self, files: &[&(String, PathBuf)], message: &str, work: &Work) -> Result<()> {
        let mut identity = self.git();
        identity.args(["-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"]);
        let committer = text(&mut identity, work).unwrap_or_else(|_| {
            format!("Driftbook <driftbook@localhost> {} +0000", Time::now().micros() / 1_000_000)
        });
        let parent = self.tip.as_ref().map(|tip| format!("from {tip}\n")).unwrap_or_default();
        let input = script(|out| {
            let (committer, length) = (committer.trim(), message.len());
            write!(
                out,
                "commit {OUTGOING}\ncommitter {committer}\ndata {length}\n{message}\n{parent}"
            )
            .map_err(scratch_failed)?;
            for (name, path) in files {
                work.check()?;
                let bytes = fs::read(path).cannot("read", path)?;
                write!(out, "M 100644 inline {name}\ndata {}\n", bytes.len())
                    .and_then(|()| out.write_all(&bytes))
                    .and_then(|()| writeln!(out))
                    .map_err(scratch_failed)?;
            }
            Ok(())
        })?;
        output(self.git().args(["fast-import", "--quiet", "--force"]).stdin(input), work).map(drop)
    }
}

/// A command's standard input.
fn script(fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<File> {
    let mut out = BufWriter::new(scratch_file()?);
    fill(&mut out)?;
    let mut file =
        out.into_inner().map_err(io::IntoInnerError::into_error).map_err(scratch_failed)?;
    file.rewind().map(|()| file).map_err(scratch_failed)
}

fn lock(path: &Path, work: &Work) -> Result<File> {
    let file = File::options().create(true).append(true).open(path).cannot("open", path)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(fs::TryLockError::Error(cause)) => return Err(cause).cannot("lock", path),
            Err(fs::TryLockError::WouldBlock) => work.waiting("Waiting for another push or pull"),
        }
        work.check()?;
        thread::sleep(Duration::from_millis(50));
    }
}
