//! The front matter's `parameters:`. An entry is `name: value`, or `name: TYPE = VALUE | LABEL` as in a saved query.

use std::ops::Range;

use driftbook_model::{Parameter, ValueType};
use yaml_rust2::Yaml;

use super::yaml;
use crate::declaration::{declaration, is_name, parameter, quoted_unless};

const KEYS: [&str; 2] = ["parameters:", "params:"];

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// With `parameters: {a: 1, b: 2}`, on one line or several, as a line for each entry.
fn unfolded(head: &str, newline: &str) -> String {
    let unfold = |key: &str| {
        let start = head.find(&format!("\n{key}"))? + 1 + key.len();
        let mapping = Some(head[start..].trim_start()).filter(|rest| rest.starts_with('{'))?;
        let (entries, rest) = yaml::entries_in_braces(mapping)?;
        let (comment, below) = rest.split_once('\n')?;
        let line = |entry: &&str| format!("  {}{newline}", entry.replace('\n', "\n    "));
        let entries: String = entries.iter().map(line).collect();
        Some(format!("{}{}{newline}{entries}{below}", &head[..start], comment.trim_end()))
    };
    KEYS.into_iter().find_map(unfold).unwrap_or_else(|| head.into())
}

/// SQL would read `@max-rows` as a subtraction, so a dash in a name stands for an underscore.
pub fn name_of(written: &str) -> Option<String> {
    let name = written.trim_matches(['"', '\'']);
    Some(name.replace('-', "_")).filter(|plain| is_name(plain) && !name.starts_with('-'))
}

/// The key's line, and the lines of each entry.
fn entries(lines: &[&str]) -> Option<(usize, Vec<Range<usize>>)> {
    let key = lines.iter().position(|line| {
        KEYS.iter().any(|key| {
            line.strip_prefix(key)
                .is_some_and(|rest| rest.trim().is_empty() || rest.trim().starts_with('#'))
        })
    })?;
    let mut entries = Vec::<Range<usize>>::new();
    for (at, line) in
        lines.iter().enumerate().skip(key + 1).take_while(|(_, line)| {
            line.starts_with([' ', '\t', '\r', '\n']) || line.starts_with("- ")
        })
    {
        match entries.last_mut() {
            Some(last) if line.trim().is_empty() || indent(line) > indent(lines[last.start]) => {
                last.end = at + 1
            }
            _ => entries.push(at..at + 1),
        }
    }
    Some((key, entries))
}

fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(flag) => Some(flag.to_string()),
        Yaml::Array(items) => Some(items.iter().map(scalar).collect::<Option<Vec<_>>>()?.join(",")),
        _ => None,
    }
}

/// A value that does not suit its type is kept, so that it fails where it is used and can be mended.
fn declared(name: &str, text: &str) -> Option<Parameter> {
    const SPELLINGS: [(&str, &str); 4] =
        [("integer =", "int"), ("number =", "float"), ("text =", "string"), ("boolean =", "bool")];
    let respelled = SPELLINGS
        .iter()
        .find_map(|(other, own)| Some(format!("{own} ={}", text.strip_prefix(other)?)));
    let text = respelled.as_deref().unwrap_or(text);
    let lenient = || {
        let (kind, rest) = text.split_once('=')?;
        let own = parameter(&format!("{name} string = {}", rest.trim())).ok()?;
        Some(Parameter {
            default: own.default,
            label: own.label,
            ..parameter(&format!("{name} {kind}")).ok()?
        })
    };
    parameter(&format!("{name} {text}")).ok().or_else(lenient)
}

