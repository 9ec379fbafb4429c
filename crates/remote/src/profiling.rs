//! Pyroscope, and any address that answers with a profile.

use std::{
    io::{self, Write},
    time::Duration,
};

use driftbook_model::{Error, Result, Time, Work};
use serde_json::{Value, json};
use url::Url;

use crate::{
    Connection, Http, Source, SourceKind,
    http::{Reply, Request, refused, unreachable},
    source::below,
};

impl Connection {
    pub fn base(&self) -> Result<Url> {
        self.source.base()
    }

    /// Posts `body` as JSON, or gets where there is none.
    pub fn call(
        &self,
        base: Url,
        path: &[&str],
        body: Option<&Value>,
        tenant_header: &'static str,
        work: &Work,
    ) -> Result<Reply> {
        let url = below(base, path);
        let mut request = body.map_or(Request::get(url.clone()), |body| {
            Request::post(url, "application/json", body.to_string())
        });
        request.headers.extend(
            self.source.tenant.iter().map(|tenant| (tenant_header, tenant.as_str().into())),
        );
        self.send(&request, |reply| reply.is_transient(), work)
    }
}

pub struct Pyroscope(pub Connection);

impl Pyroscope {
    fn ask(&self, method: &str, body: &Value, work: &Work) -> Result<Reply> {
        self.0.call(
            self.0.base()?,
            &["querier.v1.QuerierService", method],
            Some(body),
            "x-scope-orgid",
            work,
        )
    }

    pub fn profile_types(&self, work: &Work) -> Result<Value> {
        let mut reply = self.ask("ProfileTypes", &json!({}), work)?;
        reply.json().filter(|_| reply.is_success()).ok_or_else(|| refused(&self.0.name, &mut reply))
    }

    /// pprof as JSON. It is never cut to a number of nodes, as a flame graph would be.
    pub fn merged(
        &self,
        profile_type: &str,
        selector: &str,
        [start, end]: [Time; 2],
        work: &Work,
    ) -> Result<Value> {
        work.doing("Asking Pyroscope");
        let mut body = json!({
            "profileTypeID": profile_type,
            "labelSelector": selector,
            "start": start.micros() / 1000,
            "end": end.micros() / 1000,
        });
        let mut reply = self.ask("SelectMergeProfile", &body, work)?;
        // Newer servers have only the method that took its place.
        if [404, 501].contains(&reply.status) {
            body["format"] = "PROFILE_FORMAT_PPROF".into();
            reply = self.ask("SelectMergeStacktraces", &body, work)?;
        }
        let mut answer = reply
            .json()
            .filter(|_| reply.is_success())
            .ok_or_else(|| refused(&self.0.name, &mut reply))?;
        Ok(answer.pointer_mut("/pprof/profile").map(Value::take).unwrap_or(answer))
    }
}

impl Http {
    /// With no credentials. A Go server answers only when it has profiled for the seconds in the address.
    pub fn download(&self, address: &str, out: &mut dyn Write, work: &Work) -> Result<()> {
        let url =
            Source { url: Some(address.into()), ..Source::usual(SourceKind::Pyroscope) }.base()?;
        let seconds = url
            .query_pairs()
            .find(|(name, _)| name == "seconds")
            .and_then(|(_, seconds)| seconds.parse().ok());
        work.doing(&format!("Downloading {address}"));
        let request = Request {
            extra_wait: Duration::from_secs(seconds.unwrap_or(0_u32).into()),
            ..Request::download(url)
        };
        // Go answers 500 while another profile is running, which a retry would only queue behind.
        let mut reply =
            self.send(&request, |reply| reply.is_transient() && reply.status != 500, work)?;
        if !reply.is_success() {
            return Err(unreachable(format!("{address}: {}", reply.described())));
        }
        io::copy(&mut reply.reader(), out).map(drop).map_err(Error::other)
    }
}
