//! Texts in Parquet's delta encodings start with a count of their own, by which the library allocates.

use std::sync::Arc;

use bytes::Bytes;
use parquet::{
    basic::Encoding,
    column::page::Page,
    file::{metadata::ColumnChunkMetaData, serialized_reader::SerializedPageReader},
};
use prost::encoding::decode_varint;

use super::damaged;
use crate::{Fault, table::grid::check_cells};

/// Whether no page of the column claims more texts than it has values.
pub fn check(file: &Arc<Bytes>, column: &ColumnChunkMetaData) -> Result<(), Fault> {
    let of = column.column_descr();
    let levels = usize::from(of.max_rep_level() > 0) + usize::from(of.max_def_level() > 0);
    for page in SerializedPageReader::new(file.clone(), column, 0, None).map_err(damaged)? {
        let page = page.map_err(damaged)?;
        check_cells(page.num_values() as usize)?;
        if check_page(&page, levels).is_none() {
            let column = column.column_path();
            return Err(damaged(format_args!("a page of {column} miscounts its texts")));
        }
    }
    Ok(())
}

fn check_page(page: &Page, levels: usize) -> Option<()> {
    // The lengths, after those of the shared prefixes where there are any.
    let lists = match page.encoding() {
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
        Encoding::DELTA_BYTE_ARRAY => 2,
        _ => return Some(()),
    };
    let mut rest: &[u8] = page.buffer();
    if let Page::DataPageV2 { def_levels_byte_len: def, rep_levels_byte_len: rep, .. } = page {
        rest = rest.get(*def as usize + *rep as usize..)?;
    } else {
        for _ in 0..levels {
            let (length, after) = rest.split_first_chunk()?;
            rest = after.get(u32::from_le_bytes(*length) as usize..)?;
        }
    }
    for list in 1..=lists {
        if rest.is_empty() {
            break;
        }
        let [block, parts, count, _first] = [(); 4].map(|()| decode_varint(&mut rest).ok());
        let count = count.filter(|count| *count <= u64::from(page.num_values()))?;
        if list < lists {
            skip_blocks(&mut rest, block?, parts?, count.saturating_sub(1))?;
        }
    }
    Some(())
}

/// A block is its least delta, a width in bits for each of its parts, and the parts that are in use.
fn skip_blocks(rest: &mut &[u8], block: u64, parts: u64, mut deltas: u64) -> Option<()> {
    let in_part = block.checked_div(parts)?;
    while deltas > 0 {
        decode_varint(rest).ok()?;
        for width in rest.split_off(..parts as usize)? {
            if deltas > 0 {
                rest.split_off(..(in_part.checked_mul(u64::from(*width))? / 8) as usize)?;
                deltas = deltas.saturating_sub(in_part);
            }
        }
    }
    Some(())
}
