//! Putting any text into Markdown so that it stays text.

use pulldown_cmark::{Event, Parser, Tag};

/// For use within a line or a table cell.
pub fn inline(text: &str) -> String {
    let letters: Vec<_> = text.replace("\r\n", "\n").chars().collect();
    let is_word = |at: Option<usize>| {
        at.and_then(|at| letters.get(at)).is_some_and(|letter| letter.is_alphanumeric())
    };
    let mut escaped = String::with_capacity(text.len());
    for (at, &letter) in letters.iter().enumerate() {
        let is_edge = at == 0 || at + 1 == letters.len();
        match letter {
            '\n' | '\r' => escaped.push_str("<br>"),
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

/// Any address that is not of the web is left out.
pub fn link(text: &str, address: Option<&str>) -> String {
    match address
        .filter(|address| address.starts_with("https://") || address.starts_with("http://"))
    {
        Some(address) => {
            let safe = |letter: char| {
                if letter.is_ascii_control() || " <>\\|".contains(letter) {
                    format!("%{:02X}", letter as u8)
                } else {
                    letter.into()
                }
            };
            format!("[{}](<{}>)", inline(text), address.chars().map(safe).collect::<String>())
        }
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
