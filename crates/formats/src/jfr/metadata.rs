//! A chunk's description of its own types, which is a tree of elements like XML's.

use std::collections::HashMap;

use super::values::{Value, integer, length, string};
use crate::{Fault, cursor::Cursor, limits::past};

/// Real ones are five deep.
const MAX_NESTING: usize = 16;
/// Java's own take 0.1 MB.
const MAX_BYTES: usize = 20_000_000;
/// No name that matters here is longer, and one long text could be the name of every field.
const MAX_NAME: usize = 100;

/// By their ids.
pub type Classes = HashMap<u64, Class>;

pub struct Class {
    pub name: String,
    pub fields: Vec<Field>,
}

pub struct Field {
    name: String,
    pub class: u64,
    /// It holds the key of a constant in place of a value.
    pub is_constant: bool,
    pub is_list: bool,
}

impl Class {
    pub fn position(&self, field: &str) -> Option<usize> {
        self.fields.iter().position(|own| own.name == field)
    }
}

struct Reader<'a> {
    bytes: Cursor<'a>,
    strings: &'a [Value<'a>],
    classes: Classes,
}

impl<'a> Reader<'a> {
    fn text(&mut self) -> Result<&'a str, Fault> {
        match self.strings.get(integer(&mut self.bytes)? as usize) {
            Some(Value::Text(text)) if text.len() <= MAX_NAME => Ok(text),
            Some(_) => Ok(""),
            None => Err(self.bytes.damaged("it refers to a string that is not there")),
        }
    }

    /// Keeps each class that it meets. Gives the field, if the element is one.
    fn element(&mut self, depth: usize) -> Result<Option<Field>, Fault> {
        if depth > MAX_NESTING {
            return Err(self.bytes.damaged("its types are nested too deep"));
        }
        let kind = self.text()?;
        let attributes = (0..length(&mut self.bytes)?).map(|_| Ok((self.text()?, self.text()?)));
        let attributes = attributes.collect::<Result<HashMap<_, _>, Fault>>()?;
        let mut fields = Vec::new();
        for _ in 0..length(&mut self.bytes)? {
            fields.extend(self.element(depth + 1)?);
        }
        let attribute = |key: &str| attributes.get(key).copied().unwrap_or_default();
        let id = |key| attribute(key).parse().map_err(|_| self.bytes.damaged("a type has no id"));
        let name = attribute("name").to_owned();
        match kind {
            "class" => drop(self.classes.insert(id("id")?, Class { name, fields })),
            "field" => {
                return Ok(Some(Field {
                    name,
                    class: id("class")?,
                    is_constant: attribute("constantPool") == "true",
                    is_list: attribute("dimension") == "1",
                }));
            }
            _ => (),
        }
        Ok(None)
    }
}

/// `bytes` is the event after its size and its type.
pub fn classes(mut bytes: Cursor) -> Result<Classes, Fault> {
    if bytes.rest().len() > MAX_BYTES {
        return Err(past("the description of its types is longer", MAX_BYTES, "bytes"));
    }
    for _start_duration_and_id in 0..3 {
        integer(&mut bytes)?;
    }
    let strings = (0..length(&mut bytes)?).map(|_| string(&mut bytes, 0));
    let strings = strings.collect::<Result<Vec<_>, _>>()?;
    let mut reader = Reader { bytes, strings: &strings, classes: Classes::new() };
    reader.element(0)?;
    Ok(reader.classes)
}
