//! A report as one HTML file, which runs no script and loads nothing.

use std::collections::{BTreeMap, HashSet};

use base64::{Engine, prelude::BASE64_STANDARD};
use pulldown_cmark::{
    Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream, html::push_html,
};

use crate::{markdown::first_address, plot::escaped, report::Picture};

/// With fewer sections, a report needs no table of contents.
const MIN_SECTIONS: usize = 2;

/// What the window's Markdown has too.
const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_FOOTNOTES);

fn is_web(address: &str) -> bool {
    ["https://", "http://", "mailto:", "#"].iter().any(|start| address.starts_with(start))
}

/// Only the report's own HTML and pictures, and links to the web, are kept. `own` is by where it stands in `markdown`.
fn safe_events<'a>(
    markdown: &'a str,
    own: &'a BTreeMap<usize, &String>,
    pictures: &'a [Picture],
) -> impl Iterator<Item = Event<'a>> {
    // For each link or image that is open, what ends it.
    let mut open = Vec::new();
    let events = Parser::new_ext(markdown, EXTENSIONS).into_offset_iter();
    events.filter_map(move |(event, range)| match event {
        Event::Html(_) if own.contains_key(&range.start) => {
            Some(Event::Html(format!("{}\n", own[&range.start]).into()))
        }
        Event::InlineHtml(html) if &*html == "<br>" => Some(Event::HardBreak),
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            let Some(picture) = pictures.iter().find(|picture| picture.file == *dest_url) else {
                open.push(Some(Event::Text("]".into())));
                return Some(Event::Text("[image: ".into()));
            };
            open.push(Some(Event::End(TagEnd::Image)));
            let data = BASE64_STANDARD.encode(&picture.svg);
            let dest_url = format!("data:image/svg+xml;base64,{data}").into();
            Some(Event::Start(Tag::Image { link_type, dest_url, title, id }))
        }
        Event::Start(Tag::Link { ref dest_url, link_type, .. }) => {
            let is_kept = is_web(dest_url) || link_type == LinkType::Email;
            open.push(is_kept.then_some(Event::End(TagEnd::Link)));
            is_kept.then_some(event)
        }
        Event::End(TagEnd::Image | TagEnd::Link) => open.pop()?,
        event => Some(event),
    })
}

/// The text before the first bare address, that address, and the scheme that it lacks.
fn first_link(text: &str) -> Option<(&str, &str, &'static str)> {
    const SCHEME: &str = "http://";
    let whole = first_address(text).map(|(before, address)| (before, address, ""));
    let mut starts = text.match_indices("www.").map(|(at, _)| at);
    let short = starts.find(|at| *at == 0 || text[..*at].ends_with([' ', '('])).and_then(|at| {
        let completed = format!("{SCHEME}{}", &text[at..]);
        let (_, address) = first_address(&completed).filter(|(before, _)| before.is_empty())?;
        Some((&text[..at], &text[at..at + address.len() - SCHEME.len()], SCHEME))
    });
    whole.into_iter().chain(short).min_by_key(|(before, ..)| before.len())
}

/// A bare address becomes a link, and the footnotes go to the end.
fn as_on_screen<'a>(events: impl Iterator<Item = Event<'a>>) -> Vec<Event<'a>> {
    let (mut body, mut footnotes, mut in_footnote, mut verbatim) = (vec![], vec![], false, 0);
    for event in TextMergeStream::new(events) {
        in_footnote |= matches!(event, Event::Start(Tag::FootnoteDefinition(_)));
        let target = if in_footnote { &mut footnotes } else { &mut body };
        match &event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_)) => verbatim += 1,
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock) => verbatim -= 1,
            Event::End(TagEnd::FootnoteDefinition) => in_footnote = false,
            Event::Text(text) if verbatim == 0 => {
                let mut rest = &**text;
                while let Some((before, address, scheme)) = first_link(rest) {
                    let link = format!("<a href=\"{scheme}{0}\">{0}</a>", escaped(address));
                    target.extend([
                        Event::Text(before.to_owned().into()),
                        Event::InlineHtml(link.into()),
                    ]);
                    rest = &rest[before.len() + address.len()..];
                }
                target.push(Event::Text(rest.to_owned().into()));
                continue;
            }
            _ => (),
        }
        target.push(event);
    }
    [body, footnotes].concat()
}

/// Gives each heading the id that GitHub would, and lists the sections under the title.
fn add_contents(events: &mut Vec<Event>) {
    let (mut taken, mut links) = (HashSet::new(), Vec::new());
    for at in 0..events.len() {
        let [Event::Start(Tag::Heading { level, id, .. }), rest @ ..] = &mut events[at..] else {
            continue;
        };
        let within = rest.iter().take_while(|own| !matches!(own, Event::End(TagEnd::Heading(_))));
        let words = within.filter_map(|event| match event {
            Event::Text(text) | Event::Code(text) => Some(&**text),
            _ => None,
        });
        let words: String = words.collect();
        let mut stem = words.to_lowercase().replace(' ', "-");
        stem.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        let numbered = (1..).map(|number| format!("{stem}-{number}"));
        let mut names = [stem.clone()].into_iter().chain(numbered);
        let name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
        if *level == HeadingLevel::H2 {
            links.push(format!("<a href=\"#{name}\">{}</a>\n", escaped(&words)));
        }
        *id = Some(name.into());
    }
    if links.len() >= MIN_SECTIONS {
        let has_title =
            matches!(events[0], Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }));
        let title_end = events.iter().position(|own| matches!(own, Event::End(TagEnd::Heading(_))));
        let contents = format!("<nav aria-label=\"Contents\">\n{}</nav>\n", links.concat());
        let at = title_end.filter(|_| has_title).map_or(0, |end| end + 1);
        events.insert(at, Event::Html(contents.into()));
    }
}

/// `markup` is the HTML that stands for the blocks at those positions.
pub fn page(
    title: &str,
    blocks: &[String],
    markup: &BTreeMap<usize, String>,
    pictures: &[Picture],
) -> String {
    let (mut markdown, mut own) = (String::new(), BTreeMap::new());
    for (at, block) in blocks.iter().enumerate() {
        own.extend(markup.get(&at).map(|html| (markdown.len(), html)));
        markdown.extend([if markup.contains_key(&at) { "<hr>" } else { block }, "\n\n"]);
    }
    let mut events = as_on_screen(safe_events(&markdown, &own, pictures));
    add_contents(&mut events);
    let (name, mut body) = (escaped(title), String::new());
    push_html(&mut body, events.into_iter());
    // A page mentions nobody, so a name that is copied from it need not carry Markdown's word joiner.
    let body = body.replace("@\u{2060}", "@");
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{name}</title>\n<style>\n{}</style>\n<body>\n{body}</body>\n</html>\n",
        include_str!("report.css")
    )
}
