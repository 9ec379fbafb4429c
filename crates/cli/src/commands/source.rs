use std::{fs, path::PathBuf};

use clap::{Args, Subcommand};
use driftbook_workbench::{
    Auth, Error, IoContext, Result, ServiceKind, Source, SourceSettings, table_of,
};
use serde_json::json;

use super::standard_input;
use crate::{
    Context,
    values::{self, word},
};

#[derive(Args)]
pub struct Sources {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the sources (the default)
    List,
    /// Add a source to driftbook.toml, and allow its host to receive your credentials. The service is not contacted
    Add {
        /// The kind of service
        #[arg(value_parser = values::SOURCE_KIND)]
        kind: ServiceKind,

        /// A name for the source, to use in commands and notebook cells
        name: String,
        /// The full base URL, such as https://…/bigquery/v2 [default: the standard URL for this kind of service]
        #[arg(long)]
        url: Option<String>,
        /// The Google Cloud project that is billed for queries
        #[arg(long)]
        project: Option<String>,
        /// BigQuery's location [default: that of the data]
        #[arg(long)]
        location: Option<String>,
        /// The ClickHouse user, or Grafana Cloud's stack id
        #[arg(long)]
        user: Option<String>,
        /// Where to get Google credentials: adc (application default credentials), gcloud or none [default: the first credentials found]
        #[arg(long, value_parser = word::<Auth>)]
        auth: Option<Auth>,
        /// The base URL of a perf-ci dashboard's job artifacts: the part before PRs/
        #[arg(long)]
        artifacts_url: Option<String>,
        /// The ZStack or Pyroscope tenant
        #[arg(long)]
        tenant: Option<String>,
        /// The GitHub repository, or the GitLab project's full path
        #[arg(long, value_name = "OWNER/NAME")]
        repo: Option<String>,
        /// The bucket of Prow's runs [default: test-platform-results-public]
        #[arg(long)]
        bucket: Option<String>,
    },
    /// Test the connection to a source, at no cost
    Test {
        /// The source's name
        name: String,
    },
    /// Read a token or password from standard input, save it in the system keyring, and allow the source's host to receive it
    Login {
        /// The source's name
        name: String,
        /// Save this Google service account key instead
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
        /// Save no secret, and only allow the host to receive your existing credentials
        #[arg(long, conflicts_with = "key")]
        trust: bool,
    },
    /// Remove a source and its secret. Data fetched from it is kept
    #[command(alias = "rm")]
    Remove {
        /// The source's name
        name: String,
    },
}

impl Sources {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<()> {
        let say = |name: &str, sentence: String| {
            out.outcome(&json!({ "name": name, "message": sentence }), &sentence)
        };
        match self.action.unwrap_or(Action::List) {
            Action::List => {
                let sources = workbench.sources(work)?;
                let table = table_of(&sources, "name kind url project trusted fetched_at problem");
                out.list(
                    &sources,
                    &table,
                    "No sources yet. Try: driftbook source add bigquery NAME --project PROJECT",
                )
            }
            Action::Add {
                kind,
                name,
                url,
                project,
                location,
                user,
                auth,
                artifacts_url,
                tenant,
                repo,
                bucket,
            } => {
                workbench.add_source(
                    &name,
                    &Source::from(SourceSettings {
                        kind,
                        url,
                        project,
                        location,
                        user,
                        auth,
                        artifacts_url,
                        tenant,
                        repo,
                        bucket,
                    }),
                    work,
                )?;
                say(&name, format!("Added {name}. Next: driftbook source test {name}"))
            }
            Action::Test { name } => say(&name, workbench.test_source(&name, work)?),
            Action::Login { name, key, trust } => {
                // The user must see where a secret will go before giving it.
                let url = workbench
                    .sources(work)?
                    .into_iter()
                    .find(|source| source.name == name)
                    .map(|source| source.url);
                let secret = match (key, &url) {
                    _ if trust || url.is_none() => None,
                    (Some(path), _) => Some(fs::read_to_string(&path).cannot("read", &path)?),
                    (None, Some(url)) if out.is_attended() => Some(
                        rpassword::prompt_password(format!("Token or password for {url}: "))
                            .map_err(Error::other)?,
                    ),
                    (None, _) => Some(standard_input()?),
                };
                workbench.log_in(&name, &secret, work)?;
                let kept = if secret.is_some() { " The secret is in the keyring." } else { "" };
                say(
                    &name,
                    format!(
                        "Your credentials for {name} may go to {}.{kept}",
                        url.unwrap_or_default()
                    ),
                )
            }
            Action::Remove { name } => {
                workbench.remove_source(&name, work)?;
                say(&name, format!("Removed {name}."))
            }
        }
    }
}
