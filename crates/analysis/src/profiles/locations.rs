//! Lines, addresses, process ids and checkouts, which some profilers write into a function's name. Any edit or any
//! other run changes them.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

/// Each pattern with what takes its place, in order.
const REWRITES: [(&str, &str); 12] = [
    // austin's first two frames, py-spy's with --threads or --subprocesses, and async-profiler's with -t.
    (r"^(P\d{2,}|process \d+:.*)$", "[process]"),
    (
        r"^(T[0-9a-f]+:[0-9a-f]+|T[0-9a-f]*\d[0-9a-f]{2,}|tid:\d+|thread \((0x[0-9A-Fa-f]+|\d+)\))$",
        "[thread]",
    ),
    (r"^thread \((?:0x[0-9A-Fa-f]+|\d+)\): ", "thread: "),
    (r" tid=\d+\]$", "]"),
    // Node's perf maps say how far a function has been compiled.
    (r"^(?:LazyCompile|Function|InterpretedFunction|JS|Script|Eval):[*~^+]*'?", ""),
    // After a file: `a.py:12`, `a.js:12:3`, `a.php(12)`, `a.cs:line 12`, `<string>:1`.
    (r"(\.[A-Za-z]\w{0,6}|>)(?::(?:line )?\d+(?:[:-]\d+)*\b)", "$1"),
    (r"(\.php)\(\d+\)", "$1"),
    // At the end: `a.py:lookup:12`, `Cart.total:12`, `run (node:events:12)`.
    (r"([^:\d\s]\d*)(?::\d+)+(\)?)$", "$1$2"),
    // An address within a module, or beside a name.
    (r"^0x[0-9A-Fa-f]+ \(([^ ]+)\)$", "[$1]"),
    (
        r"\+0x[0-9A-Fa-f]+\b| ?[(\[<]0x[0-9A-Fa-f]{4,}[)\]>]$|(?: ?@ ?| at | )0x[0-9A-Fa-f]{4,}\b|<[0-9a-f]{16}>$",
        "",
    ),
    // An absolute path differs with the checkout. A file that many packages have keeps its folder.
    (
        r"(^|[ (]|closure:)(?:file://)?(?:/?[A-Za-z]:)?[/\\](?:[^/\\\s():][^/\\():]*[/\\])*([^/\\():]+[/\\]__init__\.py)\b",
        "$1$2",
    ),
    (
        r"(^|[ (]|closure:)(?:file://)?(?:/?[A-Za-z]:)?[/\\](?:[^/\\\s():][^/\\():]*[/\\])+([^/\\\s():]+\.[A-Za-z]\w{0,6})\b",
        "$1$2",
    ),
];

#[expect(clippy::unwrap_used, reason = "the tests compile every pattern")]
static COMPILED: LazyLock<(regex::RegexSet, Vec<Regex>)> = LazyLock::new(|| {
    let patterns = REWRITES.map(|(pattern, _)| pattern);
    (
        regex::RegexSet::new(patterns).unwrap(),
        patterns.map(|pattern| Regex::new(pattern).unwrap()).into(),
    )
});

pub fn without_locations(name: &str) -> Cow<'_, str> {
    let (any, each) = &*COMPILED;
    if !any.is_match(name) {
        return name.into();
    }
    let rewrite = |name: String, (pattern, (_, to)): (&Regex, (&str, &str))| {
        pattern.replace_all(&name, to).into_owned()
    };
    Some(each.iter().zip(REWRITES).fold(name.to_owned(), rewrite))
        .filter(|own| !own.is_empty())
        .map_or(name.into(), Cow::Owned)
}
