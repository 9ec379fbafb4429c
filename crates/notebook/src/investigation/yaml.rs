//! One entry of the front matter, as YAML that cannot grow as it is read.

use yaml_rust2::{
    Event, Yaml, YamlLoader,
    parser::Parser,
    scanner::{Marker, Scanner, Token, TokenType},
};

/// The library builds, copies and drops a value by recursion.
const MAX_NESTING: usize = 16;

/// None for a mistake, for deep nesting, and for an anchor, whose aliases would each copy it.
pub fn load(text: &str) -> Option<Yaml> {
    let (mut parser, mut depth) = (Parser::new_from_str(text), 0);
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => return YamlLoader::load_from_str(text).ok()?.into_iter().next(),
            Event::SequenceStart(0, _) | Event::MappingStart(0, _) if depth < MAX_NESTING => {
                depth += 1;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) | Event::Scalar(_, _, 1.., _) => {
                return None;
            }
            Event::SequenceEnd | Event::MappingEnd => depth -= 1,
            _ => (),
        }
    }
}

/// Each entry of the mapping `{a: 1, b: 2}` that `text` starts with, as it is written, and what
/// follows the mapping.
pub fn entries_in_braces(text: &str) -> Option<(Vec<&str>, &str)> {
    // The library counts lines from 1, and columns in characters.
    let offsets: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
    let breaks = text.chars().enumerate().filter(|(_, letter)| *letter == '\n');
    let lines: Vec<_> = [0].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect();
    let offset = |mark: Marker| offsets.get(lines.get(mark.line() - 1)? + mark.col()).copied();
    let (mut depth, mut start, mut entries) = (0_usize, None, Vec::new());
    for Token(mark, token) in Scanner::new(text.chars()) {
        match token {
            TokenType::Key if depth == 1 => start = offset(mark),
            TokenType::FlowEntry | TokenType::FlowMappingEnd if depth == 1 => {
                let end = offset(mark)?;
                entries.extend(start.take().and_then(|start| text.get(start..end)).map(str::trim));
                if token == TokenType::FlowMappingEnd {
                    return Some((entries, text[end..].strip_prefix('}')?));
                }
            }
            TokenType::FlowMappingStart | TokenType::FlowSequenceStart => depth += 1,
            TokenType::FlowMappingEnd | TokenType::FlowSequenceEnd => {
                depth = depth.checked_sub(1)?
            }
            _ => (),
        }
    }
    None
}
