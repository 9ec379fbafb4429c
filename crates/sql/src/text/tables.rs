//! The tables that a query reads, and giving it more of them.

use sqlparser::{
    keywords::{Keyword, RESERVED_FOR_TABLE_ALIAS},
    tokenizer::Token,
};

use super::{SqlText, is_word};

impl SqlText {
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

    /// The plain names that it selects from, in lower case, without those that it defines itself.
    pub fn tables(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (_, name) in self.table_places() {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names
    }

    /// This query, reading `to` wherever it read the table `from`.
    pub fn with_table_renamed(&self, from: &str, to: &str) -> String {
        let (from, places) = (from.to_lowercase(), self.table_places());
        let is_reserved = matches!(Token::make_keyword(to), Token::Word(word)
            if RESERVED_FOR_TABLE_ALIAS.contains(&word.keyword) || word.keyword == Keyword::ALL);
        let is_plain = to.chars().all(is_word) && !to.starts_with(|own: char| own.is_ascii_digit());
        let written = match is_plain && !is_reserved {
            true => to.to_owned(),
            false => format!("\"{}\"", to.replace('"', "\"\"")),
        };
        let is_period =
            |at: usize| self.tokens.get(at).is_some_and(|(own, _)| *own == Token::Period);
        let is_read = places.iter().any(|(_, name)| *name == from);
        let edits = self.tokens.iter().enumerate().filter(|(at, (token, _))| {
            let is_qualifier = is_period(at + 1) && !is_period(at.wrapping_sub(1));
            matches!(token, Token::Word(word) if word.value.to_lowercase() == from)
                && is_read
                && (is_qualifier || places.iter().any(|(place, _)| place == at))
        });
        self.replacing(edits.map(|(_, (_, range))| (range.clone(), written.clone())).collect()).sql
    }

    /// The names that it writes as `schema.NAME`, in lower case.
    pub fn tables_in(&self, schema: &str) -> Vec<String> {
        (0..self.tokens.len()).filter_map(|at| self.name_in(schema, at)).collect()
    }

    /// This query, reading `schema.to` wherever it read `schema.from`. `from` is in lower case.
    pub fn with_renamed_in(&self, schema: &str, from: &str, to: &str) -> String {
        let is_read = self.tables_in(schema).iter().any(|name| name == from);
        let edits = self.tokens.iter().enumerate().filter(|(at, (token, _))| {
            let is_qualifier = matches!(self.tokens.get(at + 1), Some((Token::Period, _)));
            matches!(token, Token::Word(word) if word.value.to_lowercase() == from)
                && (is_read && is_qualifier || self.name_in(schema, *at).is_some())
        });
        let written = format!("\"{}\"", to.replace('"', "\"\""));
        self.replacing(edits.map(|(_, (_, range))| (range.clone(), written.clone())).collect()).sql
    }

    /// The word at this position, if it follows `schema.`.
    fn name_in(&self, schema: &str, at: usize) -> Option<String> {
        match self.tokens.get(at.checked_sub(2)?..=at)? {
            [(Token::Word(own), _), (Token::Period, _), (Token::Word(name), _)] => {
                own.value.eq_ignore_ascii_case(schema).then(|| name.value.to_lowercase())
            }
            _ => None,
        }
    }

    /// Each of [`Self::tables`], after the position of its token, as often as it is named.
    fn table_places(&self) -> Vec<(usize, String)> {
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
                _ => read.extend(name.filter(|_| is_next && is_plain).map(|name| (at, name))),
            }
            is_next = starts || token(at) == Some(&Token::Comma) && in_from.last() == Some(&true);
        }
        read.retain(|(_, name)| !defined.contains(name));
        read
    }
}
