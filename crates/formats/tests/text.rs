use driftbook_formats::{Detection, decode_text, read};
use driftbook_model::Measurements;

#[test]
fn text_reads_the_same_in_each_encoding() {
    let text = "parse,Größe der Übersicht\n";
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    for (bytes, encoding, has_bom) in [
        (text.into(), "UTF-8", false),
        (format!("\u{feff}{text}").into(), "UTF-8", true),
        (utf16(u16::to_le_bytes), "UTF-16LE", true),
        (utf16(u16::to_be_bytes), "UTF-16BE", true),
        (b"parse,Gr\xf6\xdfe der \xdcbersicht\n".into(), "windows-1252", false),
    ] {
        let read = decode_text(&bytes);
        assert_eq!(
            (&*read.text, read.encoding, read.has_bom, read.is_damaged),
            (text, encoding, has_bom, false)
        );
    }
    let japanese = "ベンチマークの結果です";
    assert_eq!(decode_text(&encoding_rs::SHIFT_JIS.encode(japanese).0).text, japanese);
}

#[test]
fn bytes_that_belie_their_mark_are_said_to_be_damaged() {
    let read = decode_text(b"\xef\xbb\xbfa\xffb");
    assert_eq!((&*read.text, read.is_damaged), ("a\u{fffd}b", true));
}

#[test]
fn a_log_with_any_stray_byte_gives_its_results() {
    for stray in (0x80..=0xff).chain([0]) {
        let log =
            ["✓ built in 3 µs ".as_bytes(), &[stray], b"\nBenchmarkSum-8 \t100\t 250 ns/op\n"];
        let (_, parsed) = read(&log.concat(), Detection::Strict).ok().flatten().expect("it reads");
        let Measurements::Benchmarks(all) = &parsed.runs[0].data else { panic!() };
        assert_eq!((&*all[0].measure.benchmark.name, all[0].values[0]), ("BenchmarkSum-8", 2.5e-7));
    }
}
