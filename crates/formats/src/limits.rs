//! How much one file may ask of the machine. `docs/limits.md` lists the same numbers.

use std::fmt;

use driftbook_model::units::{number, quantity};

use crate::Fault;

/// The most that one file may hold, together with all that it unpacks to.
pub const MAX_BYTES: u64 = 1_200_000_000;

/// Of one stack.
pub const MAX_DEPTH: usize = 100_000;
/// Of all stacks together. Where stacks share their callers, a small file can describe billions.
const MAX_FRAMES: usize = 200_000_000;
/// Each sample has a value for each.
const MAX_SAMPLE_TYPES: usize = 256;
/// Values of a call graph, objects of a pstats file, or constants of a JFR chunk. Each is a few bytes in a file, and many in memory.
const MAX_ENTRIES: usize = 20_000_000;

/// `what` completes "… than the limit of", as in `it holds more`.
pub fn past(what: &str, limit: usize, noun: impl fmt::Display) -> Fault {
    Fault::new(format!("{what} than the limit of {} {noun}", number(limit as f64)))
}

pub fn past_bytes(what: &str, limit: u64) -> Fault {
    Fault::new(format!("{what} than the limit of {}", quantity(limit as f64, "B")))
}

/// The bytes that a file has left to unpack to.
pub struct Room {
    limit: u64,
    used: u64,
}

impl Room {
    pub fn of(limit: u64) -> Self {
        Self { limit, used: 0 }
    }

    pub fn left(&self) -> u64 {
        self.limit.saturating_sub(self.used)
    }

    /// Takes nothing. It fails once more has been taken than there was.
    pub fn check(&self) -> Result<(), Fault> {
        if self.used <= self.limit {
            return Ok(());
        }
        Err(past_bytes("it unpacks to more", self.limit).help("unpack it, and import it in parts"))
    }

    pub fn take(&mut self, bytes: u64) -> Result<(), Fault> {
        self.used = self.used.saturating_add(bytes);
        self.check()
    }
}

pub fn check_depth(depth: usize) -> Result<(), Fault> {
    if depth > MAX_DEPTH { Err(past("a stack is deeper", MAX_DEPTH, "frames")) } else { Ok(()) }
}

pub fn check_sample_types(types: usize) -> Result<(), Fault> {
    if types > MAX_SAMPLE_TYPES {
        return Err(past("it has more", MAX_SAMPLE_TYPES, "sample types"));
    }
    Ok(())
}

pub fn check_entries(entries: usize) -> Result<(), Fault> {
    if entries > MAX_ENTRIES { Err(past("it holds more", MAX_ENTRIES, "entries")) } else { Ok(()) }
}

/// The frames of a profile's stacks so far.
#[derive(Default)]
pub struct FrameCount(usize);

impl FrameCount {
    pub fn add_stack(&mut self, depth: usize) -> Result<(), Fault> {
        check_depth(depth)?;
        self.0 += depth;
        if self.0 > MAX_FRAMES {
            return Err(past("its stacks hold more", MAX_FRAMES, "frames in all"));
        }
        Ok(())
    }
}
