//! The sizes that a Parquet file claims. Its library allocates by them, and has no limits to set.
//!
//! The numbers in patterns are the field ids of `parquet.thrift`.

use std::sync::Arc;

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;
use parquet::{basic::Compression, file::metadata::ParquetMetaDataReader};

use super::{damaged, deltas, thrift};
use crate::{
    Fault, MAX_BYTES,
    compression::measure,
    limits::{Room, past, past_bytes},
    table::grid::check_cells,
};

const MAX_FOOTER_BYTES: usize = 100_000_000;
/// The library follows groups by recursion, and a result's table has few or none.
const MAX_GROUPS: usize = 100;
/// What the library takes for a value of a dictionary or a list, which it holds all at once.
const HELD_VALUE_BYTES: u64 = 40;

fn footer(bytes: &[u8]) -> Option<&[u8]> {
    let (rest, length) = bytes.strip_suffix(b"PAR1")?.split_last_chunk()?;
    rest.get(rest.len().checked_sub(u32::from_le_bytes(*length) as usize)?..)
}

fn check_schema(footer: &[u8]) -> Result<(), Fault> {
    if footer.len() > MAX_FOOTER_BYTES {
        return Err(past_bytes("its Parquet footer is larger", MAX_FOOTER_BYTES as u64));
    }
    let (mut groups, mut most_children) = (0, 0);
    thrift::integers(&mut { footer }, &mut |path, children| {
        if path == [2, 5] && children != 0 {
            (groups, most_children) = (groups + 1, most_children.max(children as u64));
        }
    })
    .filter(|()| most_children < footer.len() as u64)
    .ok_or_else(|| damaged("its footer cannot be read"))?;
    if groups > MAX_GROUPS {
        return Err(past("its Parquet schema has more", MAX_GROUPS, "nested groups"));
    }
    Ok(())
}

#[derive(Default)]
struct Page<'a> {
    unpacked: u64,
    values: u64,
    dictionary_values: u64,
    has_delta_texts: bool,
    /// Without the levels that a page of version 2 keeps uncompressed.
    packed: &'a [u8],
}

fn next_page<'a>(chunk: &mut &'a [u8]) -> Option<Page<'a>> {
    let (mut page, mut length, mut levels) = (Page::default(), 0, 0_usize);
    thrift::integers(chunk, &mut |path, value| match path {
        [2] => page.unpacked = value as u64,
        [3] => length = value as usize,
        [5 | 8, 1] => page.values = page.values.max(value as u64),
        [5, 2] | [8, 4] => page.has_delta_texts |= matches!(value, 6 | 7),
        [7, 1] => page.dictionary_values = value as u64,
        [8, 5 | 6] => levels = levels.saturating_add(value as usize),
        _ => (),
    })?;
    Some(Page { packed: chunk.split_off(..length)?.get(levels..)?, ..page })
}

pub fn check(bytes: &[u8]) -> Result<(), Fault> {
    let footer = footer(bytes).ok_or_else(|| damaged("it has no footer"))?;
    check_schema(footer)?;
    let metadata = ParquetMetaDataReader::decode_metadata(footer).map_err(damaged)?;
    let (mut room, mut cells) = (Room::of(MAX_BYTES), 0_usize);
    room.take(bytes.len() as u64)?;
    let mut with_deltas = Vec::new();
    for group in metadata.row_groups() {
        let rows = usize::try_from(group.num_rows()).map_err(damaged)?;
        cells = cells.saturating_add(rows.saturating_mul(group.num_columns().max(1)));
        check_cells(cells)?;
        for column in group.columns() {
            let lost =
                || damaged(format_args!("a page of {} cannot be read", column.column_path()));
            let start = column.dictionary_page_offset().unwrap_or(column.data_page_offset());
            let mut chunk = (bytes.get(start as usize..))
                .and_then(|rest| rest.get(..column.compressed_size() as usize))
                .ok_or_else(lost)?;
            let is_list = column.column_descr().max_rep_level() > 0;
            let mut has_delta_texts = false;
            while !chunk.is_empty() {
                let before = chunk.len();
                let page = next_page(&mut chunk).ok_or_else(lost)?;
                has_delta_texts |= page.has_delta_texts;
                let held = page.dictionary_values.max(if is_list { page.values } else { 0 });
                room.take(held.saturating_mul(HELD_VALUE_BYTES))?;
                // The library's gzip does not stop at the claimed size.
                let real = match column.compression() {
                    Compression::GZIP(_) => measure(MultiGzDecoder::new(page.packed), &room).0,
                    _ => 0,
                };
                room.take(page.unpacked.max(real).max((before - chunk.len()) as u64))?;
            }
            with_deltas.extend(has_delta_texts.then_some(column));
        }
    }
    if with_deltas.is_empty() {
        return Ok(());
    }
    let file = Arc::new(Bytes::copy_from_slice(bytes));
    with_deltas.into_iter().try_for_each(|column| deltas::check(&file, column))
}
