//! Rust that was written against released versions of `driftbook-workbench`, in `tests/contract/vN`.

#[path = "../../contract/v1/program.rs"]
mod program_v1;
#[path = "../../contract/v1/public_items.rs"]
mod public_items_v1;

use std::{env, thread};

use crate::workspace::{Ran, Workspace};

const IS_CHILD: &str = "CONTRACT_PROGRAM";
/// Cargo tells a test binary through these where DuckDB's library is.
const LIBRARY_PATHS: [&str; 2] = ["LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];

/// Starts the calling test again in a process with an empty home, since the library writes the user's settings.
fn run_isolated(program: fn() -> driftbook_workbench::Result<()>) {
    if env::var_os(IS_CHILD).is_some() {
        return program().unwrap();
    }
    let workspace = Workspace::new();
    let mut command = workspace.program(env::current_exe().unwrap().to_str().unwrap());
    command.args(["--exact", thread::current().name().unwrap()]).env(IS_CHILD, "1");
    command.envs(LIBRARY_PATHS.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    Ran::from(command.output().unwrap()).exits(0).says(" 1 passed");
}

#[test]
fn a_program_written_against_the_first_release_keeps_working() {
    run_isolated(program_v1::main);
}
