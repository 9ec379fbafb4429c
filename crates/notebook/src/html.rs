//! A report as one HTML file, which runs no script and loads nothing.

use base64::{Engine, prelude::BASE64_STANDARD};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html::push_html};

use crate::report::Picture;

fn is_web(address: &str) -> bool {
    ["https://", "http://", "mailto:", "#"].iter().any(|start| address.starts_with(start))
}

pub fn page(title: &str, markdown: &str, pictures: &[Picture]) -> String {
    // For each link or image that is open, whether it is kept.
    let mut open = Vec::new();
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        .filter_map(|event| match event {
            Event::InlineHtml(html) if &*html == "<br>" => Some(Event::HardBreak),
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                let picture = pictures.iter().find(|picture| picture.file == *dest_url);
                open.push(picture.is_some());
                let dest_url =
                    format!("data:image/svg+xml;base64,{}", BASE64_STANDARD.encode(&picture?.svg))
                        .into();
                Some(Event::Start(Tag::Image { link_type, dest_url, title, id }))
            }
            Event::Start(Tag::Link { ref dest_url, .. }) => {
                open.push(is_web(dest_url));
                is_web(dest_url).then_some(event)
            }
            Event::End(TagEnd::Image | TagEnd::Link) => open.pop()?.then_some(event),
            event => Some(event),
        });
    let (mut name, mut body) = (String::new(), String::new());
    push_html(&mut name, [Event::Text(title.into())].into_iter());
    push_html(&mut body, events);
    // A page mentions nobody, so a name that is copied from it need not carry Markdown's word joiner.
    let body = body.replace("@\u{2060}", "@");
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{name}</title>\n<style>\n{}</style>\n<body>\n{body}</body>\n</html>\n",
        include_str!("report.css")
    )
}
