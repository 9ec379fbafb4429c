//! The workflow that `init --ci github` writes, as actionlint sees it.

use super::project;
use crate::workspace::{Ran, Workspace};

#[test]
#[ignore = "needs ./x test --all"]
fn actionlint_accepts_the_workflow_of_each_kind_of_project() {
    for file in ["go.mod", "Cargo.toml", "pyproject.toml", "Makefile"] {
        let (workspace, name) = (Workspace::new(), ".github/workflows/driftbook.yml");
        workspace.write(file, "");
        workspace.line("init --ci github").exits(0);
        let lint = || {
            let mut actionlint =
                workspace.program(project(".deps/actionlint/bin/actionlint").to_str().unwrap());
            Ran::from(actionlint.arg(name).output().unwrap())
        };
        lint().exits(0);
        workspace.write(name, workspace.read(name).replace("github.run_attempt", "github.attempt"));
        lint().exits(1);
    }
}
