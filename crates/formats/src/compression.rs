use std::{
    borrow::Cow,
    io::{self, Read},
};

use crate::{
    Fault, MAX_BYTES,
    limits::{Room, past_bytes},
};

/// A pprof file is gzip already, and people compress it again.
const MAX_LAYERS: usize = 3;
/// More than this is measured before it is kept, so that a refusal takes no more memory.
const MAX_UNMEASURED: u64 = 100_000_000;
/// The decoder's own limit, which is also that of `zstd -d`.
const MAX_WINDOW: u64 = 1 << 27;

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
    let mut room = Room::of(MAX_BYTES);
    room.take(bytes.len() as u64)?;
    expand_in(bytes, &mut room)
}

/// Each layer is taken from `room`, even one that proves damaged.
pub fn expand_in<'a>(bytes: &'a [u8], room: &mut Room) -> Result<Cow<'a, [u8]>, Fault> {
    let mut bytes = Cow::Borrowed(bytes);
    for _ in 0..MAX_LAYERS {
        if is_compressed(&bytes) {
            bytes = Cow::Owned(take_off_layer(&bytes, room, MAX_UNMEASURED)?);
        }
    }
    if is_compressed(&bytes) {
        return Err(Fault::new(format!("it is compressed more than {MAX_LAYERS} times over")));
    }
    Ok(bytes)
}

fn decoder(packed: &[u8]) -> io::Result<Box<dyn Read + '_>> {
    Ok(if is_zstd(packed) {
        Box::new(zstd::Decoder::with_buffer(packed)?)
    } else {
        Box::new(flate2::bufread::MultiGzDecoder::new(packed))
    })
}

/// How much is left in `content`, which is not kept. It stops once that is more than fits in `room`.
fn measure(content: impl Read, room: &Room) -> (u64, io::Result<()>) {
    let most = room.left() + 1;
    let mut content = io::BufReader::with_capacity(1 << 18, content.take(most));
    let outcome = io::copy(&mut content, &mut io::sink()).map(drop);
    (most - content.get_ref().limit(), outcome)
}

fn take_off_layer(packed: &[u8], room: &mut Room, unmeasured: u64) -> Result<Vec<u8>, Fault> {
    let damaged = |length: u64, cause: io::Error| {
        if cause.to_string().contains("too much memory") {
            return past_bytes("its zstd window is larger", MAX_WINDOW)
                .help("compress it with --long=27 or less");
        }
        let kind = if is_zstd(packed) { "zstd" } else { "gzip" };
        Fault::at(
            format_args!("after {length} bytes of content"),
            format_args!("the {kind} data is damaged or cut short ({cause})"),
        )
    };
    let mut content = decoder(packed).map_err(|cause| damaged(0, cause))?;
    let mut expanded = Vec::new();
    let read = content.by_ref().take(unmeasured).read_to_end(&mut expanded);
    let kept = expanded.len() as u64;
    room.take(kept)?;
    read.map_err(|cause| damaged(kept, cause))?;
    if kept < unmeasured {
        return Ok(expanded);
    }
    drop(expanded);
    let (more, read) = measure(content, room);
    room.take(more)?;
    let mut expanded = Vec::new();
    read.and_then(|()| {
        expanded.reserve_exact((kept + more) as usize);
        decoder(packed)?.read_to_end(&mut expanded)
    })
    .map_err(|cause| damaged(kept + more, cause))?;
    Ok(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_comes_whole_up_to_the_limit_whether_or_not_it_was_measured_first() {
        let content: Vec<_> = (0..100).collect();
        let packed = zstd::encode_all(content.as_slice(), 1).unwrap();
        for unmeasured in [10, 99, 100, 101] {
            assert_eq!(take_off_layer(&packed, &mut Room::of(100), unmeasured).unwrap(), content);
            let fault = take_off_layer(&packed, &mut Room::of(99), unmeasured).unwrap_err();
            assert_eq!(fault.cause, "it unpacks to more than the limit of 99 B");
        }
    }
}
