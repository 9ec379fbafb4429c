//! Google's access tokens. The cloud metadata address is never asked.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use driftbook_model::{Digest, Result, Time, Work};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::json;
use url::{Url, form_urlencoded};

use crate::{
    Auth, Http,
    http::{Request, unreachable},
};

const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
const SCOPE: &str = "https://www.googleapis.com/auth/bigquery";
pub const SIGN_IN: &str = "run `gcloud auth login`";
const RENEW_DEFAULT: &str = "run `gcloud auth application-default login`";
const KEY_VARIABLE: &str = "GOOGLE_APPLICATION_CREDENTIALS";
const USER_TOKEN: &[&str] = &["auth", "print-access-token"];
/// A token is given up this long before it expires.
const MARGIN: Duration = Duration::from_secs(60);
/// Google lets neither a token nor the assertion that asks for one last longer.
const MAX_LIFE_SECONDS: u32 = 3600;
/// gcloud does not say how long its token has left.
const GCLOUD_LIFE: Duration = Duration::from_secs(300);

/// Tokens live in memory only, by the digest of what they were made from.
static TOKENS: Mutex<BTreeMap<String, (SecretString, Instant)>> = Mutex::new(BTreeMap::new());

pub enum Google {
    Key(Box<Key>),
    /// The program, and the command that makes it print a token.
    Gcloud(PathBuf, &'static [&'static str]),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Key {
    r#type: String,
    token_uri: Option<String>,
    quota_project_id: Option<String>,
    client_id: String,
    client_secret: String,
    refresh_token: String,
    client_email: String,
    private_key: String,
    private_key_id: Option<String>,
    /// What to do when Google turns it down.
    #[serde(skip)]
    renewal: String,
}

fn default_credentials() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = || {
        Some(
            if cfg!(windows) { variable("APPDATA")? } else { dirs::home_dir()?.join(".config") }
                .join("gcloud"),
        )
    };
    let in_folder = || {
        Some(
            variable("CLOUDSDK_CONFIG")
                .or_else(usual)?
                .join("application_default_credentials.json"),
        )
    };
    variable(KEY_VARIABLE).or_else(|| in_folder().filter(|path| path.is_file()))
}

impl Google {
    /// The credentials on this machine, and where they are.
    pub fn find(auth: Option<Auth>) -> Option<Result<(Self, String)>> {
        match default_credentials().filter(|_| auth != Some(Auth::Gcloud)) {
            Some(path) => {
                Some(Self::from_file(&path).map(|google| (google, path.display().to_string())))
            }
            None if auth == Some(Auth::Adc) => None,
            None => Some(Ok((Self::gcloud_login()?, "gcloud".into()))),
        }
    }

    fn gcloud_login() -> Option<Self> {
        Some(Self::Gcloud(which::which("gcloud").ok()?, USER_TOKEN))
    }

    /// gcloud's own login, where it works and these are a user's credentials that Google turns down. Nothing takes
    /// the place of a service account, which was chosen for what it may do.
    pub fn replacement(&self, http: &Http, work: &Work) -> Result<Option<Self>> {
        let is_users = matches!(self, Self::Key(key) if key.r#type == "authorized_user");
        let Some(gcloud) = Self::gcloud_login().filter(|_| is_users) else { return Ok(None) };
        let is_refused = self.try_token(http, false, work)?.is_err();
        Ok((is_refused && gcloud.token(http, false, work).is_ok()).then_some(gcloud))
    }

    /// What to do when these credentials no longer work.
    pub fn renewal(&self) -> &str {
        match self {
            Self::Key(key) => &key.renewal,
            Self::Gcloud(_, USER_TOKEN) => SIGN_IN,
            Self::Gcloud(..) => RENEW_DEFAULT,
        }
    }

    fn from_file(path: &Path) -> Result<Self> {
        let place = path.display().to_string();
        let renewal = if env::var_os(KEY_VARIABLE).is_some_and(|named| Path::new(&named) == path) {
            format!("name a working key file in {KEY_VARIABLE}, or unset it and {SIGN_IN}")
        } else {
            format!("{RENEW_DEFAULT}, or delete {place} and {SIGN_IN}")
        };
        let text = fs::read_to_string(path)
            .map_err(|cause| unreachable(format!("cannot read {place}: {cause}")).help(&renewal))?;
        let is_for_gcloud = ["\"external_account", "\"impersonated_service_account\""]
            .iter()
            .any(|kind| text.contains(kind));
        match which::which("gcloud") {
            Ok(gcloud) if is_for_gcloud => {
                Ok(Self::Gcloud(gcloud, &["auth", "application-default", "print-access-token"]))
            }
            _ => Self::from_key(&place, &text, &renewal),
        }
    }

    pub fn from_key(place: &str, text: &str, renewal: &str) -> Result<Self> {
        // The parser's own message could quote a secret.
        let key: Key =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
                unreachable(format!(
                    "{place}, line {}: this is not a Google key file",
                    cause.line()
                ))
                .help(renewal)
            })?;
        match key.r#type.as_str() {
            "authorized_user" | "service_account" => {
                Ok(Self::Key(Box::new(Key { renewal: renewal.into(), ..key })))
            }
            other => Err(unreachable(format!(
                "{place} holds credentials of the type \"{other}\", which only gcloud can use"
            ))
            .help("install gcloud")),
        }
    }

    pub fn quota_project(&self) -> Option<&str> {
        if let Self::Key(key) = self { key.quota_project_id.as_deref() } else { None }
    }

    pub fn token(&self, http: &Http, renew: bool, work: &Work) -> Result<SecretString> {
        self.try_token(http, renew, work)?.map_err(|refusal| refusal.help(self.renewal()))
    }

    /// The outer error is the network's, and the inner one a refusal of the credentials.
    fn try_token(&self, http: &Http, renew: bool, work: &Work) -> Result<Result<SecretString>> {
        let id = match self {
            Self::Key(key) => Digest::of("key").and(&key.refresh_token).and(&key.private_key).id(),
            Self::Gcloud(_, arguments) => arguments.join(" "),
        };
        let tokens = || TOKENS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((token, _)) =
            tokens().get(&id).filter(|(_, until)| !renew && Instant::now() < *until)
        {
            return Ok(Ok(token.clone()));
        }
        http.check(work)?;
        let granted = match self {
            Self::Key(key) => key.exchange(http, work)?,
            Self::Gcloud(program, arguments) => {
                ask_gcloud(program, arguments).map(|token| (token, GCLOUD_LIFE))
            }
        };
        Ok(granted.map(|(token, life)| {
            tokens().insert(id, (token.clone(), Instant::now() + life.saturating_sub(MARGIN)));
            token
        }))
    }
}

