//! A console log as its program printed it, without what a terminal or a CI service added.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

/// What a terminal acts on and does not show.
const CONTROLS: [&str; 5] = [
    // A progress message that is erased again.
    r"^.*\r\x1b\[[02]?K",
    // Colours and moves of the cursor.
    r"\x1b\[[0-?]*[ -/]*[@-~]",
    // Colours as `gh run view --log` spells them.
    r"\^\[\[[0-9;]*m",
    // Links, titles, and Buildkite's time stamps.
    r"\x1b[\]_][^\x07\x1b]*(?:\x07|\x1b\\)",
    // The choice of a character set, with which `tput sgr0` begins.
    r"\x1b[()][0-9A-Z]",
];

/// What a service puts before each line.
const STAMPS: [&str; 5] = [
    // GitHub Actions and Azure. `gh run view --log` puts the job and the step first.
    r"(?:[^\t]*\t[^\t]*\t\x{feff}?)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z",
    // GitLab, with the number of the stream.
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z [0-9a-f]{2}[OE]",
    // Jenkins and TeamCity.
    r"\[(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\](?:[ iWE]?:\t+(?: \[Step \d+/\d+\])?)?",
    // Docker's builds.
    r"#\d+ \d+\.\d+",
    // `kubectl logs --timestamps`, `docker logs -t` and `ts`.
    r"(?:\d{4}-\d\d-\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?",
];

/// What follows a time that is a table's cell: perhaps a zone, a year or `PM`, and then a separator.
const END_OF_CELL: &str = r"^ *(?:(?:[+-]\d\d(?::?\d\d)?|\d{4}|[A-Z]{1,5}|[ap]m) *){0,2}[,;|\t]";

/// So many lines tell whether a log has time stamps.
const SAMPLED_LINES: usize = 200;

fn compiled(pattern: &str) -> Regex {
    Regex::new(&pattern.replace(r"\d", "[0-9]")).expect("the pattern is valid")
}

static CONTROL: LazyLock<Regex> = LazyLock::new(|| compiled(&CONTROLS.join("|")));
static STAMP: LazyLock<Regex> =
    LazyLock::new(|| compiled(&format!(r"^\x{{feff}}?(?:{})(?: |$)", STAMPS.join("|"))));
static CELL_END: LazyLock<Regex> = LazyLock::new(|| compiled(END_OF_CELL));

pub fn line_ending(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}

/// Every line keeps its number. Text that is no log comes back as it is.
pub fn clean(mut text: Cow<'_, str>) -> Cow<'_, str> {
    // An XML report may quote a log, and its names are kept as they are written.
    if text.trim_start().starts_with('<') {
        return text;
    }
    if has_controls(&text) {
        text = edit_lines(&text, without_controls).into();
    }
    if has_stamps(&text) {
        text = edit_lines(&text, |line| after_stamp(line).unwrap_or(line).into()).into();
    }
    text
}

fn edit_lines(text: &str, edit: impl Fn(&str) -> Cow<'_, str>) -> String {
    let mut edited = String::with_capacity(text.len());
    for whole in text.split_inclusive(line_ending(text)) {
        let line = whole.trim_end_matches(['\n', '\r']);
        edited.extend([&edit(line), &whole[line.len()..]]);
    }
    edited
}

fn has_controls(text: &str) -> bool {
    memchr::memchr(0x1b, text.as_bytes()).is_some()
        || memchr::memmem::find(text.as_bytes(), b"^[[").is_some()
}

pub fn without_controls(line: &str) -> Cow<'_, str> {
    if has_controls(line) { CONTROL.replace_all(line, "") } else { line.into() }
}

fn after_stamp(line: &str) -> Option<&str> {
    // Most files have no line like this, and so never pay for compiling the pattern.
    let has_clock = |four: &[u8]| matches!(four, [b':', b'0'..=b'5', b'0'..=b'9', b':']);
    if !line.starts_with('#') && !line.as_bytes().windows(4).any(has_clock) {
        return None;
    }
    Some(&line[STAMP.find(line)?.end()..])
}

/// Whether most lines with any text have one. A service's own lines may lack it.
fn has_stamps(text: &str) -> bool {
    if text.trim_start().starts_with('{') {
        return false;
    }
    let lines = text.split(line_ending(text)).map(str::trim_end).filter(|line| !line.is_empty());
    let votes = lines.take(SAMPLED_LINES).map(|line| match after_stamp(line) {
        Some("") => 0,
        Some(rest) if !CELL_END.is_match(rest) => 1,
        _ => -1,
    });
    votes.sum::<i32>() > 0
}

#[cfg(test)]
mod tests {
    use super::clean;

    #[test]
    fn each_services_time_stamp_goes_and_the_indentation_stays() {
        for stamp in [
            "2026-03-01T10:00:00.1234567Z ",
            "bench (linux)\tRun go test\t2026-03-01T10:00:00.1234567Z ",
            "2026-03-01T10:00:00.123456Z 01O ",
            "2026-03-01T10:00:00.123456789+01:00 ",
            "2026-03-01 10:00:00 ",
            "[2026-03-01T10:00:00.123Z] ",
            "[10:00:00] :\t [Step 2/3] ",
            "10:00:00 ",
            "Mar  1 10:00:00 ",
            "#12 3.456 ",
            "\x1b_bk;t=1772359200000\x07",
        ] {
            let log = format!("{stamp}one\r\n{stamp}\n{stamp}  two\t2\n");
            assert_eq!(clean(log.into()), "one\r\n\n  two\t2\n", "{stamp}");
        }
        let jenkins = "Started by timer\n[10:00:00] one\n[10:00:01] two";
        assert_eq!(clean(jenkins.into()), "Started by timer\none\ntwo");
    }

    #[test]
    fn colours_links_and_erased_progress_go() {
        let log =
            "\x1b[1;32mok\x1b(B\x1b[m\nwarming up\r\x1b[2K\x1b]8;;file:///a\x1b\\a\x1b]8;;\x07 5\n";
        assert_eq!(clean(log.into()), "ok\na 5\n");
        assert_eq!(clean("^[[36;1mok^[[0m".into()), "ok");
    }

    #[test]
    fn times_that_are_data_stay() {
        for text in [
            "time,value\n2026-03-01 10:00:00 +0100,1\n2026-03-02 10:00:00 +0100,2\n",
            "time , value\n2026-03-01T10:00:00.1234567Z , 1\n2026-03-02T10:00:00.1234567Z , 2\n",
            "name\tvalue\ttime\na\t1\t2026-03-01T10:00:00.1234567Z\nb\t2\t2026-03-01T10:00:00.1234567Z",
            "Nightly\n2026-03-01 9:00:00 PM;1\n2026-03-01 10:00:00 PM;1\n2026-03-02 10:00:00 UTC\t2\n2026-03-03 10:00:00 PM;1",
            "2026-03-01T10:00:00+00:00\nRunning ./bench\n",
            "<failure>\n[10:00:00] a\n[10:00:01] b\n[10:00:02] c\n</failure>",
        ] {
            assert_eq!(clean(text.into()), text);
        }
    }
}
