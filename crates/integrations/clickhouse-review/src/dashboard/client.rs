//! The performance dashboard and its artifacts. Both are public, so no credentials are sent.

use std::io::{self, Write};

use driftbook_model::{Error, Result, Work};
use url::Url;

use driftbook_remote::{Http, Request, Source, below, unreachable};

const DEFAULT_ARTIFACTS: &str = "https://s3.amazonaws.com/clickhouse-test-reports";

pub struct PerfCi {
    http: Http,
    api: Url,
    /// None for a dashboard of one's own that names no place for them.
    artifacts: Option<Url>,
}

impl PerfCi {
    pub fn new(http: &Http, source: &Source) -> Result<Self> {
        let artifacts = source
            .artifacts_url
            .clone()
            .or(source.is_at_usual_host().then(|| DEFAULT_ARTIFACTS.into()));
        let artifacts =
            artifacts.map(|url| Source { url: Some(url), ..source.clone() }.base()).transpose()?;
        Ok(Self { http: http.clone(), api: source.base()?, artifacts })
    }

    pub fn endpoint(&self, segments: &[impl AsRef<str>], query: &[(&str, &str)]) -> String {
        let mut url = below(self.api.clone(), segments);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url.into()
    }

    /// The page for people that goes with an endpoint.
    pub fn page(&self, segments: &[impl AsRef<str>], query: &[(&str, &str)]) -> String {
        self.endpoint(segments, query).replacen("/api/v1/", "/", 1)
    }

    pub fn origin(&self) -> String {
        self.api.origin().ascii_serialization()
    }

    pub fn artifact(&self, segments: &[&str]) -> Option<String> {
        Some(below(self.artifacts.clone()?, segments).into())
    }

    /// Says whether there is such a thing. An address from a reply is followed only on the source's own hosts.
    pub fn download(&self, address: &str, out: &mut dyn Write, work: &Work) -> Result<bool> {
        let is_own = |url: &Url| {
            [&self.api].into_iter().chain(&self.artifacts).any(|base| base.origin() == url.origin())
        };
        let url = Url::parse(address).ok().filter(is_own).ok_or_else(|| {
            unreachable(format!("{address} is not on the source's host, and was not followed"))
        })?;
        // S3 answers 403 for what it does not have.
        let is_artifact = !address.starts_with(self.api.as_str());
        let request = if is_artifact { Request::download(url) } else { Request::get(url) };
        let mut reply = self.http.send(&request, |reply| reply.is_transient(), work)?;
        match reply.status {
            404 | 410 => Ok(false),
            403 if is_artifact => Ok(false),
            _ if reply.is_success() => {
                io::copy(&mut reply.reader(), out).map(|_| true).map_err(Error::other)
            }
            _ => Err(unreachable(reply.described())),
        }
    }
}
