//! Which secret a source gets, if it may get any.

use std::{
    env, iter,
    process::{Command, Stdio},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use driftbook_model::{Error, Remedy, Result, Work};
use secrecy::{ExposeSecret, SecretString};

use crate::{
    Auth, Http, Source, SourceKind,
    google::{Google, SIGN_IN},
    http::{Reply, Request, check_private, unreachable},
    secrets::{Keyring, variable},
};

const KEYRING: &str = "the keyring";
const NOBODY: &str = "nothing: it was sent no credentials";

enum Credential {
    None,
    Secret(SecretString),
    Google(Google),
}

/// A source with its credentials. There is none while offline, nor for a host that may not have them.
pub struct Connection {
    pub(crate) http: Http,
    pub name: String,
    pub(crate) source: Source,
    credential: Credential,
    /// Where the credentials came from, in words.
    pub signed_in_by: String,
}

impl Connection {
    /// `is_approved` says that this user has named the source's host. It sends the source nothing.
    pub fn open(
        http: &Http,
        name: &str,
        source: &Source,
        is_approved: bool,
        work: &Work,
    ) -> Result<Self> {
        // The keyring is reached through a socket, so this comes first.
        http.check(work)?;
        let (mut credential, mut signed_in_by) = find(name, source)?;
        let origin = source.origin()?;
        // That gcloud is installed does not mean that anyone has signed in to it, and an emulator needs nobody to.
        if let Credential::Google(gcloud @ Google::Gcloud(..)) = &credential
            && source.auth.is_none()
            && !source.is_at_usual_host()
            && gcloud.token(http, false, work).is_err()
        {
            (credential, signed_in_by) = (Credential::None, NOBODY.into());
        }
        match credential {
            Credential::None
                if source.kind == SourceKind::BigQuery && source.is_at_usual_host() =>
            {
                return Err(unreachable(format!("there are no Google credentials for {name}"))
                    .help(Remedy::SignInToGoogle.of(name)));
            }
            Credential::None => (),
            _ if source.is_trusted(is_approved)? => check_private(&source.base()?)?,
            _ => {
                let message = format!(
                    "this workspace sends {name} to {origin}, \
                     which you have not approved for your credentials"
                );
                let help = Remedy::TrustHost.of(name);
                return Err(unreachable(message).help(help));
            }
        }
        let is_default =
            source.auth.is_none() && ![KEYRING, &variable(name)].contains(&&*signed_in_by);
        if let Credential::Google(google) = &credential
            && is_default
            && let Some(gcloud) = google.replacement(http, work)?
        {
            signed_in_by = format!("gcloud, since Google turns down {signed_in_by}");
            credential = Credential::Google(gcloud);
        }
        Ok(Self {
            http: http.clone(),
            name: name.into(),
            source: source.clone(),
            credential,
            signed_in_by,
        })
    }

    /// What to do when Google turns its credentials down.
    pub(crate) fn renewal(&self) -> String {
        match &self.credential {
            Credential::None => SIGN_IN.into(),
            Credential::Secret(_) => renewal_of_secret(&self.name, &self.signed_in_by),
            Credential::Google(google) => google.renewal().into(),
        }
    }

    pub fn origin(&self) -> Result<String> {
        self.source.origin()
    }

    /// Signs the request. A token that is turned down is renewed once, where it can be.
    pub(crate) fn send(
        &self,
        request: &Request,
        is_transient: impl Fn(&mut Reply) -> bool,
        work: &Work,
    ) -> Result<Reply> {
        let reply = self.http.send(&self.signed(request, false, work)?, &is_transient, work)?;
        if reply.status != 401 || !matches!(self.credential, Credential::Google(_)) {
            return Ok(reply);
        }
        self.http.send(&self.signed(request, true, work)?, is_transient, work)
    }

    fn signed(&self, request: &Request, renew: bool, work: &Work) -> Result<Request> {
        let mut request = request.clone();
        let secret = match &self.credential {
            Credential::None => return Ok(request),
            Credential::Secret(secret) => secret.clone(),
            Credential::Google(google) => {
                request.headers.extend(
                    google.quota_project().map(|project| ("x-goog-user-project", project.into())),
                );
                google.token(&self.http, renew, work)?
            }
        };
        request.headers.push(match self.source.kind {
            // Grafana Cloud takes the stack's id as the user.
            SourceKind::Pyroscope if self.source.user.is_some() => {
                let encoded = BASE64_STANDARD.encode(format!(
                    "{}:{}",
                    self.source.user.as_deref().unwrap_or_default(),
                    secret.expose_secret()
                ));
                request.secrets.push(encoded.as_str().into());
                ("authorization", format!("Basic {encoded}").into())
            }
            SourceKind::ClickHouse => ("x-clickhouse-key", secret.clone()),
            _ => ("authorization", format!("Bearer {}", secret.expose_secret()).into()),
        });
        request.secrets.push(secret);
        Ok(request)
    }
}

/// `place` is the keyring or a variable. Either hides the machine's own Google credentials.
fn renewal_of_secret(name: &str, place: &str) -> String {
    if place == KEYRING {
        Remedy::RenewSecret.of(name)
    } else {
        format!("put a new one in {place}, or unset it and {SIGN_IN}")
    }
}

fn find(name: &str, source: &Source) -> Result<(Credential, String)> {
    let is_google = source.kind == SourceKind::BigQuery;
    let given = |secret: &str, place: String| -> Result<_, Error> {
        let is_key = is_google && secret.starts_with('{');
        Ok((
            if is_key {
                Credential::Google(Google::from_key(
                    &place,
                    secret,
                    &renewal_of_secret(name, &place),
                )?)
            } else {
                Credential::Secret(secret.into())
            },
            place,
        ))
    };
    let nothing = || Ok((Credential::None, NOBODY.into()));
    if source.auth == Some(Auth::None) {
        return nothing();
    }
    if let Some(secret) = env::var(variable(name)).ok().filter(|secret| !secret.trim().is_empty()) {
        return given(secret.trim(), variable(name));
    }
    if source.auth.is_none()
        && let Some(secret) = Keyring::of(name, source)?.get()?
    {
        return given(secret.expose_secret(), KEYRING.into());
    }
    if source.kind == SourceKind::GitHub
        && source.is_at_usual_host()
        && let Some((token, place)) = github_token()
    {
        return given(token.trim(), place.into());
    }
    match Google::find(source.auth).filter(|_| is_google).transpose()? {
        Some((google, place)) => Ok((Credential::Google(google), place)),
        None => nothing(),
    }
}

/// What the `gh` program would use. It is for github.com alone.
fn github_token() -> Option<(String, &'static str)> {
    let from_program = || {
        let output = Command::new("gh")
            .args(["auth", "token", "--hostname", "github.com"])
            .stdin(Stdio::null())
            .output()
            .ok()?;
        Some((String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?, "gh"))
    };
    let variables = ["GH_TOKEN", "GITHUB_TOKEN"]
        .into_iter()
        .filter_map(|name| Some((env::var(name).ok()?, name)));
    variables
        .chain(iter::once_with(from_program).flatten())
        .find(|(token, _)| !token.trim().is_empty())
}
