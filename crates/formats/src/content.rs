use std::{borrow::Cow, cell::OnceCell};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::{HEAD_BYTES, TableOptions};

/// A file's bytes after decompression, and the same as text for the readers that want that.
pub struct Content<'a> {
    pub bytes: &'a [u8],
    pub symbols: Option<&'a [u8]>,
    pub table: Option<&'a TableOptions>,
    text: OnceCell<Cow<'a, str>>,
}

impl<'a> Content<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, symbols: None, table: None, text: OnceCell::new() }
    }

    /// Empty for binary content.
    pub fn text(&self) -> &str {
        self.text.get_or_init(|| {
            if !is_text(self.bytes) {
                return Cow::Borrowed("");
            }
            // `decode` obeys a byte order mark whatever encoding it is given.
            match UTF_8.decode(self.bytes) {
                (text, _, true) if !is_mostly_utf8(&text) => guess(self.bytes).decode(self.bytes).0,
                (text, ..) => text,
            }
        })
    }

    /// Trimmed lines with their numbers from 1, whichever line ending the file has.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        let text = self.text();
        let ending = if text.contains('\n') { '\n' } else { '\r' };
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

/// Captured output can put a few bad bytes in a UTF-8 file, which must not garble its names.
fn is_mostly_utf8(text: &str) -> bool {
    let replaced = text.matches(char::REPLACEMENT_CHARACTER).count();
    text.chars().filter(|letter| !letter.is_ascii()).count() > 2 * replaced
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}
