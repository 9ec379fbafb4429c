//! The one way out: every request gets the same timeouts, retries, cancellation and offline switch.

use std::{
    env,
    error::Error as _,
    io::{BufRead, BufReader, Read, Seek, SeekFrom, Write},
    iter,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use backon::{BackoffBuilder, ExponentialBuilder};
use driftbook_model::{Error, ErrorKind, Remedy, Result, Time, Work, units::quantity};
use reqwest::{
    Client, Method,
    header::{HeaderMap, HeaderValue},
    redirect,
};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::SpooledTempFile;
use tokio::{runtime::Runtime, time};
use url::{Host, Url};

const RETRIES: usize = 4;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a server may stay silent, unless `DRIFTBOOK_HTTP_TIMEOUT` gives other seconds.
const SILENCE: Duration = Duration::from_secs(120);
/// A server that asks for a longer pause is not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// The limits on a reply, after decompression: one that is parsed whole, a file, and rows that are read in turn.
const MAX_ANSWER_BYTES: u64 = 128_000_000;
const MAX_FILE_BYTES: u64 = 1_000_000_000;
pub(crate) const MAX_STREAMED_BYTES: u64 = 8_000_000_000;
/// A longer reply goes to a temporary file.
const IN_MEMORY: usize = 16 << 20;
/// How much of its end may explain why a reply broke off.
const TAIL_BYTES: u64 = 32 << 10;

#[derive(Clone, Default)]
pub struct Http {
    offline: Arc<AtomicBool>,
}

#[derive(Clone)]
pub struct Request {
    pub url: Url,
    pub headers: Vec<(&'static str, SecretString)>,
    /// Makes it a POST: the content type, and the content.
    pub body: Option<(&'static str, SecretString)>,
    /// In place of GET or POST.
    pub method: Option<Method>,
    /// False where sending it twice may do a thing twice.
    pub is_repeatable: bool,
    /// What it carries that no message may repeat.
    pub secrets: Vec<SecretString>,
    /// How long the server is expected to be silent, beyond the usual limit.
    pub extra_wait: Duration,
    pub most_bytes: u64,
    /// Says, from the last bytes of a reply that breaks off, whether the server ended it on purpose. Such a reply is
    /// given as far as it came, and the request is not repeated.
    pub is_ended_on_purpose: fn(&[u8]) -> bool,
}

pub struct Reply {
    pub status: u16,
    /// See [`Request::is_ended_on_purpose`].
    pub(crate) is_cut: bool,
    headers: HeaderMap,
    body: SpooledTempFile,
    secrets: Vec<SecretString>,
}

pub fn unreachable(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unreachable, message)
}

/// What the source `name` said against a request.
pub fn refused(name: &str, reply: &mut Reply) -> Error {
    let body = reply.json().unwrap_or_default();
    let said = [
        &body["error"]["details"],
        &body["error"]["description"],
        &body["error"]["message"],
        &body["message"],
    ]
    .into_iter()
    .find_map(Value::as_str);
    let message = format!(
        "{name}: {}",
        said.map(|said| reply.without_secrets(said)).unwrap_or_else(|| reply.described())
    );
    match reply.status {
        400 | 404 | 422 => Error::input(message),
        401 | 403 => unreachable(message).help(Remedy::SignIn.of(name)),
        _ => unreachable(message),
    }
}

impl Request {
    pub fn get(url: Url) -> Self {
        Self {
            url,
            headers: Vec::new(),
            body: None,
            method: None,
            is_repeatable: true,
            secrets: Vec::new(),
            extra_wait: Duration::ZERO,
            most_bytes: MAX_ANSWER_BYTES,
            is_ended_on_purpose: |_| false,
        }
    }

    pub fn download(url: Url) -> Self {
        Self { most_bytes: MAX_FILE_BYTES, ..Self::get(url) }
    }

    pub fn post(url: Url, content_type: &'static str, body: String) -> Self {
        Self { body: Some((content_type, body.into())), ..Self::get(url) }
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn is_transient(&self) -> bool {
        [408, 429, 500, 502, 503, 504].contains(&self.status)
    }

    pub fn reader(&mut self) -> impl BufRead {
        // A failure to rewind shows as an empty reply, which no caller takes for an answer.
        self.body.rewind().ok();
        BufReader::new(&mut self.body)
    }

    fn bytes(&mut self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader().take(MAX_ANSWER_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    pub fn json(&mut self) -> Option<Value> {
        serde_json::from_slice(&self.bytes()?).ok()
    }

    /// None unless it is a JSON object of that shape.
    pub fn object<T: DeserializeOwned>(&mut self) -> Option<T> {
        let bytes = self.bytes().filter(|bytes| bytes.trim_ascii_start().starts_with(b"{"))?;
        serde_json::from_slice(&bytes).ok()
    }

    /// The first 64 kB, as text.
    pub fn start(&mut self) -> String {
        let mut start = Vec::new();
        self.reader().take(64 << 10).read_to_end(&mut start).ok();
        String::from_utf8_lossy(&start).trim().into()
    }

    /// A proxy may answer for any address, and with success.
    fn unless_web_page(mut self, host: &str) -> Result<Self> {
        let start = self.start().to_ascii_lowercase();
        if self.is_success() && (start.starts_with("<!doctype html") || start.starts_with("<html"))
        {
            return Err(unreachable(format!(
                "{host} answered with a web page, perhaps to sign in to a proxy"
            ))
            .help("check the address, and whether a browser has to sign in first"));
        }
        Ok(self)
    }

    /// Servers quote what they were sent.
    pub fn without_secrets(&self, text: &str) -> String {
        let secrets = self
            .secrets
            .iter()
            .map(ExposeSecret::expose_secret)
            .filter(|secret| !secret.is_empty());
        secrets.fold(text.into(), |text, secret| text.replace(secret, "[secret]"))
    }

    /// What the server said, for a reply that is not what was expected.
    pub fn described(&mut self) -> String {
        let start = self.start();
        let text = self.without_secrets(&start);
        let is_page = text.starts_with('<');
        let said = match self.status {
            300..=399 => "a redirect to another host, which is not followed".into(),
            404 | 410 if is_page || text.is_empty() => "nothing is at this address".into(),
            200..=299 | 401 | 403 | 407 | 511 if is_page => {
                "a web page, perhaps to sign in to a proxy".into()
            }
            _ if is_page => "an error page".into(),
            _ => text.chars().take(600).collect::<String>(),
        };
        format!("HTTP {}: {said}", self.status)
    }

    fn retry_after(&self) -> Option<Duration> {
        // GitHub gives the time at which its limit lifts, and else wants a minute.
        let reset = self
            .header("x-ratelimit-reset")
            .filter(|_| self.header("x-ratelimit-remaining") == Some("0"));
        if let Some(reset) = reset
            .filter(|_| self.header("retry-after").is_none())
            .and_then(|reset| reset.parse::<Time>().ok())
        {
            return Some(Duration::from_micros(
                (reset.micros() - Time::now().micros()).max(0) as u64
            ));
        }
        let is_github =
            self.header("x-ratelimit-remaining").is_some() && [403, 429].contains(&self.status);
        let text = self.header("retry-after").or(is_github.then_some("60"))?.trim();
        let until = || Some(text.parse::<Time>().ok()?.micros() - Time::now().micros());
        text.parse()
            .ok()
            .map(Duration::from_secs)
            .or_else(|| Some(Duration::from_micros(until()?.max(0) as u64)))
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        other => other == Some(Host::Domain("localhost")),
    }
}

pub(crate) fn check_private(url: &Url) -> Result<()> {
    if url.scheme() == "https" || is_loopback(url) {
        return Ok(());
    }
    Err(unreachable(format!(
        "credentials are not sent to {} over plain HTTP",
        url.host_str().unwrap_or_default()
    ))
    .help("use an https address"))
}

fn runtime() -> Result<&'static Runtime> {
    static RUNTIME: OnceLock<Result<Runtime>> = OnceLock::new();
    let start = || {
        tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .map_err(Error::other)
    };
    RUNTIME.get_or_init(start).as_ref().map_err(Clone::clone)
}

/// Loopback goes past any proxy, which would otherwise see credentials in the clear.
fn client(url: &Url) -> Result<&'static Client> {
    static CLIENTS: [OnceLock<Result<Client>>; 2] = [OnceLock::new(), OnceLock::new()];
    let make = || {
        let same_origin = redirect::Policy::custom(|attempt| {
            let stays =
                attempt.previous().iter().all(|earlier| earlier.origin() == attempt.url().origin());
            if stays && attempt.previous().len() < 5 { attempt.follow() } else { attempt.stop() }
        });
        let builder = Client::builder().connect_timeout(CONNECT_TIMEOUT).redirect(same_origin);
        // Google compresses only for agents that name gzip.
        let builder =
            builder.user_agent(concat!("driftbook/", env!("CARGO_PKG_VERSION"), " (gzip)"));
        if is_loopback(url) { builder.no_proxy() } else { builder }
            .build()
            .map_err(|cause| unreachable(innermost(&cause)))
    };
    CLIENTS[usize::from(is_loopback(url))].get_or_init(make).as_ref().map_err(Clone::clone)
}

fn innermost(cause: &reqwest::Error) -> String {
    iter::successors(cause.source(), |cause| (*cause).source())
        .last()
        .map_or("the request failed".into(), ToString::to_string)
}

/// Why one attempt brought no reply.
enum Lost {
    Silent(Duration),
    Network(String),
    Final(Error),
}

impl From<reqwest::Error> for Lost {
    fn from(cause: reqwest::Error) -> Self {
        match innermost(&cause) {
            cause if cause.contains("certificate") => {
                Self::Final(unreachable(cause).help(
                    "add the issuer to the system's certificates, or name it in SSL_CERT_FILE",
                ))
            }
            cause => Self::Network(cause),
        }
    }
}

impl Http {
    pub fn set_offline(&self, offline: bool) {
        self.offline.store(offline, Ordering::Relaxed);
    }

    pub fn is_offline(&self) -> bool {
        self.offline.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self, work: &Work) -> Result<()> {
        work.check()?;
        if self.is_offline() {
            Err(unreachable("this needs the network, and Driftbook is offline"))
        } else {
            Ok(())
        }
    }

    /// Gives up on `task` as soon as the work is cancelled or the switch is thrown.
    pub(crate) fn watch<T>(&self, work: &Work, task: impl Future<Output = T>) -> Result<T> {
        self.check(work)?;
        let stopped = async {
            loop {
                time::sleep(Duration::from_millis(40)).await;
                self.check(work)?;
            }
        };
        runtime()?.block_on(async {
            tokio::select! { value = task => Ok(value), stop = stopped => stop }
        })
    }

    pub(crate) fn pause(&self, length: Duration, work: &Work) -> Result<()> {
        self.watch(work, async { time::sleep(length).await })
    }

    /// Repeats the request after a network fault, or while `is_transient` says so of its reply. The
    /// last reply is given whatever its status. One that is not repeatable is sent once.
    pub fn send(
        &self,
        request: &Request,
        is_transient: impl Fn(&mut Reply) -> bool,
        work: &Work,
    ) -> Result<Reply> {
        if !request.secrets.is_empty() {
            check_private(&request.url)?;
        }
        let host = request.url.host_str().unwrap_or_default();
        let backoff =
            ExponentialBuilder::new().with_min_delay(Duration::from_millis(200)).with_jitter();
        let retries = if request.is_repeatable { RETRIES } else { 0 };
        let (mut pauses, mut was_silent) = (backoff.with_max_times(retries).build(), false);
        loop {
            let (asked, outcome) = match self.watch(work, attempt(request))? {
                Ok(mut reply) => match is_transient(&mut reply) {
                    true => (reply.retry_after(), Ok(reply)),
                    false => return reply.unless_web_page(host),
                },
                Err(Lost::Final(error)) => return Err(error.within(host)),
                Err(Lost::Network(cause)) => {
                    (None, Err(unreachable(format!("cannot reach {host}: {cause}"))))
                }
                Err(Lost::Silent(length)) => {
                    let error =
                        unreachable(format!("{host} was silent for {} s", length.as_secs()))
                            .help("narrow the dates, or raise DRIFTBOOK_HTTP_TIMEOUT");
                    // Each try is so long that there are only two.
                    if std::mem::replace(&mut was_silent, true) {
                        return Err(error);
                    }
                    (None, Err(error))
                }
            };
            let Some(pause) = pauses.next().map(|own| asked.map_or(own, |asked| asked.max(own)))
            else {
                return outcome;
            };
            if pause > LONGEST_PAUSE {
                return Err(unreachable(format!(
                    "{host} asks to be left alone for {} s",
                    pause.as_secs()
                ))
                .help("try again then"));
            } else if pause.as_secs() >= 1 {
                work.waiting(&format!("Trying {host} again in {} s", pause.as_secs()));
            }
            self.pause(pause, work)?;
        }
    }
}

async fn attempt(request: &Request) -> Result<Reply, Lost> {
    let silence = env::var("DRIFTBOOK_HTTP_TIMEOUT")
        .ok()
        .and_then(|seconds| seconds.parse().ok())
        .map_or(SILENCE, Duration::from_secs)
        .saturating_add(request.extra_wait);
    let usual = if request.body.is_some() { Method::POST } else { Method::GET };
    let method = request.method.clone().unwrap_or(usual);
    let mut builder =
        client(&request.url).map_err(Lost::Final)?.request(method, request.url.clone());
    for (name, value) in &request.headers {
        let not_text = |_| {
            Lost::Final(unreachable(format!(
                "the value for {name} has a character that a header cannot hold"
            )))
        };
        let mut value = HeaderValue::from_str(value.expose_secret()).map_err(not_text)?;
        value.set_sensitive(true);
        builder = builder.header(*name, value);
    }
    if let Some((content_type, body)) = &request.body {
        builder =
            builder.header("content-type", *content_type).body(body.expose_secret().to_owned());
    }

    let mut response =
        time::timeout(silence, builder.send()).await.map_err(|_| Lost::Silent(silence))??;
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let check = |length: u64| {
        let limit = || quantity(request.most_bytes as f64, "B");
        let too_long = || unreachable(format!("the reply is over the limit of {}", limit()));
        if length > request.most_bytes { Err(Lost::Final(too_long())) } else { Ok(()) }
    };
    check(response.content_length().unwrap_or(0))?;
    let (mut body, mut length) = (SpooledTempFile::new(IN_MEMORY), 0);
    let is_cut = loop {
        let next = time::timeout(silence, response.chunk()).await;
        let chunk = match next.map_err(|_| Lost::Silent(silence))? {
            Ok(Some(chunk)) => chunk,
            Ok(None) => break false,
            Err(_) if (request.is_ended_on_purpose)(&tail(&mut body, length)) => break true,
            Err(cause) => return Err(cause.into()),
        };
        length += chunk.len() as u64;
        check(length)?;
        body.write_all(&chunk).map_err(|cause| {
            Lost::Final(Error::other(format!("cannot keep the reply: {cause}")))
        })?;
    };
    Ok(Reply { status, is_cut, headers, body, secrets: request.secrets.clone() })
}

fn tail(body: &mut SpooledTempFile, length: u64) -> Vec<u8> {
    let mut tail = Vec::new();
    let start = SeekFrom::Start(length.saturating_sub(TAIL_BYTES));
    body.seek(start).and_then(|_| body.read_to_end(&mut tail)).ok();
    tail
}
