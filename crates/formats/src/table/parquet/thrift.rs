//! The numbers in a struct of Thrift's compact protocol, in which Parquet describes itself.

use prost::encoding::decode_varint;

/// Parquet's own structs nest less than half as deep.
const MAX_NESTING: usize = 32;

/// Reads past one struct, and shows each integer with the ids of the fields that lead to it.
/// None when it is damaged.
pub fn integers(bytes: &mut &[u8], see: &mut dyn FnMut(&[i64], i64)) -> Option<()> {
    Walk { bytes, path: Vec::new(), see }.value(STRUCT, 0)
}

const BYTE: u8 = 3;
const STRUCT: u8 = 12;

struct Walk<'a, 'b> {
    bytes: &'a mut &'b [u8],
    path: Vec<i64>,
    see: &'a mut dyn FnMut(&[i64], i64),
}

impl Walk<'_, '_> {
    fn byte(&mut self) -> Option<u8> {
        self.bytes.split_off_first().copied()
    }

    fn length(&mut self) -> Option<usize> {
        decode_varint(self.bytes).ok()?.try_into().ok()
    }

    fn integer(&mut self) -> Option<i64> {
        let zigzag = decode_varint(self.bytes).ok()?;
        Some((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    fn skip(&mut self, length: usize) -> Option<()> {
        self.bytes.split_off(..length).map(drop)
    }

    fn value(&mut self, kind: u8, depth: usize) -> Option<()> {
        match kind {
            _ if depth > MAX_NESTING => None,
            // A field's boolean is in its type.
            1 | 2 => Some(()),
            BYTE => self.skip(1),
            4..=6 => self.integer().map(|value| (self.see)(&self.path, value)),
            7 => self.skip(8),
            8 => self.length().and_then(|length| self.skip(length)),
            9 | 10 => self.list(depth),
            STRUCT => self.fields(depth),
            _ => None,
        }
    }

    fn list(&mut self, depth: usize) -> Option<()> {
        let head = self.byte()?;
        let length = if head >> 4 == 15 { self.length()? } else { usize::from(head >> 4) };
        let kind = if matches!(head & 15, 1 | 2) { BYTE } else { head & 15 };
        (0..length).try_for_each(|_| self.value(kind, depth + 1))
    }

    fn fields(&mut self, depth: usize) -> Option<()> {
        let mut id = 0_i64;
        loop {
            let head = self.byte()?;
            id = match head >> 4 {
                _ if head & 15 == 0 => return Some(()),
                0 => self.integer()?,
                step => id.checked_add(step.into())?,
            };
            self.path.push(id);
            self.value(head & 15, depth + 1)?;
            self.path.pop();
        }
    }
}
