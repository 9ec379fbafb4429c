//! Checkpoints that survive a kill.
//!
//! DuckDB rewrites its blocks of metadata in place, and a process that is killed may write only a part of one.
//! The checksum then fails, and the whole file is lost. So those blocks are copied first, and put back unless
//! the checkpoint got as far as the file's header. The write-ahead log then still has every commit.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use driftbook_model::{IoContext, Result};

use crate::engine::Engine;

/// DuckDB's three headers, after which its blocks are numbered from 0.
const HEADER_BYTES: usize = 3 * 4096;

/// After this, only [`checkpoint`] makes one.
pub(crate) const MANUAL: &str =
    "SET checkpoint_threshold = '1TB'; PRAGMA disable_checkpoint_on_shutdown";

/// It has the headers, and then each block after its offset and its length.
fn undo_path(store: &Path) -> PathBuf {
    store.with_added_extension("undo")
}

pub(crate) fn was_interrupted(store: &Path) -> bool {
    undo_path(store).exists()
}

fn read_at(mut file: &File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(length).read_to_end(&mut bytes).map(|_| bytes)
}

pub(crate) fn save_metadata(engine: &Engine, store: &Path, file: &File) -> Result<()> {
    let sql = "SELECT block_id * block_size, block_size
               FROM pragma_metadata_info('store'), pragma_database_size() WHERE database_name = 'store'";
    let blocks = engine.all(sql, [], |row| <(u64, u64)>::try_from(row))?;
    let (path, unfinished) = (undo_path(store), undo_path(store).with_added_extension("next"));
    let save = || {
        let mut undo = File::create(&unfinished)?;
        undo.write_all(&read_at(file, 0, HEADER_BYTES as u64)?)?;
        for (start, length) in blocks {
            let offset = HEADER_BYTES as u64 + start;
            let block = read_at(file, offset, length)?;
            undo.write_all(&[offset, block.len() as u64].map(u64::to_le_bytes).concat())?;
            undo.write_all(&block)?;
        }
        undo.sync_data()?;
        fs::rename(&unfinished, &path)
    };
    save().cannot("write", &path)
}

/// `file` is the store's, and must outlive the engine's hold on it: closing any handle drops DuckDB's own lock.
pub(crate) fn checkpoint(engine: &Engine, store: &Path, file: &File) -> Result<()> {
    save_metadata(engine, store, file)?;
    engine.run("CHECKPOINT store")?;
    fs::remove_file(undo_path(store)).cannot("remove", &undo_path(store))
}

/// Needs the lock for writing, and the store closed.
pub(crate) fn recover(store: &Path) -> Result<()> {
    if !was_interrupted(store) {
        return Ok(());
    }
    let undo = fs::read(undo_path(store)).cannot("read", &undo_path(store))?;
    let restore = || {
        let mut file = File::options().read(true).write(true).open(store)?;
        let headers = read_at(&file, 0, HEADER_BYTES as u64)?;
        let blocks =
            undo.strip_prefix(headers.as_slice()).filter(|_| headers.len() == HEADER_BYTES);
        let mut rest = blocks.unwrap_or_default();
        while let Some((offset, block, later)) = next_block(rest) {
            file.seek(SeekFrom::Start(offset))?;
            file.write_all(block)?;
            rest = later;
        }
        file.sync_data()
    };
    if store.exists() {
        restore().cannot("write", store)?;
    }
    fs::remove_file(undo_path(store)).cannot("remove", &undo_path(store))
}

fn next_block(bytes: &[u8]) -> Option<(u64, &[u8], &[u8])> {
    let (offset, bytes) = bytes.split_first_chunk()?;
    let (length, bytes) = bytes.split_first_chunk()?;
    let (block, later) = bytes.split_at_checked(u64::from_le_bytes(*length) as usize)?;
    Some((u64::from_le_bytes(*offset), block, later))
}
