//! Asking a question, whether it is typed or saved.

use clap::Args;
use driftbook_workbench::{
    Answer, Ask, Error, ErrorKind, Excerpt, FetchRequest, FollowUp, Preview, Question, Remembered,
    Result, Wanted, units::count,
};

use super::{fetch, query_editing, standard_input};
use crate::{
    Context, Exit, cost,
    output::Format,
    values::{amount, key_and_value},
};

/// The terminal's table stops here, and says so. The other formats have every row.
const MAX_DRAWN: usize = 1000;

#[derive(Args)]
pub struct Sql {
    /// The query, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Write it to queries/NAME.sql, and run nothing
    #[arg(long, value_name = "NAME")]
    save_as: Option<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub struct Options {
    /// A parameter's value. A list takes commas, or the option again
    #[arg(short, long = "param", value_name = "KEY=VALUE", value_parser = key_and_value)]
    parameters: Vec<(String, String)>,
    /// A source, or local for the store and its mirror
    #[arg(long, value_name = "SOURCE")]
    on: Option<String>,
    /// Agree to pay up to this many dollars, and no more
    #[arg(long, value_name = "USD", value_parser = amount)]
    max_cost: Option<f64>,
    /// Show the price, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Ask anew, though the answer is cached
    #[arg(long)]
    refresh: bool,
    /// Go on in spite of a cost check's refusal. The price still needs its approval
    #[arg(long)]
    override_checks: bool,
    /// Fetch what the mirror lacks for this query, and then run it there
    #[arg(long, conflicts_with = "refresh")]
    fetch_missing: bool,
    /// Take the newest held answer if today's is not held, and say which days it covers
    #[arg(long, conflicts_with_all = ["refresh", "fetch_missing", "dry_run"])]
    allow_stale: bool,
}

impl Sql {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let question =
            Question::Text { sql: if self.text == "-" { standard_input()? } else { self.text } };
        match self.save_as {
            Some(name) => self.options.save(question, &name, context),
            None => self.options.run(question, context),
        }
    }
}

impl Options {
    fn ask(&self, question: Question) -> Ask {
        let Self { max_cost, refresh, override_checks, .. } = *self;
        Ask {
            question,
            on: self.on.clone(),
            parameters: self.parameters.clone(),
            max_cost,
            refresh,
            override_checks,
        }
    }

    /// What keeps the answer of this saved query ready.
    pub fn remembered(&self, name: &str) -> Remembered {
        Remembered::Query {
            name: name.strip_suffix(".sql").unwrap_or(name).into(),
            on: if self.fetch_missing { Some("local".into()) } else { self.on.clone() },
            parameters: self.parameters.clone(),
        }
    }

    pub fn save(
        &self,
        question: Question,
        name: &str,
        Context { workbench, work, out }: &Context,
    ) -> Result<Exit> {
        let before = workbench.query_uses(name, work)?;
        let path = workbench.save_query(name, "", &self.ask(question), work)?;
        query_editing::warn_if_replacing(&before, out);
        query_editing::print_written(name, &path, out).map(|()| Exit::Done)
    }

    fn fetch_request(&self, ask: &Ask, context: &Context) -> Result<FetchRequest> {
        let source = context.workbench.fetch_source(ask.on.as_deref())?;
        Ok(FetchRequest {
            source,
            wanted: Wanted::Query { ask: ask.clone() },
            max_cost: ask.max_cost,
        })
    }

    pub fn cost(&self, question: Question, context: &Context) -> Result<Exit> {
        let Context { workbench, work, out } = context;
        if self.fetch_missing {
            return fetch::print_plan(&self.fetch_request(&self.ask(question), context)?, context)
                .map(|()| Exit::Done);
        }
        let preview = workbench.preview(&self.ask(question), work)?;
        let lines = [cost::final_sql(&preview), cost::sentence(&preview.price)]
            .into_iter()
            .chain(cost::offers(&preview));
        out.outcome(&preview, lines.collect::<Vec<_>>().join("\n"))?;
        cost::print_remarks(&preview, out);
        preview.obstacle.map_or(Ok(Exit::Done), Err)
    }

    pub fn run(&self, question: Question, context: &Context) -> Result<Exit> {
        let context = &context.allowing_stale(self.allow_stale);
        let Context { workbench, work, out } = context;
        if self.dry_run {
            return self.cost(question, context);
        }
        let mut ask = self.ask(question);
        if self.fetch_missing {
            out.note(fetch::confirmed(&self.fetch_request(&ask, context)?, context)?.summary);
            ask.on = Some("local".into());
        }
        let confirm = |preview: &Preview| {
            let is_asked = preview.price.needs_approval
                && preview.obstacle.is_none()
                && ask.max_cost.is_none()
                && out.is_attended();
            if is_asked {
                out.note(cost::final_sql(preview));
            }
            cost::print_remarks(preview, out);
            if is_asked || preview.estimated_rows.is_some() {
                out.note(cost::sentence(&preview.price));
            }
            cost::offers(preview).iter().for_each(|offer| out.note(offer));
            is_asked.then(|| cost::consent(&preview.price, None, out)).flatten()
        };
        let answer = workbench.ask_confirming(&ask, &confirm, work).map_err(|error| {
            let is_held = || workbench.earlier_days(&ask, work).is_ok_and(|own| own.is_some());
            if ask.refresh || !is_held() { error } else { offering_stale(error) }
        })?;
        let printed = print(&answer, context);
        let table =
            answer.table.as_ref().map(|table| format!(" · table {table}")).unwrap_or_default();
        if printed.is_ok() && (answer.table.is_some() || out.format == Format::Table) {
            out.note(format!("{} · {}{table}", count(answer.rows, "row"), answer.origin));
        }
        answer.notes.iter().for_each(|note| out.note(note));
        if out.format == Format::Table {
            answer.next.iter().for_each(|next| {
                out.note(format!("Next: {}", command_for(next, ask.on.as_deref())))
            });
        }
        printed.map(|()| Exit::Done)
    }
}

/// For a refusal where an earlier answer is held.
pub fn offering_stale(error: Error) -> Error {
    if error.kind == ErrorKind::Cancelled {
        return error;
    }
    let other = error.help.iter().map(|help| format!("\n help: {help}")).collect::<String>();
    error.help(format!("an answer for earlier days is cached: add --allow-stale to use it{other}"))
}

fn print(answer: &Answer, Context { workbench, work, out }: &Context) -> Result<()> {
    if let Some(format) = out.format.streamed() {
        out.start_table()?;
        return out.write(|out| {
            workbench.stream(&answer.result, &mut *format.writer(&answer.columns, out)?, work)
        });
    }
    let rows = workbench.page(&answer.result, &(0..MAX_DRAWN), work)?;
    let shown = rows.len();
    out.table(&Excerpt { columns: answer.columns.clone(), rows, total: answer.rows })?;
    if shown < answer.rows {
        out.line(format!(
            "The first {shown} of {}. --format csv or json prints all.",
            count(answer.rows, "row")
        ))?;
    }
    Ok(())
}

fn command_for(next: &FollowUp, on: Option<&str>) -> String {
    let quoted = |text: &str| shlex::try_quote(text).map(String::from).unwrap_or_default();
    let given = next.parameters.iter().map(|(name, value)| format!(" -p {name}={}", quoted(value)));
    let needed = next.needs.iter().map(|name| format!(" -p {name}=…"));
    let on = on.map(|source| format!(" --on {source}"));
    format!(
        "driftbook query run {}{}",
        quoted(&next.name),
        given.chain(needed).chain(on).collect::<String>()
    )
}
