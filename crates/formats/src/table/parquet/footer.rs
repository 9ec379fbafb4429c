//! The one check that cannot be left to the reader. DuckDB follows a schema's groups by recursion with no
//! limit, so a file of 100 kB could overflow its stack and end the process.

use super::thrift;
use crate::{
    Fault,
    limits::{past, past_bytes},
};

const MAX_FOOTER_BYTES: usize = 100_000_000;
/// A result's table has few or none.
const MAX_GROUPS: usize = 100;
/// The ids of `FileMetaData.schema` and `SchemaElement.num_children` in `parquet.thrift`.
const NUM_CHILDREN: [i64; 2] = [2, 5];

fn footer(bytes: &[u8]) -> Option<&[u8]> {
    let (rest, length) = bytes.strip_suffix(b"PAR1")?.split_last_chunk()?;
    rest.get(rest.len().checked_sub(u32::from_le_bytes(*length) as usize)?..)
}

pub fn check(bytes: &[u8]) -> Result<(), Fault> {
    let damaged = |cause| Fault::new(format!("the Parquet data is damaged or cut short ({cause})"));
    let mut footer = footer(bytes).ok_or_else(|| damaged("it has no footer"))?;
    if footer.len() > MAX_FOOTER_BYTES {
        return Err(past_bytes("its Parquet footer is larger", MAX_FOOTER_BYTES as u64));
    }
    let mut groups = 0;
    thrift::integers(&mut footer, &mut |path, children| {
        groups += usize::from(path == NUM_CHILDREN && children != 0);
    })
    .ok_or_else(|| damaged("its footer cannot be read"))?;
    if groups > MAX_GROUPS {
        return Err(past("its Parquet schema has more", MAX_GROUPS, "nested groups"));
    }
    Ok(())
}
