//! From a question to its final SQL, its bound values, and the place where it runs. Nothing is sent.

use std::mem;

use driftbook_model::{Bindings, Day, Digest, Engine, Error, Parameter, Result, Work};
use driftbook_notebook::SavedQuery;
use driftbook_openshift::names_ci_table;
use driftbook_remote::{BoundQuery, Source, SourceKind};
use driftbook_sql::SqlText;

use crate::{Ask, Question, Workbench, workspace::files};

/// How deep saved queries may read each other. Beyond it, they do so in a circle.
const MAX_DEPTH: usize = 5;

pub enum Target {
    Local,
    /// GoogleSQL, translated for the local store.
    Mirror,
    Source {
        name: String,
        source: Box<Source>,
    },
}

pub struct Prepared {
    pub query: SavedQuery,
    /// The saved query's name, or some words of the SQL.
    pub name: String,
    pub engine: Engine,
    pub target: Target,
    pub sql: String,
    /// Those that `sql` uses.
    pub bindings: Bindings,
    pub given: Vec<(String, String)>,
}

impl Workbench {
    /// With the SQL and the parameters of the saved queries that it reads.
    pub(crate) fn whole_query(&self, question: &Question) -> Result<SavedQuery> {
        match question {
            Question::Saved { name } => self.composed(self.saved_query(name)?, 0),
            // The text stays whole, so that positions in it are the user's own.
            Question::Text { sql } => self.composed(
                SavedQuery {
                    sql: sql.trim_start_matches('\u{feff}').into(),
                    ..SavedQuery::parse(sql)?
                },
                0,
            ),
        }
    }

    fn composed(&self, mut query: SavedQuery, depth: usize) -> Result<SavedQuery> {
        if depth > MAX_DEPTH {
            return Err(Error::input(format!(
                "\"{}\" reads itself through `-- with:`",
                query.title
            )));
        }
        let mut tables = Vec::new();
        for (table, name) in &query.with {
            let inner = self.composed(self.saved_query(name)?, depth + 1)?;
            let engine = inner.engine.unwrap_or_default();
            if *query.engine.get_or_insert(engine) != engine {
                return Err(Error::input(format!(
                    "{name} is for {engine}, and the query that reads it is not"
                )));
            }
            let inherited: Vec<_> = inner
                .parameters
                .into_iter()
                .filter(|one| query.parameters.iter().all(|own| own.name != one.name))
                .collect();
            query.parameters.extend(inherited);
            tables.push((table.clone(), SqlText::new(&inner.sql, engine)));
        }
        query.sql =
            SqlText::new(&query.sql, query.engine.unwrap_or_default()).after_tables(&tables);
        Ok(query)
    }

    /// The query with every parameter that it has, declared or only used: what a form is made from.
    pub fn describe(&self, ask: &Ask, _: &Work) -> Result<SavedQuery> {
        let unset = Ask { parameters: Vec::new(), ..ask.clone() };
        let (mut query, _) = self.declared(self.whole_query(&ask.question)?, &unset)?;
        query.engine = Some(self.engine_of(&query, ask.on.as_deref())?.0);
        Ok(query)
    }

    /// `query` is the whole of the question. Also gives the values by their plain names.
    pub(crate) fn declared(
        &self,
        mut query: SavedQuery,
        ask: &Ask,
    ) -> Result<(SavedQuery, Vec<(String, String)>)> {
        let uses =
            SqlText::new(&query.sql, self.engine_of(&query, ask.on.as_deref())?.0).parameter_uses();
        let mut given = Vec::new();
        for (written, value) in &ask.parameters {
            let (name, kind) = written
                .split_once(':')
                .map_or((written.as_str(), None), |(name, kind)| (name, Some(kind)));
            let declared = query
                .parameters
                .iter()
                .map(|own| &own.name)
                .find(|own| own.eq_ignore_ascii_case(name))
                .cloned();
            if declared.is_none() && !uses.iter().any(|(used, _)| used == name) {
                let names: Vec<_> = query.parameters.iter().map(|own| own.name.as_str()).collect();
                let help = if names.is_empty() {
                    format!("write @{name} where the SQL is to use it")
                } else {
                    format!("it takes {}", names.join(", "))
                };
                return Err(Error::input(format!("the query has no parameter {name}")).help(help));
            } else if declared.is_none() {
                let typed = kind
                    .map(|kind| SavedQuery::parse(&format!("-- param: {name} {kind}")))
                    .transpose()?;
                query.parameters.push(
                    typed
                        .and_then(|mut header| header.parameters.pop())
                        .unwrap_or(Parameter::inferred(name, value)),
                );
            }
            given.push((declared.unwrap_or(name.into()), value.clone()));
        }
        for (name, _) in uses {
            if query.parameters.iter().all(|own| own.name != name) {
                query.parameters.push(Parameter::inferred(&name, ""));
            }
        }
        Ok((query, given))
    }

