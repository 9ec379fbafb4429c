//! Names come from files, and must not be able to drive a terminal or to reorder what a reader sees.

use std::borrow::Cow;

/// A control character other than a line break or a tab, or one that overrides the direction of text.
pub fn is_hidden(letter: char) -> bool {
    letter.is_control() && !"\n\t".contains(letter)
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// With each hidden character spelt out, as `\u{1b}`.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let shown = |letter: char| {
        if is_hidden(letter) { letter.escape_default().to_string() } else { letter.into() }
    };
    text.replace("\r\n", "\n").chars().map(shown).collect::<String>().into()
}
