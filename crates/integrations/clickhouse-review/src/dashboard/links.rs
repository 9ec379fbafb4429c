//! The reports and files that a reply points to. The shape of those lists is not documented, so any web address counts.

use serde_json::Value;

/// A field holds links when its name has one of these.
const LISTS: [&str; 3] = ["report", "asset", "link"];
/// The fields that may say what an address leads to.
const LABELS: [&str; 9] =
    ["name", "title", "label", "checkName", "kind", "type", "arch", "side", "traceType"];

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub label: String,
    pub url: String,
}

fn collect(value: &Value, label: &str, origin: &str, links: &mut Vec<Link>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect(item, label, origin, links)),
        Value::Object(fields) => {
            let words: Vec<_> = LABELS.iter().filter_map(|key| value[key].as_str()).collect();
            let label = if words.is_empty() { label.into() } else { words.join(", ") };
            fields.values().for_each(|field| collect(field, &label, origin, links));
        }
        Value::String(text) if !text.contains(char::is_whitespace) => {
            let url = if text.starts_with('/') { format!("{origin}{text}") } else { text.clone() };
            let is_web = url.starts_with("https://") || url.starts_with("http://");
            if is_web && links.iter().all(|link| link.url != url) {
                let file = url.split(['?', '#']).next().and_then(|path| path.rsplit('/').next());
                let label = if label.is_empty() { file.unwrap_or_default() } else { label };
                links.push(Link { label: label.into(), url });
            }
        }
        _ => (),
    }
}

/// Reports come first. A path without a host is one at `origin`.
pub fn links(reply: &Value, origin: &str) -> Vec<Link> {
    let mut links = Vec::new();
    for word in LISTS {
        let fields = reply.as_object().into_iter().flatten();
        for (_, list) in fields.filter(|(name, _)| name.to_lowercase().contains(word)) {
            collect(list, "", origin, &mut links);
        }
    }
    links
}
