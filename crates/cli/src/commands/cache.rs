use clap::{Args, Subcommand};
use driftbook_workbench::{
    CachePick, Cached, Error, ErrorKind, Result, Space, cache_table, table_of,
    units::{count, dollars, quantity},
};

use crate::{
    Context,
    output::{Format, Output, words},
};

#[derive(Args)]
pub struct Cache {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the cached query results, newest first. Local SQL can read each as a table (the default)
    List,
    /// Show the workspace's disk usage
    Space,
    /// Remove cached results by name, age or source. Rerunning a paid query is then billed again. Pinned results are kept
    Rm(Remove),
}

#[derive(Args)]
struct Remove {
    /// The table names of the results, as shown by `cache list`
    #[arg(required_unless_present_any = ["source", "older_than", "downloads"])]
    names: Vec<String>,
    /// Remove raw downloads instead: API responses, artifacts and fetched mirror rows. The data imported from them is kept
    #[arg(long, conflicts_with = "names")]
    downloads: bool,
    /// Only those from this source
    #[arg(long)]
    source: Option<String>,
    /// Only those older than this many days, such as 30 or 30d
    #[arg(long, value_name = "DAYS", value_parser = |text: &str| text.trim_end_matches('d').parse::<u16>())]
    older_than: Option<u16>,
    /// Do not ask for confirmation, even if they cost money or cannot be fetched again
    #[arg(long)]
    yes: bool,
}

/// `what` completes "remove …".
fn confirm(what: &str, is_agreed: bool, out: &Output) -> Result<()> {
    if is_agreed || out.agrees(&format!("Remove {what}?")) {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Approval, format!("this would remove {what}"))
        .help("add --yes to do so"))
}

fn remove_downloads(
    pick: &CachePick,
    yes: bool,
    Context { workbench, work, out }: &Context,
) -> Result<()> {
    let picked = workbench.downloads(pick, work)?;
    let files = picked.iter().map(|own| own.files).sum();
    let bytes: u64 = picked.iter().map(|own| own.bytes).sum();
    let what = format!("{} of {}", count(files, "download"), quantity(bytes as f64, "B"));
    let risk = "which a rebuild of the store would need. Some may have cost money, or have expired at their source";
    confirm(&format!("{what}, {risk}"), yes || files == 0, out)?;
    out.outcome(&workbench.remove_downloads(pick, work)?, format!("Removed {what}."))
}

impl Remove {
    fn run(self, context: &Context) -> Result<()> {
        let Context { workbench, work, out } = context;
        let pick =
            CachePick { names: self.names, source: self.source, older_than_days: self.older_than };
        if self.downloads {
            return remove_downloads(&pick, self.yes, context);
        }
        let picked = workbench.pick_cached(&pick, work)?;
        let (usd, sources): (f64, _) =
            (picked.iter().map(|entry| entry.usd).sum(), workbench.sources(work)?);
        let is_orphan =
            picked.iter().any(|entry| sources.iter().all(|source| source.name != entry.source));
        let what = format!("{}, which cost {}", count(picked.len(), "answer"), dollars(usd));
        let warning = if is_orphan {
            ", and some cannot be fetched again since their source is gone"
        } else {
            ""
        };
        confirm(&format!("{what}{warning}"), self.yes || (usd == 0.0 && !is_orphan), out)?;
        let names: Vec<_> = picked.into_iter().map(|entry| entry.name).collect();
        out.outcome(&workbench.remove_cached(&names, work)?, format!("Removed {what}."))
    }
}

impl Cache {
    pub fn run(self, context: &Context) -> Result<()> {
        let Context { workbench, work, out } = context;
        match self.action.unwrap_or(Action::List) {
            Action::List => {
                let all = workbench.cached_results(work)?;
                let row = |entry: &Cached| {
                    let size = quantity(entry.size as f64, "B");
                    [
                        entry.name.clone(),
                        entry.source.clone(),
                        entry.rows.to_string(),
                        size,
                        dollars(entry.usd),
                        entry.ran_at.age(),
                    ]
                };
                let table = match out.format {
                    Format::Table => words(
                        ["table", "source", "rows", "size", "cost", "age"],
                        all.iter().map(row),
                    ),
                    _ => cache_table(&all),
                };
                out.list(&all, &table, "Nothing is cached.")
            }
            Action::Space => {
                let all = workbench.space(work)?;
                let row = |own: &Space| {
                    [own.part.into(), quantity(own.bytes as f64, "B"), own.freed_by.into()]
                };
                let table = match out.format {
                    Format::Table => words(["part", "size", "freed by"], all.iter().map(row)),
                    _ => table_of(&all, "part bytes freed_by"),
                };
                out.list(&all, &table, "The workspace is empty.")
            }
            Action::Rm(remove) => remove.run(context),
        }
    }
}
