//! Writing a saved query's file.

use std::{
    env, fs,
    path::Path,
    process::{self, Command},
};

use driftbook_workbench::{Error, IoContext, QueryUses, Result, query_name};
use serde_json::json;

use super::standard_input;
use crate::{Context, output::Output};

pub fn print_written(name: &str, path: &Path, out: &Output) -> Result<()> {
    out.outcome(&json!({ "name": query_name(name), "path": path }), path.to_string_lossy())
}

/// `before` is from before the file was written.
pub fn warn_if_replacing(before: &QueryUses, out: &Output) {
    if before.is_built_in && !before.is_own {
        let QueryUses { name, summary, .. } = before;
        let warning = format!("this takes the place of the built-in query {name}. {summary}");
        let help = format!("`driftbook query rm {name}` brings the built-in one back");
        out.remark("warning", warning.trim_end(), None, Some(&help));
    }
}

pub fn edit(name: &str, from: Option<&Path>, context: &Context) -> Result<()> {
    let Context { workbench, work, out } = context;
    let (before, uses) =
        (workbench.query_file(name, work)?.text, workbench.query_uses(name, work)?);
    let save = |text: &str| {
        let path = workbench.edit_query(name, text, &Some(before.clone()), work)?;
        if text == before {
            return out.outcome(&json!({ "name": uses.name, "path": null }), "Nothing changed.");
        }
        warn_if_replacing(&uses, out);
        print_written(name, &path, out)
    };
    match from {
        Some(path) if path == Path::new("-") => save(&standard_input()?),
        Some(path) => save(&fs::read_to_string(path).cannot("read", path)?),
        None => {
            let copy = workbench.root().join(format!(".driftbook/editing-{}.sql", process::id()));
            let mut editor = editor()?;
            fs::write(&copy, &before).cannot("write", &copy)?;
            out.clear_progress();
            let ended =
                editor.arg(&copy).status().cannot("start", editor.get_program().as_ref())?;
            let saved = match ended.success() {
                true => {
                    fs::read_to_string(&copy).cannot("read", &copy).and_then(|text| save(&text))
                }
                false => Err(Error::input(format!("the editor failed ({ended})"))),
            };
            let kept = format!("nothing was saved. Your text is in {}", copy.display());
            saved.map_err(|error| error.help(kept))?;
            fs::remove_file(&copy).cannot("remove", &copy)
        }
    }
}

fn editor() -> Result<Command> {
    let named = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| shlex::split(&env::var(name).ok()?).filter(|words| !words.is_empty()));
    let words = named.ok_or_else(|| {
        Error::input("no editor is named").help("set EDITOR, or give the text with --from FILE")
    })?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    Ok(command)
}
