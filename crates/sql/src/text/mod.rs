//! SQL as tokens, which is enough to find its parameters in any dialect. Positions count characters.

mod optional;
mod parameters;
mod tables;

use std::{collections::BTreeSet, ops::Range};

use driftbook_model::Engine;
pub(crate) use parameters::variable;
use sqlparser::{
    dialect::{BigQueryDialect, ClickHouseDialect, Dialect, DuckDbDialect},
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

    /// Without the semicolon and the comments at its end, so that more can follow it.
    pub fn statement(&self) -> String {
        let last = self.tokens.iter().rfind(|(token, _)| *token != Token::SemiColon);
        self.text(&(0..last.map_or(0, |(_, range)| range.end)))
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
        const RESERVED: &str = "all and as asc between by case cross desc distinct else end \
            except exists false from full group having in inner interval is join left like limit \
            not null on or order outer over partition qualify right select then true union using \
            when where with";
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

    /// What stands between backticks, with them.
    pub fn backticked(&self) -> impl Iterator<Item = String> {
        self.quoted().map(|(_, text)| text).filter(|text| text.starts_with('`'))
    }
}
