use std::{
    borrow::Cow,
    io::{self, Read},
};

use crate::Fault;

/// The most that one file may hold, before or after decompression.
pub const MAX_BYTES: u64 = 2_000_000_000;

/// A pprof file is gzip already, and people compress it again.
const MAX_LAYERS: usize = 3;

const GZIP: &[u8] = &[0x1f, 0x8b];
const ZSTD: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];

fn is_zstd(bytes: &[u8]) -> bool {
    // Parallel compressors start with a skippable frame.
    bytes.starts_with(ZSTD) || matches!(bytes, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

pub fn is_compressed(bytes: &[u8]) -> bool {
    bytes.starts_with(GZIP) || is_zstd(bytes)
}

/// Takes off every layer of gzip and zstd.
pub fn expand(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Fault> {
    let mut bytes = Cow::Borrowed(bytes);
    for _ in 0..=MAX_LAYERS {
        bytes = Cow::Owned(if bytes.starts_with(GZIP) {
            drain("gzip", Ok(flate2::bufread::MultiGzDecoder::new(&*bytes)), MAX_BYTES)?
        } else if is_zstd(&bytes) {
            drain("zstd", zstd::Decoder::with_buffer(&*bytes), MAX_BYTES)?
        } else {
            return Ok(bytes);
        });
    }
    Err(Fault::new(format!("it is compressed more than {MAX_LAYERS} times over")))
}

fn drain(kind: &str, decoder: io::Result<impl Read>, limit: u64) -> Result<Vec<u8>, Fault> {
    let mut expanded = Vec::new();
    let read = decoder.and_then(|decoder| decoder.take(limit + 1).read_to_end(&mut expanded));
    match read {
        Ok(length) if length as u64 > limit => {
            Err(Fault::new(format!("it expands to more than the limit of {limit} bytes")))
        }
        Ok(_) => Ok(expanded),
        Err(cause) => Err(Fault::at(
            format_args!("after {} bytes of content", expanded.len()),
            format_args!("the {kind} data is damaged or cut short ({cause})"),
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expansion_stops_at_the_limit() {
        assert_eq!(drain("test", Ok(io::repeat(0).take(100)), 100).unwrap().len(), 100);
        assert!(drain("test", Ok(io::repeat(0)), 100).unwrap_err().cause.contains("limit of 100"));
    }
}
