//! Bytes as text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

pub struct DecodedText<'a> {
    /// Without its byte order mark.
    pub text: Cow<'a, str>,
    /// As `UTF-8` or `windows-1252`.
    pub encoding: &'static str,
    pub has_bom: bool,
    /// Some bytes mean nothing in that encoding, and U+FFFD stands for them.
    pub is_damaged: bool,
}

/// In the encoding of its byte order mark, else in UTF-8 if it is that, else in the one that Firefox would guess.
pub fn decode_text(bytes: &[u8]) -> DecodedText<'_> {
    let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    let encoding =
        marked.or_else(|| str::from_utf8(bytes).ok().map(|_| UTF_8)).unwrap_or_else(|| {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Allow)
        });
    let (text, is_damaged) = encoding.decode_with_bom_removal(bytes);
    DecodedText { text, encoding: encoding.name(), has_bom: marked.is_some(), is_damaged }
}
