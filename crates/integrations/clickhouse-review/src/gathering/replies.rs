//! Replies are kept one file each as they come, so a review resumes where it stopped and can be made again offline.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use crate::perf_ci::Known;
use driftbook_model::{Digest, Error, ErrorKind, IoContext, Result, Work};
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
}

impl Replies {
    pub fn new(folder: PathBuf, save: Save, is_offline: bool, refresh: bool) -> Self {
        Self { folder, save, is_offline, refresh, had: BTreeMap::new(), stale: BTreeMap::new() }
    }

    fn path(&self, address: &str) -> PathBuf {
        self.folder.join(Digest::of("reply").and(address).id()).with_extension("json.zst")
    }

    fn kept(&self, address: &str) -> Option<Reply> {
        let (_, reply): (String, _) = serde_json::from_slice(
            &zstd::decode_all(fs::File::open(self.path(address)).ok()?).ok()?,
        )
        .ok()?;
        Some(reply)
    }

    /// Also gives why it is stale, if it is.
    fn one(&self, address: &str, renews: bool, get: Get) -> Result<(Reply, Option<String>)> {
        let kept = self.kept(address);
        let is_settled =
            |reply: &Reply| matches!(reply, Reply::NotAvailable) || reply.json().is_ok();
        let is_due = renews || self.refresh || !kept.as_ref().is_some_and(is_settled);
        if self.is_offline || !is_due {
            return Ok((
                kept.unwrap_or(Reply::Failed(
                    "it was never fetched, and Driftbook is offline".into(),
                )),
                None,
            ));
        }
        let reply = match get(address) {
            Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
            Err(error) => Reply::Failed(error.message),
            Ok(body) => body.map_or(Reply::NotAvailable, Reply::Body),
        };
        // What has been had is never given up for what cannot be had any more.
        if let (Err(why), Some(kept)) = (reply.json(), kept.filter(|kept| kept.json().is_ok())) {
            return Ok((kept, Some(why)));
        }
        let (path, text) =
            (self.path(address), serde_json::to_vec(&(address, &reply)).map_err(Error::other)?);
        (self.save)(&path, &zstd::encode_all(text.as_slice(), 3).cannot("write", &path)?)?;
        Ok((reply, None))
    }

    /// `renews` is for what changes with time, and is asked for at every review.
    pub fn fetch(
        &mut self,
        activity: &str,
        mut addresses: Vec<String>,
        renews: bool,
        get: Get,
        work: &Work,
    ) -> Result<()> {
        addresses.sort();
        addresses.dedup();
        addresses.retain(|address| !self.had.contains_key(address));
        let done = AtomicUsize::new(0);
        let one = |address: &String| {
            work.check()?;
            work.advanced(activity, done.fetch_add(1, Ordering::Relaxed), addresses.len());
            self.one(address, renews, get)
        };
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(AT_ONCE).build().map_err(Error::other)?;
        let replies = pool.install(|| {
            addresses.par_iter().with_max_len(1).map(one).collect::<Result<Vec<_>>>()
        })?;
        for (address, (reply, stale)) in addresses.into_iter().zip(replies) {
            self.stale.extend(stale.map(|why| (address.clone(), why)));
            self.had.insert(address, reply);
        }
        Ok(())
    }

    pub fn json(&self, address: &str) -> Known<Value> {
        self.had.get(address).ok_or("it was not asked for")?.json()
    }
}
