//! SQL as tokens, which is enough to find its parameters in any dialect. Positions count characters.

use std::{collections::BTreeSet, ops::Range};

use driftbook_model::{Bindings, Engine, Error, Result, ValueType, openshift};
use sqlparser::{
    dialect::{BigQueryDialect, ClickHouseDialect, Dialect, DuckDbDialect},
    keywords::Keyword,
    tokenizer::{Location, Token, Tokenizer},
};

use crate::depth::Depth;

pub struct SqlText {
    letters: Vec<char>,
    /// Without space and comments. Where the tokenizer gave up, the rest is one last token.
    tokens: Vec<(Token, Range<usize>)>,
}

/// SQL in which some parts were replaced.
pub struct Rewritten {
    pub sql: String,
    /// What was replaced, and the length of what took its place.
    edits: Vec<(Range<usize>, usize)>,
}

impl Rewritten {
    pub fn original_position(&self, position: usize) -> usize {
        let (mut added, mut removed) = (0, 0);
        for (old, length) in &self.edits {
            let start = old.start + added - removed;
            if position < start {
                break;
            } else if position < start + length {
                return old.start;
            }
            (added, removed) = (added + length, removed + old.len());
        }
        position + removed - added
    }
}

/// Where each line starts.
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub fn of(sql: &str) -> Self {
        let breaks = sql.chars().enumerate().filter(|(_, letter)| *letter == '\n');
        Self([0].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect())
    }

    pub fn position(&self, Location { line, column }: Location) -> Option<usize> {
        Some(self.0.get((line as usize).checked_sub(1)?)? + (column as usize).saturating_sub(1))
    }
}

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

impl SqlText {
    pub fn new(sql: &str, engine: Engine) -> Self {
        let dialect: &dyn Dialect = match engine {
            Engine::Local => &DuckDbDialect {},
            Engine::BigQuery => &BigQueryDialect {},
            Engine::ClickHouse => &ClickHouseDialect {},
        };
        let (letters, lines, mut read) =
            (sql.chars().collect::<Vec<_>>(), Lines::of(sql), Vec::new());
        let is_whole =
            Tokenizer::new(dialect, sql).tokenize_with_location_into_buf(&mut read).is_ok();
        let at = |location| lines.position(location).unwrap_or(0).min(letters.len());
        let mut tokens: Vec<_> = read
            .into_iter()
            .map(|read| (read.token, at(read.span.start)..at(read.span.end)))
            .collect();
        if !is_whole {
            let rest = tokens.last().map_or(0, |(_, range)| range.end)..letters.len();
            tokens.push((Token::SingleQuotedString(String::new()), rest));
        }
        tokens.retain(|(token, range)| !matches!(token, Token::Whitespace(_)) && !range.is_empty());
        Self { letters, tokens }
    }

    fn text(&self, range: &Range<usize>) -> String {
        self.letters[range.clone()].iter().collect()
    }

    pub(crate) fn depth(&self) -> Result<Depth, String> {
        Depth::of(self.tokens.iter().map(|(token, _)| token))
    }

    /// Strings and quoted names.
    pub(crate) fn quoted(&self) -> impl Iterator<Item = (usize, String)> {
        let texts = self.tokens.iter().map(|(_, range)| (range.start, self.text(range)));
        texts.filter(|(_, text)| text.contains(['\'', '"', '`', '$']))
    }

    /// Each `@name` outside strings and comments, and whether it stands where a dataset's name does.
    fn parameters(&self) -> Vec<(String, Range<usize>, bool)> {
        let mut found = Vec::new();
        for (_, range) in &self.tokens {
            let is_path = self.letters[range.start] == '`';
            if !is_path && self.letters[range.clone()].iter().any(|letter| "'\"$".contains(*letter))
            {
                continue;
            }
            for at in range
                .clone()
                .filter(|&at| self.letters[at] == '@' && (at == 0 || self.letters[at - 1] != '@'))
            {
                let name: String =
                    self.letters[at + 1..].iter().take_while(|letter| is_word(**letter)).collect();
                let end = at + 1 + name.len();
                let starts_part = at > 0 && "`.".contains(self.letters[at - 1]);
                if name.starts_with(|letter: char| !letter.is_ascii_digit())
                    && (!is_path || starts_part)
                {
                    found.push((name, at..end, is_path || self.letters.get(end) == Some(&'.')));
                }
            }
        }
        found
    }

