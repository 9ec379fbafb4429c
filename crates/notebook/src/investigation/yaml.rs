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
