use clap::Subcommand;
use driftbook_workbench::{Day, PullRequest, PushRequest, Result};

use crate::{Context, Exit};

const REMOTE: &str = "A folder, REPOSITORY#BRANCH as in origin#driftbook-history, s3://BUCKET/PREFIX or gs://BUCKET/PREFIX [default: remote under [history] in driftbook.toml]";

#[derive(Subcommand)]
pub enum History {
    /// Upload the runs, removals and edits that the remote does not have. This includes the imported files and any logs in them
    Push {
        #[arg(help = REMOTE)]
        remote: Option<String>,
    },
    /// Download the runs, removals and edits that this workspace does not have
    Pull {
        #[arg(help = REMOTE)]
        remote: Option<String>,
        /// Skip imports whose runs are all older than this: a date, or days ago such as -90d
        #[arg(long, value_name = "DAY", allow_hyphen_values = true, value_parser = day)]
        since: Option<Day>,
        /// Skip imports whose runs are all from branches other than this one
        #[arg(long)]
        branch: Option<String>,
    },
}

fn day(text: &str) -> Result<Day> {
    Day::read(text, Day::today())
}

impl History {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<Exit> {
        let transfer = match self {
            Self::Push { remote } => workbench.push_history(&PushRequest { remote }, work),
            Self::Pull { remote, since, branch } => {
                workbench.pull_history(&PullRequest { remote, since, branch }, work)
            }
        }?;
        transfer.problems.iter().for_each(|problem| out.note(format!("error: {problem}")));
        out.outcome(&transfer, &transfer.summary)?;
        Ok(if transfer.problems.is_empty() { Exit::Done } else { Exit::BadInput })
    }
}
