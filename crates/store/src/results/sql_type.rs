//! A DuckDB type as a tree, read from the text that `DESCRIBE` gives.
//!
//! That text also comes from result files that other people send, so only what parses here is put into SQL.

use std::fmt;

use crate::engine::identifier;

const MAX_DEPTH: usize = 250;
const WITH_ZONE: &str = " WITH TIME ZONE";

#[derive(Clone, Debug, PartialEq)]
pub enum SqlType {
    /// As `BIGINT`, `DECIMAL(9,2)` or `ENUM('a', 'b')`.
    Scalar(String),
    /// With a length, it is an array.
    List(Box<Self>, Option<u32>),
    Map(Box<Self>, Box<Self>),
    Struct(Vec<Member>),
    Union(Vec<Member>),
}

/// The members of `row(1, 2)` have empty names.
pub type Member = (String, SqlType);

impl SqlType {
    pub fn parse(mut text: &str) -> Option<Self> {
        read_type(&mut text, 0).filter(|_| text.is_empty())
    }

    pub fn scalar(name: &str) -> Self {
        Self::Scalar(name.into())
    }

    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::Scalar(_) => Vec::new(),
            Self::List(item, _) => vec![item],
            Self::Map(key, value) => vec![key, value],
            Self::Struct(members) | Self::Union(members) => {
                members.iter().map(|(_, member)| member).collect()
            }
        }
    }

    /// Passes every type within it through `change`, the innermost first.
    pub fn rewritten(&self, change: &dyn Fn(Self) -> Self) -> Self {
        let boxed = |child: &Self| Box::new(child.rewritten(change));
        let each = |members: &[Member]| {
            members.iter().map(|(name, member)| (name.clone(), member.rewritten(change))).collect()
        };
        change(match self {
            Self::Scalar(_) => self.clone(),
            Self::List(item, length) => Self::List(boxed(item), *length),
            Self::Map(key, value) => Self::Map(boxed(key), boxed(value)),
            Self::Struct(members) => Self::Struct(each(members)),
            Self::Union(members) => Self::Union(each(members)),
        })
    }

    pub fn has_unnamed_members(&self) -> bool {
        matches!(self, Self::Struct(members) if members.iter().any(|(name, _)| name.is_empty()))
            || self.children().into_iter().any(Self::has_unnamed_members)
    }

    /// SQL that casts `value` to this type.
    pub fn cast(&self, value: &str) -> String {
        if self.has_unnamed_members() {
            format!("cast_to_type({value}, {})", self.example())
        } else {
            format!("{value}::{self}")
        }
    }

    /// SQL has no spelling for a struct without names, but can make a value of it.
    fn example(&self) -> String {
        let listed = |members: &[Member]| {
            let member = |(name, own): &Member| match name.as_str() {
                "" => own.example(),
                _ => format!("{} := {}", identifier(name), own.example()),
            };
            members.iter().map(member).collect::<Vec<_>>().join(", ")
        };
        match self {
            _ if !self.has_unnamed_members() => format!("NULL::{self}"),
            Self::List(item, _) => format!("[{}]", item.example()),
            Self::Map(key, value) => format!("map([{}], [{}])", key.example(), value.example()),
            Self::Struct(members) if members.iter().any(|(name, _)| name.is_empty()) => {
                format!("row({})", listed(members))
            }
            Self::Struct(members) => format!("struct_pack({})", listed(members)),
            Self::Union(members) if members.len() == 1 => {
                format!("union_value({})", listed(members))
            }
            _ => format!("NULL::{self}"),
        }
    }
}

impl fmt::Display for SqlType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |members: &[Member]| {
            let member = |(name, own): &Member| format!("{} {own}", identifier(name));
            with_names(members.to_vec()).iter().map(member).collect::<Vec<_>>().join(", ")
        };
        match self {
            Self::Scalar(name) => f.write_str(name),
            Self::List(item, None) => write!(f, "{item}[]"),
            Self::List(item, Some(length)) => write!(f, "{item}[{length}]"),
            Self::Map(key, value) => write!(f, "MAP({key}, {value})"),
            Self::Struct(members) => write!(f, "STRUCT({})", listed(members)),
            Self::Union(members) => write!(f, "UNION({})", listed(members)),
        }
    }
}

