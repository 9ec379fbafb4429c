use std::{env, process::Command};

use driftbook_workbench::{CiService, Error, IoContext, Result};

use crate::Context;

pub fn init(ci: Option<CiService>, Context { workbench, work, out }: &Context) -> Result<()> {
    let status = workbench.status(work)?;
    if let Some(service) = ci {
        let workflow = workbench.write_workflow(service, work)?;
        let steps = workflow.next_steps.join("\n- ");
        let sentence = format!("The workflow is {}. Next:\n- {steps}", workflow.path.display());
        return out
            .outcome(&serde_json::json!({ "path": status.path, "workflow": workflow }), sentence);
    }
    let sentence = format!(
        "The workspace is {}. Next: driftbook import PATH, or driftbook demo",
        status.path.display()
    );
    out.outcome(&serde_json::json!({ "path": status.path }), sentence)
}

pub fn demo(Context { workbench, work, out }: &Context) -> Result<()> {
    let demo = workbench.demo(work)?;
    let sentence = format!(
        "{} has {} simulated runs, {} findings and the investigation {}.\nNext: driftbook findings, or driftbook open",
        workbench.root().display(),
        demo.runs,
        demo.findings,
        demo.investigation,
    );
    out.outcome(&demo, sentence)
}

pub fn open(Context { workbench, .. }: &Context) -> Result<()> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return Err(Error::other("there is no display to open a window on")
            .help("`driftbook findings` shows the inbox here"));
    }
    let name = format!("driftbook-desktop{}", env::consts::EXE_SUFFIX);
    let program = env::current_exe().map_err(Error::other)?.with_file_name(name);
    let status = Command::new(&program)
        .arg("--workspace")
        .arg(workbench.root())
        .status()
        .cannot("start", &program)?;
    if status.success() {
        Ok(())
    } else {
        Err(Error::other(format!("the window failed: {status}")))
    }
}
