//! JFR's encoding of numbers, strings and objects.

use std::borrow::Cow;

use super::metadata::{Class, Classes, Field};
use crate::{Fault, cursor::Cursor};

/// Objects refer to each other through the constant pools, so few lie within another.
const MAX_NESTING: usize = 16;
/// In one event or constant. A stack has five for each frame.
const MAX_VALUES: usize = 1_000_000;

/// A constant of a chunk: its class, and its number among those of that class.
pub type Key = (u64, u64);

#[derive(Clone)]
pub enum Value<'a> {
    Integer(u64),
    Text(Cow<'a, str>),
    Constant(Key),
    Object(&'a Class, Vec<Value<'a>>),
    List(Vec<Value<'a>>),
    /// A null, a missing field, or a kind that no profile needs.
    Nothing,
}

impl Value<'_> {
    pub fn field(&self, name: &str) -> &Self {
        let Self::Object(class, values) = self else { return &Self::Nothing };
        class.position(name).and_then(|at| values.get(at)).unwrap_or(&Self::Nothing)
    }

    pub fn integer(&self) -> Option<u64> {
        if let Self::Integer(integer) = self { Some(*integer) } else { None }
    }

    pub fn key(&self) -> Option<Key> {
        if let Self::Constant(key) = self { Some(*key) } else { None }
    }
}

/// Seven bits a byte, the lowest first. A ninth byte has eight.
pub fn integer(bytes: &mut Cursor) -> Result<u64, Fault> {
    let mut integer = 0;
    for shift in (0..56).step_by(7) {
        let byte = bytes.byte()?;
        integer |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(integer);
        }
    }
    Ok(integer | u64::from(bytes.byte()?) << 56)
}

/// A number of things that follow, each of a byte at least.
pub fn length(bytes: &mut Cursor) -> Result<usize, Fault> {
    let length = usize::try_from(integer(bytes)?).ok();
    length
        .filter(|length| *length <= bytes.rest().len())
        .ok_or_else(|| bytes.damaged("a list is longer than what holds it"))
}

/// `class` is that of strings, in whose pool it may be.
pub fn string<'a>(bytes: &mut Cursor<'a>, class: u64) -> Result<Value<'a>, Fault> {
    let take = |bytes: &mut Cursor<'a>| length(bytes).and_then(|length| bytes.take(length));
    Ok(Value::Text(match bytes.byte()? {
        0 => return Ok(Value::Nothing),
        1 => "".into(),
        2 => return Ok(Value::Constant((class, integer(bytes)?))),
        3 => String::from_utf8_lossy(take(bytes)?.rest()),
        4 => {
            let units = (0..length(bytes)?).map(|_| Ok(integer(bytes)? as u16));
            String::from_utf16_lossy(&units.collect::<Result<Vec<_>, Fault>>()?).into()
        }
        5 => encoding_rs::mem::decode_latin1(take(bytes)?.rest()),
        other => return Err(bytes.damaged(format!("{other} is no encoding of a string"))),
    }))
}

struct Decoder<'a, 'c> {
    classes: &'a Classes,
    bytes: &'c mut Cursor<'a>,
    values: usize,
}

impl<'a> Decoder<'a, '_> {
    fn item(&mut self, field: &Field, depth: usize) -> Result<Value<'a>, Fault> {
        self.values += 1;
        if self.values > MAX_VALUES || depth > MAX_NESTING {
            return Err(self.bytes.damaged("a value is too large, or holds itself"));
        }
        if field.is_constant {
            return Ok(Value::Constant((field.class, integer(self.bytes)?)));
        }
        self.value(field.class, depth + 1)
    }

    fn field(&mut self, field: &Field, depth: usize) -> Result<Value<'a>, Fault> {
        if !field.is_list {
            return self.item(field, depth);
        }
        let items = (0..length(self.bytes)?).map(|_| self.item(field, depth));
        Ok(Value::List(items.collect::<Result<_, _>>()?))
    }

    fn value(&mut self, id: u64, depth: usize) -> Result<Value<'a>, Fault> {
        let class = self.classes.get(&id);
        let class = class.ok_or_else(|| self.bytes.damaged(format!("it has no type {id}")))?;
        match class.name.as_str() {
            "boolean" | "byte" => Ok(Value::Integer(self.bytes.byte()?.into())),
            "char" | "short" | "int" | "long" => Ok(Value::Integer(integer(self.bytes)?)),
            "float" => self.bytes.take(4).map(|_| Value::Nothing),
            "double" => self.bytes.take(8).map(|_| Value::Nothing),
            "java.lang.String" => string(self.bytes, id),
            // It would take no byte, so that any number of them could be asked for.
            _ if class.fields.is_empty() && depth > 0 => {
                Err(self.bytes.damaged(format!("type {id} has no fields")))
            }
            _ => {
                let fields = class.fields.iter().map(|field| self.field(field, depth));
                Ok(Value::Object(class, fields.collect::<Result<_, _>>()?))
            }
        }
    }
}

pub fn value<'a>(
    bytes: &mut Cursor<'a>,
    class: u64,
    classes: &'a Classes,
) -> Result<Value<'a>, Fault> {
    Decoder { classes, bytes, values: 0 }.value(class, 0)
}
