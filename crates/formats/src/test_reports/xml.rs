//! What the XML reports share. Runners write characters that XML forbids, so no strict parser would do.

use std::{borrow::Cow, fmt};

use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesRef, BytesStart, Event},
};

use crate::{Content, Fault, Match, limits};

const MAX_LEVELS: usize = 1000;
/// Of a report that is held as a tree. An element of four bytes takes over a hundred there.
const MAX_TAGS: usize = 10_000_000;

fn reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    reader
}

/// By the name of its root element, so that a file which is cut short is still known, and reported as broken.
pub fn fit(content: &Content, roots: &[&str]) -> Match {
    let text = content.text().trim_start();
    // A report may follow a line of its tool's own output, but a document that quotes one is none.
    let fit = if text.starts_with('<') { Match::Certain } else { Match::Possible };
    let mut reader = reader(text);
    loop {
        let rest = text.get(reader.buffer_position() as usize..).unwrap_or_default();
        let opens = |root: &&str| rest.strip_prefix('<').is_some_and(|tag| tag.starts_with(root));
        match reader.read_event() {
            Ok(Event::Start(root)) if is_named(&root, roots) => return fit,
            Err(_) if roots.iter().any(opens) => return fit,
            Ok(Event::Start(_) | Event::Eof) | Err(_) => return Match::No,
            Ok(_) => {}
        }
    }
}

/// For a root with a common name. The report also has one of these marks.
pub fn fit_with(content: &Content, roots: &[&str], marks: &[&str]) -> Match {
    match fit(content, roots) {
        Match::No => Match::No,
        fit if marks.iter().any(|mark| content.mentions(mark)) => fit,
        _ => Match::No,
    }
}

pub fn is_named(element: &BytesStart, names: &[&str]) -> bool {
    names.iter().any(|name| element.local_name().into_inner().eq_ignore_ascii_case(name))
}

/// The values of the named attributes, whatever their letter case. An absent one is empty.
pub fn attributes<'a, const N: usize>(
    element: &'a BytesStart,
    names: [&str; N],
) -> Result<[Cow<'a, str>; N], Fault> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(Fault::new)?;
        let key = attribute.key.local_name().into_inner();
        if let Some(position) = names.iter().position(|name| name.eq_ignore_ascii_case(key)) {
            values[position] =
                attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value);
        }
    }
    Ok(values)
}

/// Nothing, for an event that is no text.
pub fn text_of<'a>(event: &'a Event) -> Cow<'a, str> {
    match event {
        Event::Text(text) => text.xml10_content(),
        Event::CData(text) => text.xml10_content(),
        Event::GeneralRef(reference) => resolve(reference),
        _ => "".into(),
    }
}

/// Entities that a document defines for itself are never expanded: they stay as written.
fn resolve(reference: &BytesRef) -> Cow<'static, str> {
    let name = reference.xml10_content();
    match (reference.resolve_char_ref(), resolve_predefined_entity(&name)) {
        (Ok(Some(letter)), _) => letter.to_string().into(),
        (_, Some(text)) => text.into(),
        _ => format!("&{name};").into(),
    }
}

fn fault_at(text: &str, offset: u64, cause: impl fmt::Display) -> Fault {
    let before = &text.as_bytes()[..text.len().min(offset as usize)];
    Fault::on_line(1 + before.iter().filter(|byte| **byte == b'\n').count(), cause)
}

/// Gives `visit` each event with its offset. Every element that opens also closes, and a fault gets its line.
pub fn walk<'a>(
    text: &'a str,
    mut visit: impl FnMut(Event<'a>, u64) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let (mut reader, mut depth) = (reader(text), 0_usize);
    loop {
        let offset = reader.buffer_position();
        let event = reader.read_event().map_err(|cause| {
            fault_at(text, reader.error_position(), cause)
                .help("the XML is malformed there, or the file was cut short")
        })?;
        match event {
            Event::Start(_) if depth == MAX_LEVELS => {
                let past = limits::past("the XML is nested deeper", MAX_LEVELS, "levels");
                return Err(fault_at(text, offset, past.cause));
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => {
                return Err(fault_at(text, offset, "the file ends before its elements are closed")
                    .help("the test run may have been stopped while it was writing the report"));
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
        visit(event, offset).map_err(|fault| fault_at(text, offset, fault.cause))?;
    }
}

/// An element, with all that is in it.
pub struct Element<'a> {
    document: &'a str,
    offset: u64,
    start: BytesStart<'a>,
    text: String,
    pub children: Vec<Element<'a>>,
}

/// The reports of a file, which has several where they were joined by `cat`.
pub fn roots<'a>(content: &'a Content, names: &[&str]) -> Result<Vec<Element<'a>>, Fault> {
    let document = content.text();
    if memchr::memchr_iter(b'<', document.as_bytes()).nth(MAX_TAGS).is_some() {
        return Err(limits::past("the XML holds more", MAX_TAGS, "tags").help("split it"));
    }
    let (mut open, mut roots) = (Vec::<Element>::new(), Vec::new());
    walk(document, |event, offset| {
        match event {
            Event::Start(start) => {
                open.push(Element {
                    document,
                    offset,
                    start,
                    text: String::new(),
                    children: Vec::new(),
                });
            }
            Event::End(_) => {
                let closed = open.pop().map(|mut own| {
                    own.children.shrink_to_fit();
                    own
                });
                open.last_mut().map_or(&mut roots, |outer| &mut outer.children).extend(closed);
            }
            event => {
                if let Some(leaf) = open.last_mut().filter(|own| own.children.is_empty()) {
                    leaf.text.push_str(&text_of(&event));
                }
            }
        }
        Ok(())
    })?;
    match roots.iter().find(|root| !is_named(&root.start, names)) {
        Some(other) => Err(other.fault(format!("<{}> is not <{}>", other.tag(), names[0]))),
        None if roots.is_empty() => Err(Fault::new(format!("there is no <{}>", names[0]))),
        None => Ok(roots),
    }
}

impl<'a> Element<'a> {
    pub fn tag(&self) -> &str {
        self.start.local_name().into_inner()
    }

    pub fn fault(&self, cause: impl fmt::Display) -> Fault {
        fault_at(self.document, self.offset, cause)
    }

    /// Gives another fault this element's line.
    pub fn locate<T>(&self, outcome: Result<T, Fault>) -> Result<T, Fault> {
        outcome.map_err(|fault| self.fault(fault.cause))
    }

    pub fn attributes<const N: usize>(&self, names: [&str; N]) -> Result<[Cow<'_, str>; N], Fault> {
        self.locate(attributes(&self.start, names))
    }

    /// The elements at the end of a path of tags, such as `Results/UnitTestResult`. `*` is any tag.
    pub fn all(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |found, tag| {
            let children = found.into_iter().flat_map(|own| &own.children);
            children.filter(|own| tag == "*" || own.tag() == tag).collect()
        })
    }

    /// The attributes `name` and `value` of the elements at the end of the path, as far as they can be read.
    pub fn named_values(&self, path: &str) -> impl Iterator<Item = [Cow<'_, str>; 2]> {
        self.all(path).into_iter().filter_map(|own| own.attributes(["name", "value"]).ok())
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// Of the first element at the end of the path. Empty where there is none.
    pub fn text_at(&self, path: &str) -> &str {
        self.all(path).first().map_or("", |own| own.text())
    }
}
