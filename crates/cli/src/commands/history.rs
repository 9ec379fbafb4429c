use clap::Subcommand;
use driftbook_workbench::{Day, PullRequest, PushRequest, Result};

use crate::{Context, Exit};

const REMOTE: &str = "A folder, REPOSITORY#BRANCH as in origin#driftbook-history, s3://BUCKET/PREFIX or gs://BUCKET/PREFIX [default: remote under [history] in driftbook.toml]";

#[derive(Subcommand)]
pub enum History {
    /// Send the runs, removals and amendments that the remote lacks. The imported files go too, with their logs
    Push {
        #[arg(help = REMOTE)]
        remote: Option<String>,
    },
    /// Take the runs, removals and amendments that this workspace lacks
    Pull {
        #[arg(help = REMOTE)]
        remote: Option<String>,
        /// Leave out the imports whose runs are all older: a date, or days ago as in -90d
        #[arg(long, value_name = "DAY", allow_hyphen_values = true, value_parser = day)]
        since: Option<Day>,
        /// Leave out the imports whose runs are all of other branches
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
