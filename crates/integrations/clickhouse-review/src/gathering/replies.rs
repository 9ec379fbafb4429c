//! Replies are kept one file each as they come, so a review resumes where it stopped and can be made again offline.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use crate::perf_ci::Known;
use driftbook_model::{Digest, Error, ErrorKind, IoContext, Result, Time, Work};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Requests under way at once.
const AT_ONCE: usize = 4;
pub const NOT_AVAILABLE: &str = "not available";

/// Gives the body at an address, or nothing where there is none.
pub type Get<'a> = &'a (dyn Fn(&str) -> Result<Option<String>> + Sync);

#[derive(Clone, Serialize, Deserialize)]
pub enum Reply {
    Body(String),
    NotAvailable,
    /// It is asked for again at the next review that is online.
    Failed(String),
}

impl Reply {
    pub fn json(&self) -> Known<Value> {
        match self {
            Self::Body(body) => {
                serde_json::from_str(body).map_err(|_| "the reply is not JSON".into())
            }
            Self::NotAvailable => Err(NOT_AVAILABLE.into()),
            Self::Failed(cause) => Err(cause.clone()),
        }
    }
}

/// When a reply that has been kept is asked for again, short of a refresh.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Renewal {
    Never,
    Always,
    /// When this version of its run is not the one that it was fetched for.
    Unless(String),
}

/// A reply's file. It is a JSON array, which in format 1 ends after the reply.
#[derive(Deserialize)]
struct Kept {
    _address: String,
    reply: Reply,
    #[serde(default)]
    version: Option<String>,
    #[serde(default)]
    fetched_at: Option<Time>,
}

struct Outcome {
    reply: Reply,
    fetched_at: Option<Time>,
    /// Why a kept reply stands in for a new one.
    stale: Option<String>,
    is_outdated: bool,
}

/// Writes a file whole or not at all.
pub type Save = fn(&Path, &[u8]) -> Result<()>;

pub struct Replies {
    pub folder: PathBuf,
    save: Save,
    pub is_offline: bool,
    pub refresh: bool,
    pub had: BTreeMap<String, Reply>,
    /// The addresses whose kept reply stands in for one that could not be renewed, and why.
    pub stale: BTreeMap<String, String>,
    /// The addresses whose reply is of an earlier version of its run.
    pub outdated: BTreeSet<String>,
    /// Of the replies that have a body.
    pub fetched_at: BTreeMap<String, Time>,
}

impl Replies {
    pub fn new(folder: PathBuf, save: Save, is_offline: bool, refresh: bool) -> Self {
        Self {
            folder,
            save,
            is_offline,
            refresh,
            had: BTreeMap::new(),
            stale: BTreeMap::new(),
            outdated: BTreeSet::new(),
            fetched_at: BTreeMap::new(),
        }
    }

    fn path(&self, address: &str) -> PathBuf {
        self.folder.join(Digest::of("reply").and(address).id()).with_extension("json.zst")
    }

    fn kept(&self, address: &str) -> Option<Kept> {
        let file = fs::File::open(self.path(address)).ok()?;
        let kept: Kept = serde_json::from_slice(&zstd::decode_all(&file).ok()?).ok()?;
        let written = || Time::from_system(file.metadata().ok()?.modified().ok()?);
        Some(Kept { fetched_at: kept.fetched_at.or_else(written), ..kept })
    }

    fn one(&self, address: &str, renewal: &Renewal, get: Get) -> Result<Outcome> {
        let kept = self.kept(address);
        let version = if let Renewal::Unless(version) = renewal { Some(version) } else { None };
        let is_current = |kept: &Kept| {
            (matches!(kept.reply, Reply::NotAvailable) || kept.reply.json().is_ok())
                && version.is_none_or(|version| kept.version.as_ref() == Some(version))
        };
        let as_kept = |kept: Kept, stale| Outcome {
            is_outdated: version.zip(kept.version.as_ref()).is_some_and(|(new, old)| new != old),
            reply: kept.reply,
            fetched_at: kept.fetched_at,
            stale,
        };
        let fresh =
            |reply, fetched_at| Outcome { reply, fetched_at, stale: None, is_outdated: false };
        let is_due =
            *renewal == Renewal::Always || self.refresh || !kept.as_ref().is_some_and(is_current);
        if self.is_offline || !is_due {
            let never = Reply::Failed("it was never fetched, and Driftbook is offline".into());
            return Ok(kept.map_or(fresh(never, None), |kept| as_kept(kept, None)));
        }
        let reply = match get(address) {
            Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
            Err(error) => Reply::Failed(error.message),
            Ok(body) => body.map_or(Reply::NotAvailable, Reply::Body),
        };
        // What has been had is never given up for what cannot be had any more.
        if let (Err(why), Some(kept)) =
            (reply.json(), kept.filter(|kept| kept.reply.json().is_ok()))
        {
            return Ok(as_kept(kept, Some(why)));
        }
        let (path, now) = (self.path(address), Time::now());
        let text = serde_json::to_vec(&(address, &reply, version, now)).map_err(Error::other)?;
        (self.save)(&path, &zstd::encode_all(text.as_slice(), 3).cannot("write", &path)?)?;
        Ok(fresh(reply, Some(now)))
    }

    pub fn fetch(
        &mut self,
        activity: &str,
        mut addresses: Vec<(String, Renewal)>,
        get: Get,
        work: &Work,
    ) -> Result<()> {
        addresses.sort();
        addresses.dedup_by(|one, other| one.0 == other.0);
        addresses.retain(|(address, _)| !self.had.contains_key(address));
        let done = AtomicUsize::new(0);
        let one = |(address, renewal): &(String, Renewal)| {
            work.check()?;
            work.advanced(activity, done.fetch_add(1, Ordering::Relaxed), addresses.len());
            self.one(address, renewal, get)
        };
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(AT_ONCE).build().map_err(Error::other)?;
        let replies = pool.install(|| {
            addresses.par_iter().with_max_len(1).map(one).collect::<Result<Vec<_>>>()
        })?;
        for ((address, _), outcome) in addresses.into_iter().zip(replies) {
            let Outcome { reply, fetched_at, stale, is_outdated } = outcome;
            let fetched_at = fetched_at.filter(|_| matches!(reply, Reply::Body(_)));
            self.fetched_at.extend(fetched_at.map(|time| (address.clone(), time)));
            self.outdated.extend(is_outdated.then(|| address.clone()));
            self.stale.extend(stale.map(|why| (address.clone(), why)));
            self.had.insert(address, reply);
        }
        Ok(())
    }

    pub fn json(&self, address: &str) -> Known<Value> {
        self.had.get(address).ok_or("it was not asked for")?.json()
    }
}
