//! The YAML between two `---` lines at the top. Only the title and the parameters are ever rewritten.

use std::ops::Range;

use yaml_rust2::Yaml;

use super::{blank_lines, yaml};
use crate::declaration::quoted_unless;

const BOM: &str = "\u{feff}";

/// The front matter with the blank lines after it, and the rest.
pub fn split(text: &str) -> (&str, &str) {
    let bom = if text.starts_with(BOM) { BOM.len() } else { 0 };
    let mut lines = text[bom..].split_inclusive('\n');
    let mut end = bom;
    if let Some(first) = lines.next().filter(|line| is_rule(line)) {
        let mut at = bom + first.len();
        // A rule and then a blank line or a sentence is prose that starts with a rule.
        let starts_with_key =
            |line: &str| is_rule(line) || line.starts_with('#') || line.contains(':');
        if lines.clone().next().is_some_and(starts_with_key) {
            for line in lines {
                at += line.len();
                if is_rule(line) {
                    end = at;
                    break;
                }
            }
        }
    }
    text.split_at(end + blank_lines(&text[end..]))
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
    match title_lines(&lines) {
        Some(range) => drop(lines.splice(range, [entry.as_str()])),
        None if head.contains("---") => {
            // An indented line after the title would continue it.
            let indented =
                lines[1..].iter().take_while(|line| line.starts_with([' ', '\t'])).count();
            lines.insert(1 + indented, &entry);
        }
        None => {
            let bom = if head.starts_with(BOM) { BOM } else { "" };
            return format!("{bom}---{newline}{entry}---{newline}");
        }
    }
    lines.concat()
}
