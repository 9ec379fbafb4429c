//! JSON that stays text until it is asked for. A `Value` takes many times the memory of its text, so a reader
//! makes one of each item of a long list in turn, and never of the whole file.

use std::{borrow::Cow, fmt};

use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Value, value::RawValue};

use crate::Fault;

/// The text of one JSON value, which is known to parse.
pub struct Document<'a>(Cow<'a, str>);

impl<'a> Document<'a> {
    /// The value that `text` starts with, and what follows it.
    pub(super) fn first_of(text: &'a str) -> serde_json::Result<(Self, &'a str)> {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<Valid>();
        values.next().transpose()?;
        let (own, rest) = text.split_at(values.byte_offset());
        Ok((Self(own.trim().into()), rest))
    }

    pub(super) fn of(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str::<Valid>(text).map(|_| Self(text.trim().into()))
    }

    pub(super) fn of_owned(text: String) -> serde_json::Result<Self> {
        serde_json::from_str::<Valid>(&text).map(|_| Self(text.into()))
    }

    pub(super) fn into_owned(self) -> Document<'static> {
        Document(self.0.into_owned().into())
    }

    pub fn root(&self) -> Part<'_> {
        Part(self.0.trim())
    }
}

/// A value within a [`Document`]. What is absent reads as null, as it does in a `Value`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Part<'a>(&'a str);

impl<'a> Part<'a> {
    pub const NULL: Self = Self("null");

    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    /// Whether its text has this word anywhere, which is far quicker to tell than where.
    pub fn mentions(self, word: &str) -> bool {
        self.0.contains(word)
    }

    pub fn value(self) -> Value {
        serde_json::from_str(self.0).unwrap_or_default()
    }

    /// Nothing, where there is no list.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = self.0.strip_prefix('[');
        std::iter::from_fn(move || {
            let text = rest?;
            let mut items = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
            let item = items.next()?.ok()?;
            rest = text[items.byte_offset()..].trim_start().strip_prefix(',');
            Some(Self(item.get()))
        })
    }

    /// Each item of a list, parsed as it is reached.
    pub fn values(self) -> impl Iterator<Item = Value> + Clone {
        self.items().map(Self::value)
    }

    /// It reads all of the object's text. Nothing, where there is no object.
    pub fn fields(self) -> Fields<'a> {
        let all = self.is_object().then(|| serde_json::from_str(self.0).ok());
        Fields(all.flatten().unwrap_or_default())
    }

    pub fn field(self, key: &str) -> Self {
        self.fields().get(key)
    }
}

impl fmt::Display for Part<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.value().fmt(out)
    }
}

/// An object's parts, in the order of the file.
#[derive(Default)]
pub struct Fields<'a>(IndexMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Part<'a> {
        self.0.get(key).map_or(Part::NULL, |own| Part(own.get()))
    }

    /// `name` is the list's in a message.
    pub fn list(&self, key: &str, name: &str) -> Result<Part<'a>, Fault> {
        let list = Some(self.get(key)).filter(|own| own.is_list());
        list.ok_or_else(|| Fault::new(format!("it has no list {name}")))
    }

    pub fn value(&self, key: &str) -> Value {
        self.get(key).value()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Part<'a>)> {
        self.0.iter().map(|(key, own)| (key.as_str(), Part(own.get())))
    }

    /// The object as a `Value`, without the fields that may be large.
    pub fn without(&self, large: &[&str]) -> Value {
        let small = self.iter().filter(|(key, _)| !large.contains(key));
        small.map(|(key, own)| (key, own.value())).collect()
    }
}

/// Fails wherever a `Value` would, and keeps nothing. `IgnoredAny` checks neither the depth, the numbers nor the escapes.
struct Valid;

impl<'de> Deserialize<'de> for Valid {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($kind:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $kind)?) -> Result<Self, E> {
            Ok(Self)
        })*
    };
}

impl<'de> Visitor<'de> for Valid {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("JSON")
    }

    accept!(visit_unit(), visit_bool(bool), visit_str(&str));
    accept!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(Self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        while entries.next_entry::<Self, Self>()?.is_some() {}
        Ok(Self)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn parts_give_what_the_whole_value_holds() {
        let text = " {\"a\\u0062\": [1 ,\n-2.5e1,[],\"],\",{\"c\":null},true], \"d\": [ ], \"e\": 1, \"e\": 2} ";
        let document = Document::of(text).expect("it is JSON");
        let (file, whole) = (document.root().fields(), document.root().value());
        assert_eq!(Value::from_iter(file.get("ab").values()), whole["ab"]);
        assert_eq!(file.without(&["ab"]), json!({"d": [], "e": 2}));
        assert_eq!(file.get("d").items().chain(file.get("e").items()).count(), 0);
        assert!(file.get("absent").field("too").is_null());
    }

    #[test]
    fn what_would_not_parse_later_is_refused_at_once() {
        let deep = "[".repeat(200) + &"]".repeat(200);
        for text in ["[1e999]", r#"["\ud800"]"#, &deep, "[1,]", "{} {}"] {
            assert!(Document::of(text).is_err(), "{text}");
        }
    }
}