    /// The name and the position of each use of a parameter.
    pub fn parameter_uses(&self) -> Vec<(String, usize)> {
        self.parameters().into_iter().map(|(name, range, _)| (name, range.start)).collect()
    }

    fn replacing(&self, edits: Vec<(Range<usize>, String)>) -> Rewritten {
        let (mut sql, mut done) = (String::new(), 0);
        for (range, text) in &edits {
            sql.extend([&self.text(&(done..range.start)), text].map(String::as_str));
            done = range.end;
        }
        sql.extend(&self.letters[done..]);
        Rewritten {
            sql,
            edits: edits.into_iter().map(|(range, text)| (range, text.chars().count())).collect(),
        }
    }

    /// Writes in the names of datasets, which no engine can bind. Only a choice from the header is written in.
    pub fn with_datasets(&self, bindings: &Bindings) -> Result<String> {
        let edits = self.parameters().into_iter().filter(|(.., is_dataset)| *is_dataset).map(
            |(name, range, _)| {
                let binding = bindings
                    .get(&name)
                    .filter(|binding| binding.kind == ValueType::Choice && !binding.is_list);
                match binding
                    .map(|binding| binding.value())
                    .filter(|value| value.chars().all(is_word))
                {
                    Some(value) => Ok((range, value.into())),
                    None => Err(Error::input(format!(
                        "@{name} names a dataset, so it must be a choice among plain names"
                    ))
                    .help(format!("declare it as: -- param: {name} choice(one, other) = one"))
                    .at(Some(range.start))),
                }
            },
        );
        Ok(self.replacing(edits.collect::<Result<_>>()?).sql)
    }

    /// Puts the engine's own way of naming a bound value in the place of each `@name`.
    pub fn with_placeholders(&self, placeholder: impl Fn(&str) -> String) -> Rewritten {
        self.replacing(
            self.parameters()
                .into_iter()
                .map(|(name, range, _)| (range, placeholder(&name)))
                .collect(),
        )
    }

    /// DuckDB would read `@x` as the absolute value of a column.
    pub fn for_duckdb(&self) -> Rewritten {
        self.with_placeholders(variable)
    }

    /// Without the semicolon and the comments at its end, so that more can follow it.
    pub fn statement(&self) -> String {
        let last = self.tokens.iter().rfind(|(token, _)| *token != Token::SemiColon);
        self.text(&(0..last.map_or(0, |(_, range)| range.end)))
    }

    /// This query, able to read each of `tables` by its name.
    pub fn after_tables(&self, tables: &[(String, Self)]) -> String {
        let tables: Vec<_> = tables
            .iter()
            .map(|(name, query)| format!("{name} AS (\n{}\n)", query.statement()))
            .collect();
        let keyword = |index: usize, wanted| match self.tokens.get(index) {
            Some((Token::Word(word), range)) if word.keyword == wanted => Some(range.end),
            _ => None,
        };
        let with_end =
            keyword(0, Keyword::WITH).map(|end| keyword(1, Keyword::RECURSIVE).unwrap_or(end));
        let edit = match with_end {
            _ if tables.is_empty() => (0..0, String::new()),
            Some(end) => (end..end, format!(" {},", tables.join(",\n"))),
            None => (0..0, format!("WITH {}\n", tables.join(",\n"))),
        };
        self.replacing(vec![edit]).sql
    }

    /// The tokens as written, which layout, comments and a closing semicolon do not change.
    pub fn fingerprint(&self) -> Vec<String> {
        let last = self.tokens.iter().rposition(|(token, _)| *token != Token::SemiColon);
        self.tokens[..last.map_or(0, |last| last + 1)]
            .iter()
            .map(|(_, range)| self.text(range))
            .collect()
    }