/// Members without names are called `v1`, `v2` and so on.
pub fn with_names(mut members: Vec<Member>) -> Vec<Member> {
    for (number, (name, _)) in (1..).zip(&mut members).filter(|(_, (name, _))| name.is_empty()) {
        *name = format!("v{number}");
    }
    members
}

fn skip(text: &mut &str, start: &str) -> bool {
    text.strip_prefix(start).map(|rest| *text = rest).is_some()
}

fn read_word<'a>(text: &mut &'a str) -> &'a str {
    let rest =
        text.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
    let word = &text[..text.len() - rest.len()];
    *text = rest;
    word
}

/// What stands between two of `quote`, where it is doubled.
fn read_quoted(text: &mut &str, quote: &str) -> Option<String> {
    let mut parts = Vec::new();
    while skip(text, quote) {
        let (part, rest) = text.split_once(quote)?;
        parts.push(part);
        *text = rest;
    }
    (!parts.is_empty()).then(|| parts.join(quote))
}

/// Up to the closing bracket.
fn read_items<T>(text: &mut &str, read: impl Fn(&mut &str) -> Option<T>) -> Option<Vec<T>> {
    let mut items = vec![read(text)?];
    while skip(text, ", ") || skip(text, ",") {
        items.push(read(text)?);
    }
    skip(text, ")").then_some(items)
}

fn read_member(text: &mut &str, depth: usize) -> Option<Member> {
    let mut rest = *text;
    let name = read_quoted(&mut rest, "\"").unwrap_or_else(|| read_word(&mut rest).into());
    let is_named = !rest.starts_with(WITH_ZONE) && skip(&mut rest, " ");
    if is_named {
        *text = rest;
    }
    Some((if is_named { name } else { String::new() }, read_type(text, depth)?))
}

fn read_type(text: &mut &str, depth: usize) -> Option<SqlType> {
    if depth > MAX_DEPTH {
        return None;
    }
    let start = *text;
    let member = |text: &mut &str| read_member(text, depth + 1);
    let mut read = if skip(text, "STRUCT(") {
        SqlType::Struct(read_items(text, member)?)
    } else if skip(text, "UNION(") {
        SqlType::Union(read_items(text, member)?)
    } else if skip(text, "MAP(") {
        let parts = read_items(text, |text| read_type(text, depth + 1).map(Box::new))?;
        let [key, value] = parts.try_into().ok()?;
        SqlType::Map(key, value)
    } else {
        if !skip(text, "\"NULL\"") && read_word(text).is_empty() {
            return None;
        }
        if !skip(text, WITH_ZONE) && skip(text, "(") {
            read_items(text, |text| match text.starts_with('\'') {
                true => read_quoted(text, "'").map(drop),
                false => read_word(text).parse::<u32>().ok().map(drop),
            })?;
        }
        SqlType::scalar(&start[..start.len() - text.len()])
    };
    while skip(text, "[") {
        let digits = read_word(text);
        let length = if digits.is_empty() { None } else { Some(digits.parse().ok()?) };
        if !skip(text, "]") || depth + height(&read) >= MAX_DEPTH {
            return None;
        }
        read = SqlType::List(Box::new(read), length);
    }
    Some(read)
}

fn height(of: &SqlType) -> usize {
    of.children().into_iter().map(|child| 1 + height(child)).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_read_whatever_its_names_hold() {
        let text = r#"STRUCT("a "" b)" ENUM('it''s', ')')[2], BIT MAP(DECIMAL(9,2), STRUCT(TIME WITH TIME ZONE, BIT))[])"#;
        assert_eq!(
            SqlType::parse(text).unwrap().to_string(),
            r#"STRUCT("a "" b)" ENUM('it''s', ')')[2], "BIT" MAP(DECIMAL(9,2), STRUCT("v1" TIME WITH TIME ZONE, "v2" BIT))[])"#
        );
    }

    #[test]
    fn nothing_but_a_type_is_read() {
        let deep = ["STRUCT(a ".repeat(100_000), format!("BIT{}", "[]".repeat(100_000))];
        let others =
            ["", "BIT AS a", "BIT; SELECT 1", "ENUM('a)", "ENUM(f(1))", "BIT[a]", "MAP(BIT)"];
        for text in others.into_iter().chain(deep.iter().map(String::as_str)) {
            assert_eq!(SqlType::parse(text), None, "{text}");
        }
    }
}
