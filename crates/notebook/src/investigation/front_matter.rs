//! The YAML between two `---` lines at the top. Only the title and the parameters are ever rewritten.

use std::ops::Range;

use yaml_rust2::Yaml;

use super::{blank_lines, yaml};
use crate::declaration::quoted_unless;

const BOM: &str = "\u{feff}";

/// The front matter with the blank lines around it, and the rest.
pub fn split(text: &str) -> (&str, &str) {
    let bom = if text.starts_with(BOM) { BOM.len() } else { 0 };
    let start = bom + blank_lines(&text[bom..]);
    let end = start + length(&text[start..]).unwrap_or(0);
    text.split_at(end + blank_lines(&text[end..]))
}

/// Of the front matter that `text` starts with, both rules included.
fn length(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n').peekable();
    let mut length = lines.next().filter(|line| is_rule(line))?.len();
    // A rule and then a blank line or a sentence is prose that starts with a rule.
    lines.peek().filter(|line| is_rule(line) || line.starts_with('#') || line.contains(':'))?;
    lines.find_map(|line| {
        length += line.len();
        is_rule(line).then_some(length)
    })
}

fn is_rule(line: &str) -> bool {
    line.trim_end() == "---"
}

/// The title's line and those that continue it, which are read alone: a mistake elsewhere in the
/// front matter hides nothing, and no alias is expanded.
fn title_lines(lines: &[&str]) -> Option<Range<usize>> {
    let start = lines.iter().position(|line| line.starts_with("title:"))?;
    let more = lines[start + 1..].iter().take_while(|line| line.starts_with([' ', '\t'])).count();
    Some(start..start + 1 + more)
}

pub fn title(head: &str) -> String {
    let lines: Vec<_> = head.split_inclusive('\n').collect();
    let Some(range) = title_lines(&lines) else { return String::new() };
    let entry = lines[range].concat();
    let written = entry["title:".len()..].trim();
    let is_structured = written.starts_with(['[', '{', '&', '-']);
    let document = if is_structured { None } else { yaml::load(&entry) };
    match document.as_ref().map(|document| &document["title"]) {
        Some(Yaml::String(title)) => title.trim_end_matches('\n').into(),
        _ => written.into(),
    }
}

pub fn with_title(head: &str, new_title: &str, newline: &str) -> String {
    if title(head) == new_title {
        return head.into();
    }
    let is_plain = new_title.starts_with(char::is_alphabetic)
        && new_title.chars().all(|letter| letter.is_alphanumeric() || " .,-_/()".contains(letter))
        && title(&format!("title: {new_title}")) == new_title;
    let entry = format!("title: {}{newline}", quoted_unless(is_plain, new_title));
    let mut lines: Vec<_> = head.split_inclusive('\n').collect();
    match (title_lines(&lines), lines.iter().position(|line| line.contains("---"))) {
        (Some(range), _) => drop(lines.splice(range, [entry.as_str()])),
        (None, Some(rule)) => {
            // An indented line after the title would continue it.
            let indented =
                lines[rule + 1..].iter().take_while(|line| line.starts_with([' ', '\t']));
            lines.insert(rule + 1 + indented.count(), &entry);
        }
        (None, None) => {
            let bom = if head.starts_with(BOM) { BOM } else { "" };
            return format!("{bom}---{newline}{entry}---{newline}");
        }
    }
    lines.concat()
}
