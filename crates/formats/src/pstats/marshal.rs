//! Python's `marshal`, as far as profiles use it.
//!
//! The `py-marshal` crate reads the code objects of one version of Python only, and a profile can hold those of any.

use std::rc::Rc;

use crate::{Fault, cursor::Cursor, limits::check_entries};

/// A code object holds those of the functions that are written in it.
const MAX_NESTING: usize = 100;
/// Set in a type's byte when later bytes may refer to the object.
pub const REFERABLE: u8 = 0x80;

#[derive(Clone)]
pub enum Object<'a> {
    Number(f64),
    Text(&'a [u8]),
    Tuple(Rc<[Object<'a>]>),
    Dict(Rc<[(Object<'a>, Object<'a>)]>),
    /// With its name.
    Code(&'a [u8]),
    /// Ends a dictionary.
    End,
    Other,
}

/// The fields of a code object, which change with Python's version. The file does not say which it has.
#[derive(Clone, Copy)]
struct CodeLayout {
    leading_integers: usize,
    /// Which of the eight objects after them is the name.
    name: usize,
    /// After the number of its first line.
    trailing_objects: usize,
}

/// Of Python 3.11 and later, 3.8 to 3.10, 3.0 to 3.7, and 2.
const LAYOUTS: [CodeLayout; 4] = [
    CodeLayout { leading_integers: 5, name: 6, trailing_objects: 2 },
    CodeLayout { leading_integers: 6, name: 7, trailing_objects: 1 },
    CodeLayout { leading_integers: 5, name: 7, trailing_objects: 1 },
    CodeLayout { leading_integers: 4, name: 7, trailing_objects: 1 },
];

struct Reader<'a> {
    bytes: Cursor<'a>,
    layout: CodeLayout,
    has_met_code: bool,
    referable: Vec<Object<'a>>,
    /// Python 2 refers only to these.
    interned: Vec<Object<'a>>,
    objects: usize,
}

impl<'a> Reader<'a> {
    fn length(&mut self) -> Result<usize, Fault> {
        Ok(u32::from_le_bytes(self.bytes.array()?) as usize)
    }

    fn text(&mut self, length: usize) -> Result<Object<'a>, Fault> {
        Ok(Object::Text(self.bytes.take(length)?.rest()))
    }

    fn items(&mut self, length: usize, depth: usize) -> Result<Rc<[Object<'a>]>, Fault> {
        (0..length).map(|_| self.object(depth + 1)).collect()
    }

    /// Digits of 15 bits, the lowest first. Their number has the integer's sign.
    fn long_integer(&mut self) -> Result<f64, Fault> {
        let digits = i32::from_le_bytes(self.bytes.array()?);
        let bytes = self.bytes.take((digits.unsigned_abs() as usize).saturating_mul(2))?.rest();
        let size = bytes
            .as_chunks()
            .0
            .iter()
            .rfold(0.0, |size, digit| size * 32768.0 + f64::from(u16::from_le_bytes(*digit)));
        Ok(size * f64::from(digits.signum()))
    }

    fn dict(&mut self, depth: usize) -> Result<Object<'a>, Fault> {
        let mut entries = Vec::new();
        loop {
            match self.object(depth + 1)? {
                Object::End => return Ok(Object::Dict(entries.into())),
                key => entries.push((key, self.object(depth + 1)?)),
            }
        }
    }

    fn code(&mut self, depth: usize) -> Result<Object<'a>, Fault> {
        self.has_met_code = true;
        self.bytes.take(4 * self.layout.leading_integers)?;
        let fields = self.items(8, depth)?;
        self.bytes.take(4)?;
        let tables = self.items(self.layout.trailing_objects, depth)?;
        match (&fields[self.layout.name], tables.last()) {
            (Object::Text(name), Some(Object::Text(_))) => Ok(Object::Code(name)),
            _ => Err(self.bytes.damaged("a code object is of no known version of Python")),
        }
    }

    fn object(&mut self, depth: usize) -> Result<Object<'a>, Fault> {
        self.objects += 1;
        check_entries(self.objects)?;
        if depth > MAX_NESTING {
            return Err(self.bytes.damaged(format!("it is nested over {MAX_NESTING} deep")));
        }
        let (start, kind) = (self.bytes, self.bytes.byte()?);
        // An object is numbered before those within it.
        let slot = (kind & REFERABLE != 0).then_some(self.referable.len());
        self.referable.extend(slot.map(|_| Object::Other));
        let object = match kind & !REFERABLE {
            b'0' => Object::End,
            b'N' | b'F' | b'T' | b'.' | b'S' => Object::Other,
            b'i' => Object::Number(i32::from_le_bytes(self.bytes.array()?).into()),
            b'I' => Object::Number(i64::from_le_bytes(self.bytes.array()?) as f64),
            b'l' => Object::Number(self.long_integer()?),
            b'g' => Object::Number(f64::from_le_bytes(self.bytes.array()?)),
            b'y' => self.bytes.take(16).map(|_| Object::Other)?,
            b's' | b'u' | b'a' | b'A' => self.length().and_then(|length| self.text(length))?,
            b'z' | b'Z' => self.bytes.byte().and_then(|length| self.text(length.into()))?,
            b't' => {
                let text = self.length().and_then(|length| self.text(length))?;
                self.interned.push(text.clone());
                text
            }
            b'(' | b'[' | b'<' | b'>' => {
                Object::Tuple(self.length().and_then(|length| self.items(length, depth))?)
            }
            b')' => {
                Object::Tuple(self.bytes.byte().and_then(|size| self.items(size.into(), depth))?)
            }
            b':' => self.items(3, depth).map(|_| Object::Other)?,
            b'{' => self.dict(depth)?,
            b'c' => self.code(depth)?,
            kind @ (b'r' | b'R') => {
                let number = self.length()?;
                let earlier = if kind == b'r' { &self.referable } else { &self.interned };
                match earlier.get(number) {
                    // A profile shares only short, flat tuples. Anything more would let a small file grow without bound.
                    Some(Object::Tuple(items))
                        if items.len() > 5 || items.iter().any(Object::is_container) =>
                    {
                        Object::Other
                    }
                    Some(Object::Dict(entries)) if !entries.is_empty() => Object::Other,
                    Some(object) => object.clone(),
                    None => return Err(start.damaged("it refers to an object that is not there")),
                }
            }
            other => return Err(start.damaged(format!("{other} is no type of Python's marshal"))),
        };
        if let Some(slot) = slot {
            self.referable[slot] = object.clone();
        }
        Ok(object)
    }
}

impl Object<'_> {
    fn is_container(&self) -> bool {
        matches!(self, Self::Tuple(_) | Self::Dict(_))
    }
}

pub fn read(bytes: &[u8]) -> Result<Object<'_>, Fault> {
    let mut furthest = (0, Fault::new("it is empty"));
    for layout in LAYOUTS {
        let mut reader = Reader {
            bytes: Cursor::new(bytes),
            layout,
            has_met_code: false,
            referable: Vec::new(),
            interned: Vec::new(),
            objects: 0,
        };
        let fault = match reader.object(0) {
            Ok(object) if reader.bytes.rest().is_empty() => return Ok(object),
            Ok(_) => reader.bytes.damaged("more follows its end"),
            Err(fault) => fault,
        };
        if reader.bytes.offset() > furthest.0 {
            furthest = (reader.bytes.offset(), fault);
        }
        if !reader.has_met_code {
            break;
        }
    }
    Err(furthest.1)
}