fn ask_gcloud(program: &Path, arguments: &[&str]) -> Result<SecretString> {
    let failed = |cause: &str| unreachable(format!("gcloud gave no token: {}", cause.trim()));
    // Left to itself, gcloud asks the metadata address whether it is on a Google machine.
    const PROBE: &str = "CLOUDSDK_CORE_CHECK_GCE_METADATA";
    let mut command = Command::new(program);
    command.args(arguments).env(PROBE, env::var_os(PROBE).unwrap_or("false".into()));
    let output =
        command.stdin(Stdio::null()).output().map_err(|cause| failed(&cause.to_string()))?;
    let token = String::from_utf8_lossy(&output.stdout);
    if !output.status.success() || token.trim().is_empty() {
        return Err(failed(
            String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default(),
        ));
    }
    Ok(token.trim().into())
}

impl Key {
    /// An access token, and how long it lasts. The inner error is Google's refusal.
    fn exchange(&self, http: &Http, work: &Work) -> Result<Result<(SecretString, Duration)>> {
        let url = Url::parse(self.token_uri.as_deref().unwrap_or(TOKEN_URL))
            .map_err(|cause| unreachable(format!("the key's token_uri: {cause}")))?;
        let assertion;
        let form: &[(&str, &str)] = if self.r#type == "service_account" {
            assertion = self.assertion()?;
            &[
                ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"),
                ("assertion", &assertion),
            ]
        } else {
            &[
                ("grant_type", "refresh_token"),
                ("client_id", &self.client_id),
                ("client_secret", &self.client_secret),
                ("refresh_token", &self.refresh_token),
            ]
        };
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        let mut request = Request::post(url, "application/x-www-form-urlencoded", body);
        request.secrets = form[1..].iter().map(|(_, secret)| (*secret).into()).collect();
        let mut reply = http.send(&request, |reply| reply.is_transient(), work)?;
        if reply.is_transient() {
            return Err(unreachable(format!("Google gave no token. {}", reply.described())));
        }
        let answer = reply.json().unwrap_or_default();
        let life = Duration::from_secs(
            answer["expires_in"].as_u64().unwrap_or(0).min(MAX_LIFE_SECONDS.into()),
        );
        Ok(answer["access_token"].as_str().map(|token| (token.into(), life)).ok_or_else(|| {
            let said = answer["error_description"].as_str().or(answer["error"].as_str());
            let cause =
                said.map_or(format!("HTTP {}", reply.status), |said| reply.without_secrets(said));
            unreachable(format!("Google turned down the credentials: {cause}"))
        }))
    }

    fn assertion(&self) -> Result<String> {
        let now = Time::now().micros() / 1_000_000;
        let claims = json!({
            "iss": self.client_email,
            "aud": TOKEN_URL,
            "scope": SCOPE,
            "iat": now,
            "exp": now + i64::from(MAX_LIFE_SECONDS),
        });
        let mut header = Header::new(Algorithm::RS256);
        header.kid = self.private_key_id.clone();
        let signed = EncodingKey::from_rsa_pem(self.private_key.as_bytes())
            .and_then(|key| jsonwebtoken::encode(&header, &claims, &key));
        signed.map_err(|_| {
            unreachable("the service account's private_key is no RSA key in PEM")
                .help("download the key again")
        })
    }
}
