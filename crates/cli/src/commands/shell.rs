//! What a shell and `man` need. These commands open no workspace.

use std::{fs, path::PathBuf};

use clap::Subcommand;
use clap_complete::Shell;
use driftbook_workbench::{IoContext, Result, write_failed};

use crate::{output::Output, usage};

#[derive(Subcommand)]
pub enum ForShell {
    /// Print a shell completion script
    Completions {
        /// The shell to print the script for
        shell: Shell,
    },
    /// Write the man pages, one for each command
    Manual {
        /// Where to write them
        folder: PathBuf,
    },
}

impl ForShell {
    pub fn run(self, out: &Output) -> Result<()> {
        match self {
            Self::Completions { shell } => {
                // The generator panics when its reader has gone.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut usage(), "driftbook", &mut script);
                out.write(|out| out.write_all(&script).map_err(write_failed))
            }
            Self::Manual { folder } => {
                fs::create_dir_all(&folder).cannot("create", &folder)?;
                clap_mangen::generate_to(usage(), &folder).cannot("write in", &folder)
            }
        }
    }
}
