//! Small files that ask for a great deal are refused, in words that name the limit.
#![allow(clippy::unwrap_used)]

use std::io::{Cursor, Write};

use driftbook_formats::{Detection, Format, expand, members, read};
use prost::encoding::encode_varint;

const UNPACKS: &str = "it unpacks to more than the limit of 1.2 GB";
const DEEP: &str = "a stack is deeper than the limit of 100,000 frames";
const FRAMES: &str = "its stacks hold more than the limit of 200,000,000 frames in all";

#[track_caller]
fn assert_refused(format: &str, bytes: impl AsRef<[u8]>, said: &str) {
    let outcome = read(bytes.as_ref(), Detection::Given(Format::named(format).unwrap()));
    let message = outcome.err().expect("it is refused").fault.in_file("sample").message;
    assert!(message.starts_with("sample") && message.contains(said), "{message}");
}

#[track_caller]
fn assert_archive_refused(bytes: &[u8], said: &str) {
    let message = members(bytes).map(drop).unwrap_err().in_file("sample").message;
    assert!(message.contains(said), "{message}");
}

fn zeros(megabytes: usize) -> Vec<u8> {
    zstd::encode_all(vec![0; 1_000_000].as_slice(), 1).unwrap().repeat(megabytes)
}

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, *content).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(content: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("a", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(content).unwrap();
    archive.finish().unwrap().into_inner()
}

fn listed(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

#[test]
fn compression_is_limited_in_size_layers_and_window() {
    assert_refused("folded", zeros(1201), UNPACKS);
    let layers = |count| {
        (0..count).fold(b"a;b 1".to_vec(), |bytes, _| zstd::encode_all(&*bytes, 1).unwrap())
    };
    assert_eq!(*expand(&layers(3)).unwrap(), *b"a;b 1");
    assert_refused("folded", layers(4), "compressed more than 3 times over");
    // A frame with a window of 2 GiB, and one empty block.
    assert_refused(
        "folded",
        b"\x28\xb5\x2f\xfd\x00\xa8\x01\0\0",
        "window is larger than the limit",
    );
}

#[test]
fn an_archive_shares_one_limit_with_all_that_is_packed_within_it() {
    let member = zeros(50);
    let thirteen = tar(&[("a.zst", member.as_slice()); 13]);
    assert_archive_refused(
        &tar(&[("a.tar", &thirteen), ("b.zip", &zip(&member.repeat(13)))]),
        UNPACKS,
    );
}

#[test]
fn a_damaged_member_leaves_its_archive_readable() {
    let files = members(&tar(&[("a.gz", b"\x1f\x8b\x08"), ("b.zip", b"PK\x03\x04"), ("c", b"1")]));
    assert_eq!(files.unwrap().len(), 3);
}

#[test]
fn a_zip_is_refused_for_the_size_that_it_claims_and_held_to_it() {
    let claiming = |size: u32| {
        let mut bytes = zip(&[0; 1000]);
        let entry = memchr::memmem::rfind(&bytes, b"PK\x01\x02").unwrap();
        bytes[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    assert_archive_refused(&claiming(2_000_000_000), UNPACKS);
    assert_archive_refused(&claiming(10), "damaged");
}

#[test]
fn an_archive_is_limited_in_members_and_in_the_length_of_a_name() {
    let directory = [b"PK\x03\x04".as_slice(), &b"PK\x01\x02".repeat(200_001)].concat();
    assert_archive_refused(&directory, "more than the limit of 200,000 files");
    let name = "a".repeat(1_000_001);
    assert_archive_refused(&tar(&[(&name, b"")]), "header is larger than the limit of 1 MB");
    let name = &name[..900_000];
    assert_archive_refused(&tar(&[(name, b"")]), "name is longer than the limit of 4,096 bytes");
}

#[test]
fn json_is_limited_in_depth_and_in_values() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert_refused("cpuprofile", nested(127), "it has 0 samples");
    assert_refused("cpuprofile", nested(128), "nested deeper than the limit of 127 levels");
    assert_refused("go-test", "{\"a\":".repeat(100_000), "nested deeper than the limit of 127");
    assert_refused("jmh", "[".repeat(50_000_001), "more than the limit of 50,000,000 values");
}

/// One chain of calls, with a sample at each of the last `sampled`.
fn chains(depth: usize, sampled: usize) -> [(&'static str, String); 3] {
    let leaves = listed(sampled, |at| (depth - 1 - at).to_string());
    let nodes = listed(depth, |at| format!(r#"{{"id":{at},"children":[{}]}}"#, at + 1));
    let (deltas, frames) = (listed(sampled, |_| "1".into()), listed(depth, |_| "0".into()));
    let prefixes = listed(depth - 1, |at| at.to_string());
    let events = listed(depth + 1, |at| {
        format!(r#"{{"type":"O","frame":0,"at":{}}}"#, at.saturating_sub(depth - sampled))
    });
    [
        (
            "cpuprofile",
            format!(r#"{{"nodes":[{nodes}],"samples":[{leaves}],"timeDeltas":[{deltas}]}}"#),
        ),
        (
            "firefox",
            format!(
                r#"{{"threads":[{{"samples":{{"stack":[{leaves}]}},"stringArray":["f"],
                "stackTable":{{"frame":[{frames}],"prefix":[null,{prefixes}]}},
                "frameTable":{{"func":[0]}},"funcTable":{{"name":[0]}}}}]}}"#
            ),
        ),
        (
            "speedscope",
            format!(r#"{{"shared":{{"frames":[{{}}]}},"profiles":[{{"events":[{events}]}}]}}"#),
        ),
    ]
}

#[test]
fn a_stack_is_limited_in_depth_in_every_format() {
    chains(100_001, 1).iter().for_each(|(format, text)| assert_refused(format, text, DEEP));
    assert_refused("folded", "f;".repeat(100_001) + " 1", DEEP);
    assert_refused("perf-script", format!("app 1 cycles:\n{}", "1 f (m)\n".repeat(100_001)), DEEP);
    assert_refused("pprof", pprof(100_001, 1, 1), DEEP);
    assert_refused("pprof", pprof(400, 400, 1), DEEP);
    assert!(matches!(read(&pprof(100_000, 1, 1), Detection::Strict), Ok(Some(_))));
}

#[test]
fn stacks_that_share_their_callers_are_limited_in_their_sum() {
    // 21,000² / 2 is 220 million.
    chains(21_000, 21_000).iter().for_each(|(format, text)| assert_refused(format, text, FRAMES));
    assert_refused("pprof", pprof(1, 100_000, 2001), FRAMES);
}

#[test]
fn a_call_that_is_its_own_caller_is_refused() {
    let [(_, v8), (_, firefox), _] = chains(3, 1);
    assert_refused("cpuprofile", v8.replace("[3]", "[0]"), "is its own ancestor");
    assert_refused("firefox", firefox.replace("null", "2"), "the caller of stack 0");
}

#[test]
fn values_whose_sum_is_no_number_are_refused() {
    assert_refused("folded", "a;b 1e308\na;b 1e308\n", "add up to more than a number can hold");
}

fn field(tag: u8, body: &[u8]) -> Vec<u8> {
    let mut bytes = vec![tag << 3 | 2];
    encode_varint(body.len() as u64, &mut bytes);
    [&bytes, body].concat()
}

/// Each sample has one location `depth` times, which has `inlined` functions.
fn pprof(depth: usize, inlined: usize, samples: usize) -> Vec<u8> {
    let sample = field(2, &[field(1, &vec![1; depth]), field(2, &[1])].concat());
    let location =
        field(4, &[b"\x08\x01".to_vec(), field(4, b"\x08\x01").repeat(inlined)].concat());
    let rest = [field(5, b"\x08\x01\x10\x01"), field(6, b""), field(6, b"f")].concat();
    [field(1, b""), sample.repeat(samples), location, rest].concat()
}

#[test]
fn pprof_is_limited_in_size_entries_types_and_the_text_that_it_repeats() {
    assert_refused("pprof", vec![0; 100_000_001], "larger than the limit of 100 MB");
    assert_refused("pprof", field(2, b"").repeat(10_000_001), "limit of 10,000,000 entries");
    assert_refused("pprof", field(1, b"").repeat(257), "limit of 256 sample types");
    let labelled = field(2, &[field(2, &[1]), field(3, b"\x08\x02").repeat(1201)].concat());
    let key = field(6, &vec![b'a'; 1_000_000]);
    assert_refused("pprof", [pprof(1, 1, 1), labelled, key].concat(), UNPACKS);
}

#[test]
fn a_sparse_table_is_limited_in_cells() {
    let rows = (0..10_001).map(|row| format!("{{\"c{row}\": 1}}\n")).collect::<String>();
    assert_refused("table", rows, "larger than the limit of 100,000,000 cells");
}

#[test]
fn xml_that_is_too_deep_or_whose_suite_has_an_endless_name_is_refused() {
    let deep = format!("<testsuite>\n{}", "<a>".repeat(1000));
    assert_refused(
        "junit",
        deep,
        "line 2: the XML is nested deeper than the limit of 1,000 levels",
    );
    let long = format!("<testsuite name='{}'/>", "n".repeat(5000));
    assert_refused("junit", long, "longer than the limit of 4,096 bytes");
    let long = format!("<assemblies><assembly name='{}'/></assemblies>", "n".repeat(5000));
    assert_refused("xunit", long, "longer than the limit of 4,096 bytes");
    let wide = format!("<TestRun>{}</TestRun>", "<a/>".repeat(10_000_000));
    assert_refused("trx", wide, "more than the limit of 10,000,000 tags");
}