    /// Whose SQL it is, and the source that `on` names.
    pub(crate) fn engine_of(
        &self,
        query: &SavedQuery,
        on: Option<&str>,
    ) -> Result<(Engine, Option<Source>)> {
        let source =
            on.filter(|name| *name != "local").map(|name| self.source(name)).transpose()?;
        let is_google = || names_ci_table(&query.sql);
        match (query.engine, &source) {
            (Some(engine), Some(source)) if Some(engine) != source.kind.engine() => {
                Err(Error::input(format!(
                    "the query is for {engine}, and {} is a {} source",
                    on.unwrap_or_default(),
                    source.kind
                )))
            }
            (None, Some(own)) => Ok((
                own.kind
                    .engine()
                    .ok_or_else(|| Error::input(format!("a {} source takes no SQL", own.kind)))?,
                source,
            )),
            (None, None) if is_google() => Ok((Engine::BigQuery, None)),
            (engine, _) => Ok((engine.unwrap_or_default(), source)),
        }
    }

    pub(crate) fn prepare(&self, ask: &Ask) -> Result<Prepared> {
        self.prepare_whole(self.whole_query(&ask.question)?, ask, None)
    }

    /// `query` is the whole of the question, and `chosen` a source that need not be the workspace's.
    pub(crate) fn prepare_whole(
        &self,
        query: SavedQuery,
        ask: &Ask,
        chosen: Option<(String, Source)>,
    ) -> Result<Prepared> {
        let (query, given) = self.declared(query, ask)?;
        let (mut engine, source) = self.engine_of(&query, ask.on.as_deref())?;
        let is_local = ask.on.as_deref() == Some("local")
            || query.engine.is_none_or(|engine| engine == Engine::Local);
        if engine == Engine::Local && names_ci_table(&query.sql) {
            engine = Engine::BigQuery;
        }
        let source = chosen.or(ask.on.clone().zip(source));
        let target = match (source, engine) {
            (Some((name, source)), _) => Target::Source { name, source: source.into() },
            (None, Engine::Local) => Target::Local,
            (None, Engine::BigQuery) if is_local => Target::Mirror,
            (None, _) if is_local => {
                return Err(Error::input(format!("a {engine} query cannot run locally"))
                    .help("its cached result is a table for local SQL"));
            }
            (None, _) => self
                .only_source(engine)
                .map(|(name, source)| Target::Source { name, source: source.into() })?,
        };

        let (text, today) = (SqlText::new(&query.sql, engine), Day::today());
        let bind = |parameter: &Parameter| {
            let mut values = values_of(&given, parameter);
            if values.is_empty() && parameter.is_replaced_by(&given) {
                values.push("");
            }
            let position = text
                .parameter_uses()
                .into_iter()
                .find(|(name, _)| *name == parameter.name)
                .map(|(_, at)| at);
            let is_own_text = matches!(ask.question, Question::Text { .. }) && values.is_empty();
            Ok((
                parameter.name.clone(),
                parameter
                    .bind(&values, today)
                    .map_err(|error| error.at(position.filter(|_| is_own_text)))?,
            ))
        };
        let bound = query.parameters.iter().map(bind).collect::<Result<Bindings>>();
        let (sql, mut bindings) = bound
            .and_then(|bindings| {
                let kept = SqlText::new(&text.with_optional_lines(&bindings)?, engine);
                Ok((kept.with_datasets(&bindings)?, bindings))
            })
            .map_err(|error| error.in_sql(&query.sql))?;
        let uses = SqlText::new(&sql, engine).parameter_uses();
        bindings.retain(|name, _| uses.iter().any(|(used, _)| used == name));
        let name = match &ask.question {
            Question::Saved { name } => name.clone(),
            Question::Text { .. } if !query.title.is_empty() => query.title.clone(),
            Question::Text { .. } => first_table(&text),
        };
        Ok(Prepared { query, name, engine, target, sql, bindings, given })
    }
}

