//! One entry of the front matter, as YAML that cannot grow as it is read.

use yaml_rust2::{Event, Yaml, YamlLoader, parser::Parser};

/// The library builds, copies and drops a value by recursion.
const MOST_NESTING: usize = 16;

/// None for a mistake, for deep nesting, and for an anchor, whose aliases would each copy it.
pub fn load(text: &str) -> Option<Yaml> {
    let (mut parser, mut depth) = (Parser::new_from_str(text), 0);
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => return YamlLoader::load_from_str(text).ok()?.into_iter().next(),
            Event::SequenceStart(0, _) | Event::MappingStart(0, _) if depth < MOST_NESTING => {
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

/// Each entry of the mapping `{a: 1, b: 2}` on this one line, as it is written, and what follows
/// the mapping.
pub fn entries_in_braces(line: &str) -> Option<(Vec<&str>, &str)> {
    // The library counts columns in characters.
    let offsets: Vec<_> = line.char_indices().map(|(at, _)| at).collect();
    let (mut parser, mut depth, mut starts) = (Parser::new_from_str(line), 0, Vec::new());
    let end = loop {
        let (event, mark) = parser.next_token().ok()?;
        match event {
            Event::MappingEnd if depth == 1 => break *offsets.get(mark.col())?,
            Event::SequenceEnd | Event::MappingEnd => depth -= 1,
            Event::StreamEnd => return None,
            node => {
                starts.extend((depth == 1).then(|| mark.col()));
                depth +=
                    usize::from(matches!(node, Event::SequenceStart(..) | Event::MappingStart(..)));
            }
        }
    };
    // Keys and values take turns.
    let keys = starts.into_iter().step_by(2).map(|column| offsets.get(column).copied());
    let bounds: Vec<_> = keys.chain([Some(end)]).collect::<Option<_>>()?;
    let entry =
        |pair: &[usize]| Some(line.get(pair[0]..pair[1])?.trim_end_matches([',', ' ', '\t']));
    Some((bounds.windows(2).map(entry).collect::<Option<_>>()?, line[end..].strip_prefix('}')?))
}
