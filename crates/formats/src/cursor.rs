//! Reads a binary file from front to back, and never past its end.

use crate::Fault;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a [u8],
    /// From the start of the file, for messages.
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, offset: 0 }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::at(format_args!("byte {}", self.offset), format!("it is damaged: {cause}"))
    }

    /// The next bytes, as a cursor of their own.
    pub fn take(&mut self, length: usize) -> Result<Self, Fault> {
        let (taken, rest) = self.rest.split_at_checked(length).ok_or_else(|| {
            Fault::at(format_args!("byte {}", self.offset), "it is damaged or cut short")
        })?;
        let taken = Self { rest: taken, offset: self.offset };
        *self = Self { rest, offset: self.offset + length };
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N)?.rest);
        Ok(array)
    }

    pub fn byte(&mut self) -> Result<u8, Fault> {
        Ok(self.array::<1>()?[0])
    }
}
