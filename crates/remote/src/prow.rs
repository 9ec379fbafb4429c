//! A Prow job's runs, from the bucket that it leaves them in.

use std::io::Read;

use driftbook_model::{Error, Remedy, Result, Work};

use crate::{
    Connection,
    http::{Reply, Request, refused, unreachable},
    source::below,
};

const MAX_PAGES: usize = 500;
/// Where OpenShift's jobs write.
const DEFAULT_BUCKET: &str = "test-platform-results-public";
/// Where they wrote until September 2026.
const CLOSED_BUCKET: &str = "test-platform-results";

pub struct Prow(pub Connection);

pub struct Build {
    pub id: String,
    /// Its folder, or for a presubmit the file that names the folder.
    place: String,
}

impl Prow {
    pub fn bucket(&self) -> &str {
        self.0.source.bucket.as_deref().unwrap_or(DEFAULT_BUCKET)
    }

    fn refusal(&self, reply: &mut Reply) -> Error {
        let (name, is_closed) = (&self.0.name, self.bucket() == CLOSED_BUCKET);
        match refused(name, reply) {
            error if is_closed && [401, 403].contains(&reply.status) => error.help(format!(
                "{CLOSED_BUCKET} is closed to the public. New runs are in the bucket {DEFAULT_BUCKET}; \
                 for older ones, {}",
 Remedy::SignInToBucket.of(name)
            )),
            error => error,
        }
    }

    fn get(&self, object: Option<&str>, query: &[(&str, &str)], work: &Work) -> Result<Reply> {
        let url = self.0.source.base()?;
        let missing: &[_] = if url.path().trim_end_matches('/').ends_with("/storage/v1") {
            &[]
        } else {
            &["storage", "v1"]
        };
        let path = missing.iter().copied().chain(["b", self.bucket(), "o"]).chain(object);
        let mut url = below(url, path);
        url.query_pairs_mut().extend_pairs(query);
        let request = if object.is_some() { Request::download(url) } else { Request::get(url) };
        self.0.send(&request, |reply| reply.is_transient(), work)
    }

    /// The names of objects and of folders.
    fn list(&self, query: &[(&str, &str)], work: &Work) -> Result<Vec<String>> {
        let (mut names, mut token) = (Vec::new(), None::<String>);
        for _ in 0..MAX_PAGES {
            let query: Vec<_> = query
                .iter()
                .copied()
                .chain(token.as_deref().map(|token| ("pageToken", token)))
                .collect();
            let mut reply = self.get(None, &query, work)?;
            let page = reply
                .json()
                .filter(|page| reply.is_success() && page.is_object())
                .ok_or_else(|| self.refusal(&mut reply))?;
            let listed = |key: &str| page[key].as_array().into_iter().flatten();
            names.extend(
                listed("items")
                    .map(|item| &item["name"])
                    .chain(listed("prefixes"))
                    .filter_map(|name| name.as_str().map(String::from)),
            );
            token = page["nextPageToken"].as_str().map(String::from);
            if token.is_none() {
                return Ok(names);
            }
        }
        Err(unreachable(format!("{} lists more than {MAX_PAGES} pages", self.0.name)))
    }

    pub fn probe(&self, work: &Work) -> Result<()> {
        self.list(&[("prefix", "logs"), ("delimiter", "/")], work).map(drop)
    }

    /// None where there is no such object.
    pub fn read(&self, name: &str, work: &Work) -> Result<Option<Vec<u8>>> {
        let (mut reply, mut bytes) = (self.get(Some(name), &[("alt", "media")], work)?, Vec::new());
        match reply.status {
            404 => Ok(None),
            200 => {
                reply.reader().read_to_end(&mut bytes).map(|_| Some(bytes)).map_err(Error::other)
            }
            _ => Err(self.refusal(&mut reply)),
        }
    }

    /// Newest first.
    pub fn builds(&self, job: &str, work: &Work) -> Result<Vec<Build>> {
        work.doing(&format!("Listing the runs of {job}"));
        for (prefix, end) in
            [(format!("logs/{job}/"), "/"), (format!("pr-logs/directory/{job}/"), ".txt")]
        {
            let build = |place: String| {
                let id = place
                    .strip_prefix(&prefix)?
                    .strip_suffix(end)
                    .filter(|id| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit()))?;
                Some(Build { id: id.into(), place: place.clone() })
            };
            let mut builds: Vec<_> = self
                .list(&[("prefix", &prefix), ("delimiter", "/")], work)?
                .into_iter()
                .filter_map(build)
                .collect();
            builds.sort_by(|one, other| (other.id.len(), &other.id).cmp(&(one.id.len(), &one.id)));
            if !builds.is_empty() {
                return Ok(builds);
            }
        }
        Err(Error::input(format!("the bucket {} has no run of the job {job}", self.bucket()))
            .help("give the job's whole name"))
    }

    /// It ends with a slash.
    pub fn folder(&self, build: &Build, work: &Work) -> Result<String> {
        if build.place.ends_with('/') {
            return Ok(build.place.clone());
        }
        let pointer = String::from_utf8_lossy(&self.read(&build.place, work)?.unwrap_or_default())
            .trim()
            .to_owned();
        let folder = pointer
            .strip_prefix(&format!("gs://{}/", self.bucket()))
            .map(|folder| format!("{}/", folder.trim_end_matches('/')));
        folder.ok_or_else(|| unreachable(format!("{} does not point into the bucket", build.place)))
    }

    /// The names of a run's JUnit files, within its folder.
    pub fn reports(&self, folder: &str, work: &Work) -> Result<Vec<String>> {
        let names = self.list(&[("prefix", folder), ("matchGlob", "**junit**.xml")], work)?;
        let within = names.iter().filter_map(|name| name.strip_prefix(folder));
        Ok(within
            .filter(|name| name.contains("junit") && name.ends_with(".xml"))
            .map(String::from)
            .collect())
    }
}
