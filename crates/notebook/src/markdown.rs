//! Putting any text into Markdown so that it stays text.

use driftbook_model::text::harmless;
use pulldown_cmark::{Event, Parser, Tag};

const LONGEST_ADDRESS: usize = 2000;

/// For use within a line or a table cell. GitHub makes a link of a bare address, backslashes and all, so one is
/// written as a link already.
pub fn inline(text: &str) -> String {
    let (mut written, mut rest) = (String::new(), text);
    while let Some((before, address)) = first_address(rest) {
        let is_first = written.is_empty();
        written += &format!("{}<{address}>", escaped(before, [is_first, false]));
        rest = &rest[before.len() + address.len()..];
    }
    let is_first = written.is_empty();
    written + &escaped(rest, [is_first, true])
}

/// After the text before it. One that may hold an entity is none, since readers differ on those.
pub(crate) fn first_address(text: &str) -> Option<(&str, &str)> {
    text.match_indices("http").find_map(|(at, _)| {
        let is_part = |letter: char| letter.is_ascii_graphic() && !"<>|\\`\"".contains(letter);
        let mut letters = text[at..].chars().chain([' ']).take(LONGEST_ADDRESS);
        let address = &text[at..at + letters.position(|letter| !is_part(letter))?];
        let address = address.trim_end_matches(['.', ',', ':', ';', '!', '?', ')', '\'']);
        let host = address.strip_prefix("https://").or(address.strip_prefix("http://"))?;
        let has_entity = address.contains('&') && address.contains(';');
        (!host.is_empty() && !has_entity).then_some((&text[..at], address))
    })
}

/// For the words of a link or a picture, which can hold no link.
pub(crate) fn label(text: &str) -> String {
    escaped(text, [true, true])
}

/// `edges` says whether the text starts and ends the line, where a space would be lost.
fn escaped(text: &str, edges: [bool; 2]) -> String {
    let letters: Vec<_> =
        harmless(&text.replace("\r\n", "\n").replace('\r', "\n")).chars().collect();
    let is_word = |at: Option<usize>| {
        at.and_then(|at| letters.get(at)).is_some_and(|letter| letter.is_alphanumeric())
    };
    let mut escaped = String::with_capacity(text.len());
    for (at, &letter) in letters.iter().enumerate() {
        let is_edge = edges[0] && at == 0 || edges[1] && at + 1 == letters.len();
        match letter {
            '\n' => escaped.push_str("<br>"),
            // GitHub and GitLab look for mentions after reading the escapes, so a word joiner has to stand between.
            '@' if !is_word(at.checked_sub(1)) && is_word(Some(at + 1)) => {
                escaped.push_str("@&#8288;")
            }
            '_' if is_word(at.checked_sub(1)) && is_word(Some(at + 1)) => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '~' | '&' | '$' => {
                escaped.extend(['\\', letter]);
            }
            _ if letter.is_control() || (is_edge && letter.is_whitespace()) => {
                escaped.push_str(&format!("&#{};", u32::from(letter)));
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// For the start of a line, where a dash or a number could also begin a list.
pub fn paragraph(text: &str) -> String {
    let mut escaped = inline(text);
    let digits = escaped.bytes().take_while(u8::is_ascii_digit).count();
    let marks: &[char] = if digits == 0 { &['-', '+', '='] } else { &['.', ')'] };
    if escaped[digits..].starts_with(marks) {
        escaped.insert(digits, '\\');
    }
    escaped
}

/// An address where a link has it, also within a table.
pub(crate) fn target(address: &str) -> String {
    let safe = |letter: char| {
        if letter.is_ascii_control() || " <>\\|".contains(letter) {
            format!("%{:02X}", letter as u8)
        } else {
            letter.into()
        }
    };
    format!("<{}>", address.chars().map(safe).collect::<String>())
}

/// Any address that is not of the web is left out.
pub fn link(text: &str, address: Option<&str>) -> String {
    match address
        .filter(|address| address.starts_with("https://") || address.starts_with("http://"))
    {
        Some(address) => format!("[{}]({})", label(text), target(address)),
        None => inline(text),
    }
}

/// A code block whose fence is longer than any run of backticks in it.
pub fn fenced(info: &str, content: &str) -> String {
    let longest = content.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let end = if content.is_empty() { "" } else { "\n" };
    format!("{fence}{info}\n{content}{end}{fence}\n")
}

/// The line that closes a code fence or an HTML block which `text` leaves open, and which would
/// swallow all that follows.
pub(crate) fn closer(text: &str) -> Option<String> {
    // Where the last block starts, unless that is the paragraph put after the text.
    let swallower = |text: &str| {
        let probe = format!("{text}\n\nend");
        let starts = Parser::new(&probe).into_offset_iter().filter_map(|(event, range)| {
            let is_open = range.end == probe.len() && range.start < text.len();
            matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) if is_open)
                .then_some(range.start)
        });
        starts.last()
    };
    let opening = text[swallower(text)?..].trim_start();
    let fence =
        opening.chars().take_while(|&letter| "`~".contains(letter) && opening.starts_with(letter));
    let html = ["-->", "?>", "]]>", ">", "</script>", "</pre>", "</style>", "</textarea>"];
    let mut closers = [fence.collect()].into_iter().chain(html.map(String::from));
    closers.find(|closer| swallower(&format!("{text}\n{closer}")).is_none())
}
