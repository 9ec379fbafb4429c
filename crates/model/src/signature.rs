//! A failure's signature: its message without what differs from run to run and from test to test.
//!
//! The rule is data, because both Rust and SQL apply it.

/// Messages that say only that the test failed, in lower case. The details then stand in for them.
pub const EMPTY_MESSAGES: [&str; 7] =
    ["", "fail", "failed", "failure", "error", "test failed", "test failure"];

/// What a signature is made from.
pub fn failure_text<'a>(message: Option<&'a str>, details: Option<&'a str>) -> Option<&'a str> {
    let is_empty = |message: &&str| EMPTY_MESSAGES.contains(&message.to_lowercase().as_str());
    message.filter(|message| !is_empty(message)).or(details).or(message)
}

/// Patterns and their replacements, in the order in which they are applied. As in RE2, `\b`, `\d`, `\s` and `\w`
/// know only ASCII. Small numbers stay, since a status of 500 is not one of 404.
pub const STEPS: [(&str, &str); 19] = [
    (r"\x1b\[[0-9;]*m", ""),
    // Python says what went wrong after the frames.
    (r"(?s)^\s*Traceback \(most recent call last\):.*\n(\w[^\n]*).*", "${1}"),
    (r"(?m)^[ \t]*(=== (RUN|PAUSE|CONT|NAME) |--- FAIL: )[^\n]*|\n[ \t]+at [^\n]*", ""),
    (r"(?s)^\s*([^\n]*)\s*([^\n]*).*", "${1} ${2}"),
    (r"\s+", " "),
    (r"thread '[^']*'( \(\d+\))? panicked", "panicked"),
    (r"(/private)?/(tmp|var/folders)/[\w./-]+", "<temp>"),
    (r"[\w./\\-]+\.(c|cc|cpp|cs|go|h|java|jsx?|kt|php|py|rb|rs|tsx?):\d+(:\d+)?", "<place>"),
    (
        r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d([.,]\d+)?)?( ?(Z|UTC|[+-]\d\d:?\d\d))*)?|\b([A-Z][a-z]{2} +\d+ )?\d\d?:\d\d:\d\d([.,]\d+)?",
        "<time>",
    ),
    (r"(?i)\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "<id>"),
    (
        r"(?i)\b\d{1,3}([.-]\d{1,3}){3}(:\d+)?\b|\[[0-9a-f]*:[0-9a-f:]+\](:\d+)?|\b([0-9a-f]{1,4}:){2,}[0-9a-f:]*[0-9a-f]\b|\b0x[0-9a-f]+\b|\blocalhost:\d+",
        "<address>",
    ),
    (r"\b(\d+(\.\d+)? ?(ns|µs|us|ms|s|m|h|seconds?|minutes?))+\b", "<duration>"),
    (r"(?i)\b(\d+[a-f][0-9a-f]{4,}|[a-f]+\d[0-9a-f]{4,}|[0-9a-f]{12,})\b", "<id>"),
    // What Kubernetes puts after a name has no vowels.
    (r"-[bcdfghj-np-tv-xz0-9]{5,10}\b", "-<id>"),
    (r"([a-zA-Z][-_#])\d+\b", "${1}<id>"),
    (r"\b\d+\.\d{3,}\b", "<number>"),
    (r"\b\d{4,}\b", "<id>"),
    (r"^ | $", ""),
    (r"^(.{240}).+", "${1}…"),
];