/// Each is read alone, so a mistake in one hides no other. No alias is expanded.
fn entry(text: &str) -> Option<Parameter> {
    let item = text.trim().strip_prefix("- ").and_then(|item| item.split_once(' '));
    if let Some((name, rest)) = item
        && let Some(name) = name_of(name)
    {
        return declared(&name, rest);
    }
    let (name, written) = text.trim().trim_start_matches("- ").split_once(':')?;
    let name = &name_of(name)?;
    let document = yaml::load(&format!("value:{written}"));
    let value = document.as_ref().map_or(&Yaml::BadValue, |document| &document["value"]);
    if value.is_hash() {
        let (default, choices) =
            (scalar(&value["default"]).or(scalar(&value["value"])), scalar(&value["choices"]));
        let kind = choices.map(|choices| format!("choice({choices})")).or(scalar(&value["type"]));
        let typed = kind
            .and_then(|kind| declared(name, &kind))
            .unwrap_or_else(|| Parameter::inferred(name, default.as_deref().unwrap_or_default()));
        return Some(Parameter {
            default,
            label: scalar(&value["label"]).unwrap_or_default(),
            ..typed
        });
    }
    // YAML would make 123 of the commit 0123, and take the end of `query #0` for a comment.
    let is_bare = !value.is_null()
        && !written.trim().starts_with(['"', '\'', '[', '|', '>'])
        && !written.trim().contains('\n');
    let bare = is_bare.then(|| written.split(" # ").next().unwrap_or_default().trim().to_owned());
    let text = bare
        .or_else(|| scalar(value))
        .unwrap_or_else(|| if value.is_null() { String::new() } else { written.trim().into() });
    let inferred = Parameter::inferred(name, &text);
    let is_quoted = written.trim().starts_with(['"', '\'']) && inferred.kind != ValueType::Date;
    let plain = if value.is_array() || is_quoted {
        Parameter { kind: ValueType::String, is_list: value.is_array(), ..inferred }
    } else {
        inferred
    };
    declared(name, &text)
        .or(Some(Parameter { default: (!value.is_null()).then_some(text), ..plain }))
}

pub fn read(head: &str) -> Vec<Parameter> {
    let head = unfolded(head, "\n");
    let lines: Vec<_> = head.split_inclusive('\n').collect();
    entries(&lines)
        .into_iter()
        .flat_map(|(_, entries)| entries)
        .filter_map(|range| entry(&lines[range].concat()))
        .collect()
}

/// The plainest line that reads as it.
fn line(parameter: &Parameter, start: &str, newline: &str) -> String {
    let (typed, value) = (declaration(parameter), parameter.default.clone());
    let is_safe = |text: &String| {
        !text.contains([':', '#', '"', '\'', '\n', '\r'])
            && text.starts_with(|first: char| first.is_alphanumeric() || first == '-')
    };
    let line = |text: &String| {
        format!("{start}{}: {}{newline}", parameter.name, quoted_unless(is_safe(text), text))
    };
    value
        .iter()
        .map(line)
        .find(|line| entry(line).as_ref() == Some(parameter))
        .unwrap_or_else(|| line(&typed))
}

/// An entry that has not changed keeps its bytes, and so does one that is not understood.
pub fn written(head: &str, parameters: &[Parameter], newline: &str) -> String {
    if read(head) == parameters {
        return head.into();
    }
    let parameters: Vec<_> = parameters.iter().filter(|own| is_name(&own.name)).collect();
    let head = if head.contains("---") {
        unfolded(head, newline)
    } else {
        format!("{}---{newline}---{newline}", head.trim_end())
    };
    let mut lines: Vec<_> = head.split_inclusive('\n').collect();
    let key = format!("parameters:{newline}");
    if entries(&lines).is_none() {
        lines.insert(lines.iter().rposition(|line| line.trim_end() == "---").unwrap_or(0), &key);
    }
    let Some((key, entries)) = entries(&lines) else { return head };
    let first = entries.iter().map(|range| lines[range.start]).find(|line| !line.trim().is_empty());
    let start = first.map_or("  ", |line| {
        &line[..line.len() - line.trim_start().trim_start_matches("- ").len()]
    });
    let (mut text, mut done) = (lines[..=key].concat(), Vec::new());
    for own in entries.iter().map(|range| lines[range.clone()].concat()) {
        let old = entry(&own);
        let new = parameters.iter().find(|new| {
            old.as_ref().is_some_and(|old| old.name == new.name) && !done.contains(&&new.name)
        });
        done.extend(new.map(|new| &new.name));
        match new {
            Some(new) if old.as_ref() != Some(new) => text += &line(new, start, newline),
            None if old.is_some() => (),
            _ => text += &own,
        }
    }
    text.extend(
        parameters
            .iter()
            .filter(|new| !done.contains(&&new.name))
            .map(|new| line(new, start, newline)),
    );
    text + &lines[entries.last().map_or(key + 1, |last| last.end)..].concat()
}
