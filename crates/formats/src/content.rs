use std::{borrow::Cow, cell::OnceCell};

use encoding_rs::Encoding;

use crate::{HEAD_BYTES, ParquetReader, ParseOptions, TableOptions, console, decode_text};

/// A file's bytes after decompression, and the same as text for the readers that want that.
pub struct Content<'a> {
    pub bytes: &'a [u8],
    pub symbols: Option<&'a [u8]>,
    pub table: Option<&'a TableOptions>,
    pub parquet: Option<ParquetReader>,
    text: OnceCell<Cow<'a, str>>,
}

impl<'a> Content<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::with(bytes, ParseOptions::default())
    }

    pub fn with(
        bytes: &'a [u8],
        ParseOptions { symbols, table, parquet }: ParseOptions<'a>,
    ) -> Self {
        Self { bytes, symbols, table, parquet, text: OnceCell::new() }
    }

    /// Without a console log's colour codes and time stamps. Empty for binary content.
    pub fn text(&self) -> &str {
        self.text.get_or_init(|| {
            if is_text(self.bytes) {
                console::clean(decode_text(self.bytes).text)
            } else {
                Cow::Borrowed("")
            }
        })
    }

    /// Many formats look for a mark in every file, and this is several times as fast as `str::contains`.
    pub fn mentions(&self, mark: &str) -> bool {
        memchr::memmem::find(self.text().as_bytes(), mark.as_bytes()).is_some()
    }

    /// Trimmed lines with their numbers from 1, whichever line ending the file has.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        let text = self.text();
        let ending = console::line_ending(text);
        // Files joined by `cat` keep their byte order marks.
        let blank = |letter: char| letter.is_whitespace() || letter == '\u{feff}';
        (1..).zip(text.split(ending).map(move |line| line.trim_matches(blank)))
    }
}

/// Logs hold a stray NUL now and then; binary files hold many.
pub fn is_text(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let controls = head.iter().filter(|byte| matches!(byte, 0..=6)).count();
    Encoding::for_bom(head).is_some() || controls * 50 <= head.len()
}
