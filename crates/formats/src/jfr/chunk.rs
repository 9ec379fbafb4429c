//! A recording is a row of chunks, each whole in itself: a header, types, constants and events.

use std::collections::HashMap;

use super::{
    metadata::{self, Classes},
    values::{Key, Value, integer, length, value},
};
use crate::{
    Fault,
    cursor::Cursor,
    limits::{Room, check_entries},
};

pub const MAGIC: &[u8] = b"FLR\0";
const HEADER_BYTES: usize = 68;
/// The types of the two events that are part of the format.
const METADATA: u64 = 0;
const CHECKPOINT: u64 = 1;

pub struct Chunk<'a> {
    events: Cursor<'a>,
    pub classes: Classes,
    pub start_nanos: u64,
    pub ticks_per_second: u64,
    /// False if the process was killed, or still ran, when the file was copied.
    pub is_finished: bool,
}

/// The next event's type, and the rest of it.
fn event<'a>(bytes: &mut Cursor<'a>) -> Result<(u64, Cursor<'a>), Fault> {
    let size = integer(&mut { *bytes })?;
    let mut event = bytes.take(usize::try_from(size).unwrap_or(usize::MAX))?;
    integer(&mut event)?;
    Ok((integer(&mut event)?, event))
}

impl<'a> Chunk<'a> {
    pub fn read(file: &mut Cursor<'a>) -> Result<Self, Fault> {
        let mut header = *file;
        if header.take(MAGIC.len())?.rest() != MAGIC {
            return Err(file.damaged("no chunk of a recording starts here"));
        }
        let major = u16::from_be_bytes(header.array()?);
        let minor = u16::from_be_bytes(header.array()?);
        if !(1..=2).contains(&major) {
            return Err(Fault::new(format!(
                "it is of JFR's version {major}.{minor}, and only versions 1 and 2 are read"
            ))
            .help("record with OpenJDK 8u262 or later"));
        }
        let mut long = || header.array().map(u64::from_be_bytes);
        let [size, _constants, types, start_nanos, _duration, _start_ticks, ticks_per_second] =
            [long()?, long()?, long()?, long()?, long()?, long()?, long()?];
        let is_finished = header.byte()? == 0;
        if types == 0 {
            return Err(Fault::new("the recording was not finished, and cannot be read")
                .help("save it with `jcmd PID JFR.dump`, or let the program end by itself"));
        }
        let [size, types] = [size, types].map(|at| usize::try_from(at).unwrap_or(usize::MAX));
        let mut events = file.take(size)?;
        let mut description = events;
        events.take(HEADER_BYTES)?;
        description.take(types)?;
        let (METADATA, description) = event(&mut description)? else {
            return Err(events.damaged("its types are not where its header says"));
        };
        let classes = metadata::classes(description)?;
        Ok(Self { events, classes, start_nanos, ticks_per_second, is_finished })
    }

    /// Calls `visit` with each event's type and bytes.
    pub fn events(
        &self,
        mut visit: impl FnMut(u64, Cursor<'a>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut bytes = self.events;
        while !bytes.rest().is_empty() {
            let (class, event) = event(&mut bytes)?;
            visit(class, event)?;
        }
        Ok(())
    }
}

/// Where each of a chunk's constants lies. Few are wanted, so each is decoded only then.
pub struct Constants<'a> {
    classes: &'a Classes,
    places: HashMap<Key, Cursor<'a>>,
    /// One long constant can be part of any number of others.
    room: &'a mut Room,
}

impl<'a> Constants<'a> {
    pub fn of(chunk: &'a Chunk<'a>, room: &'a mut Room) -> Result<Self, Fault> {
        let mut places = HashMap::new();
        chunk.events(|class, mut bytes| {
            if class != CHECKPOINT {
                return Ok(());
            }
            for _start_duration_and_previous in 0..3 {
                integer(&mut bytes)?;
            }
            let _purpose = bytes.byte()?;
            for _ in 0..length(&mut bytes)? {
                let class = integer(&mut bytes)?;
                for _ in 0..length(&mut bytes)? {
                    places.insert((class, integer(&mut bytes)?), bytes);
                    check_entries(places.len())?;
                    value(&mut bytes, class, &chunk.classes)?;
                }
            }
            Ok(())
        })?;
        Ok(Self { classes: &chunk.classes, places, room })
    }

    pub fn get(&mut self, key: Option<Key>) -> Result<Value<'a>, Fault> {
        let Some((key, start)) = key.and_then(|key| self.places.get_key_value(&key)) else {
            return Ok(Value::Nothing);
        };
        let mut bytes = *start;
        let found = value(&mut bytes, key.0, self.classes)?;
        self.room.take((bytes.offset() - start.offset()) as u64)?;
        Ok(found)
    }

    /// A string, which may be in its pool, and within a symbol. Empty where there is none.
    pub fn text(&mut self, field: &Value<'a>) -> Result<String, Fault> {
        let mut value = field.clone();
        for _ in 0..4 {
            value = match value {
                Value::Text(text) => return Ok(text.into()),
                Value::Constant(key) => self.get(Some(key))?,
                symbol => symbol.field("string").clone(),
            };
        }
        Ok(String::new())
    }
}