    /// The fingerprint with GoogleSQL's reserved words and function names in one case. Other names keep theirs,
    /// since it can matter.
    pub fn caseless_fingerprint(&self) -> Vec<String> {
        const RESERVED: &str = "all and as asc between by case cross desc distinct else end except exists false from full group having \
                                in inner interval is join left like limit not null on or order outer over partition qualify right \
                                select then true union using when where with";
        let tokens = self.fingerprint();
        let folded = |(index, token): (usize, &String)| {
            let (lower, is_member) = (token.to_lowercase(), index > 0 && tokens[index - 1] == ".");
            let is_call =
                token.chars().all(is_word) && tokens.get(index + 1).is_some_and(|next| next == "(");
            if !is_member && (is_call || RESERVED.split(' ').any(|word| word == lower)) {
                lower
            } else {
                token.clone()
            }
        };
        tokens.iter().enumerate().map(folded).collect()
    }

    /// Its names and keywords, in lower case.
    pub fn words(&self) -> BTreeSet<String> {
        let word = |(token, _): &(Token, _)| {
            if let Token::Word(word) = token { Some(word.value.to_lowercase()) } else { None }
        };
        self.tokens.iter().filter_map(word).collect()
    }

    /// The plain names that it selects from, in lower case, without those that it defines itself.
    pub fn tables(&self) -> Vec<String> {
        const STARTS: [&str; 7] =
            ["from", "join", "describe", "summarize", "pivot", "unpivot", "table"];
        const ENDS: [&str; 12] = [
            "select",
            "where",
            "group",
            "having",
            "order",
            "limit",
            "window",
            "qualify",
            "union",
            "except",
            "intersect",
            "with",
        ];
        let token = |at: usize| self.tokens.get(at).map(|(token, _)| token);
        let word =
            |at: usize| if let Some(Token::Word(word)) = token(at) { Some(word) } else { None };
        let is = |at: usize, words: &[&str]| {
            word(at).is_some_and(|word| {
                word.quote_style.is_none() && words.contains(&word.value.to_lowercase().as_str())
            })
        };
        // For each open bracket, whether a comma there parts tables.
        let (mut in_from, mut is_next) = (vec![false], false);
        let (mut read, mut defined) = (Vec::new(), Vec::new());
        for at in 0..self.tokens.len() {
            let name = word(at).map(|word| word.value.to_lowercase());
            let is_defined = is(at + 1, &["as"])
                && (token(at + 2) == Some(&Token::LParen) || is(at + 2, &["materialized", "not"]));
            let is_plain = !matches!(token(at + 1), Some(Token::Period | Token::LParen));
            let starts = is(at, &STARTS)
                && !(at > 1 && is(at - 1, &["distinct"]) && is(at - 2, &["is", "not"]));
            let depth = in_from.len() - 1;
            match token(at) {
                Some(Token::LParen | Token::LBracket) => in_from.push(false),
                Some(Token::RParen | Token::RBracket) => in_from.truncate(depth.max(1)),
                _ if starts || is(at, &ENDS) => in_from[depth] = starts,
                _ if is_defined => defined.extend(name),
                _ => read.extend(name.filter(|name| is_next && is_plain && !read.contains(name))),
            }
            is_next = starts || token(at) == Some(&Token::Comma) && in_from.last() == Some(&true);
        }
        read.retain(|name| !defined.contains(name));
        read
    }

    pub fn first_word(&self) -> Option<String> {
        self.fingerprint().into_iter().find(|token| token != "(").map(|word| word.to_lowercase())
    }

    /// Whether its answer depends on the day on which it is asked.
    pub fn reads_the_clock(&self) -> bool {
        self.words().iter().any(|word| {
            word.starts_with("current_")
                || ["now", "now64", "today", "yesterday"].contains(&word.as_str())
        })
    }

    /// Whether it names an OpenShift CI table between backticks, as only GoogleSQL can.
    pub fn names_bigquery_table(&self) -> bool {
        let is_ci = |text: &str| {
            [openshift::PROJECT].iter().chain(&openshift::DATASETS).any(|name| text.contains(name))
        };
        self.quoted().any(|(_, text)| text.starts_with('`') && is_ci(&text))
    }
}

/// How DuckDB reads a value that was bound under this name.
pub(crate) fn variable(name: &str) -> String {
    format!("getvariable('{name}')")
}