pub fn values_of<'a>(given: &'a [(String, String)], parameter: &Parameter) -> Vec<&'a str> {
    let own = given.iter().filter(|(name, _)| *name == parameter.name);
    own.map(|(_, value)| value.as_str()).collect()
}

fn first_table(text: &SqlText) -> String {
    let tokens = text.fingerprint();
    let after_from = tokens
        .split(|token| token.eq_ignore_ascii_case("from"))
        .skip(1)
        .find(|rest| rest.first().is_some_and(|first| first != "("));
    let path = after_from.map(|rest| {
        rest.chunks(2).scan(true, |goes_on, pair| {
            mem::replace(goes_on, pair.get(1).is_some_and(|next| next == "." || next == "-"))
                .then(|| &pair[0])
        })
    });
    let last =
        path.and_then(Iterator::last).and_then(|name| name.trim_matches('`').rsplit('.').next());
    last.map_or("sql".into(), |table| format!("sql on {table}"))
}

impl Prepared {
    pub fn bound(&self, source_name: &str, source: &Source) -> BoundQuery {
        bound(&self.name, &self.sql, &self.bindings, source_name, source)
    }

    /// The name of its cached result: what it holds, and enough of the key to tell it from others.
    pub fn table_name(&self, key: &str) -> String {
        let values =
            self.query.parameters.iter().filter_map(|parameter| self.bindings.get(&parameter.name));
        let values = values.map(|binding| {
            binding.to_string().replace('-', "").chars().take(20).collect::<String>()
        });
        table_name(
            &[self.name.clone()].into_iter().chain(values).collect::<Vec<_>>().join(" "),
            key,
        )
    }
}

pub fn table_name(words: &str, key: &str) -> String {
    let stem = files::slug(&words.replace(|letter: char| !letter.is_ascii(), " "), "_");
    let start =
        if stem.starts_with(|first: char| first.is_ascii_alphabetic()) { "" } else { "result_" };
    format!("{start}{stem}_{}", &key[..8])
}

/// Each value as text, after its name.
pub fn listed(bindings: &Bindings) -> Vec<(String, String)> {
    bindings.iter().map(|(name, binding)| (name.clone(), binding.to_string())).collect()
}

pub fn bound(
    title: &str,
    sql: &str,
    bindings: &Bindings,
    source_name: &str,
    source: &Source,
) -> BoundQuery {
    bound_on(Day::today(), title, sql, bindings, source_name, source)
}

/// SQL that reads the clock is another question each day.
pub fn bound_on(
    today: Day,
    title: &str,
    sql: &str,
    bindings: &Bindings,
    source_name: &str,
    source: &Source,
) -> BoundQuery {
    let text = SqlText::new(sql, source.kind.engine().unwrap_or_default());
    let place =
        [&source.url, &source.project, &source.user].map(|part| part.clone().unwrap_or_default());
    let values = bindings
        .iter()
        .map(|(name, binding)| format!("{name} {} {} {binding}", binding.kind, binding.is_list));
    let day = text.reads_the_clock().then(|| today.to_string());
    let key = Digest::of("query")
        .and(source_name)
        .and_all(place)
        .and_all(if source.kind == SourceKind::BigQuery {
            text.caseless_fingerprint()
        } else {
            text.fingerprint()
        })
        .and("")
        .and_all(values)
        .and_all(day);
    BoundQuery { key: key.id(), title: title.into(), sql: sql.into(), bindings: bindings.clone() }
}
