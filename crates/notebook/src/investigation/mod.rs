//! An investigation is one Markdown file: front matter, prose, and a fenced block for each other cell.

mod cell;
mod fence;
mod front_matter;
mod options;
mod parameters;
mod yaml;

use std::ops::Range;

use driftbook_model::{Day, Error, Parameter, Result};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use cell::{Cell, FindingRef, Hidden};

use crate::markdown::closer;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Investigation {
    /// Empty when the front matter gives none.
    pub title: String,
    /// The default of each is its value.
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    pub cells: Vec<Cell>,
}

/// A cell with the exact text that it was read from, the blank lines after it included.
struct Block<'a> {
    cell: Cell,
    text: &'a str,
}

impl Investigation {
    /// Any text is an investigation: what is not understood is prose.
    pub fn parse(text: &str) -> Self {
        let (head, body) = front_matter::split(text);
        let cells = blocks(body).into_iter().map(|block| block.cell).collect();
        Self { title: front_matter::title(head), parameters: parameters::read(head), cells }
    }

    /// Sets a declared parameter, or declares one that a cell uses.
    pub fn set_parameter(&mut self, name: &str, value: &str) -> Result<()> {
        let name = &parameters::name_of(name).ok_or_else(|| {
            Error::input(format!("\"{name}\" cannot name a parameter"))
                .help("a name has letters, digits and underscores, and starts with no digit")
        })?;
        let is_used = |cell: &Cell| {
            matches!(cell, Cell::Query { .. }) || cell.to_markdown().contains(&format!("@{name}"))
        };
        match self.parameters.iter_mut().find(|own| own.name.eq_ignore_ascii_case(name)) {
            Some(own) => own.bind(&[value], Day::today()).map(|_| own.default = Some(value.into())),
            None if self.cells.iter().any(is_used) => {
                self.parameters.push(Parameter {
                    default: Some(value.into()),
                    ..Parameter::inferred(name, value)
                });
                Ok(())
            }
            None => {
                let names: Vec<_> = self.parameters.iter().map(|own| own.name.as_str()).collect();
                let help = if names.is_empty() {
                    format!("write @{name} where a cell is to use it")
                } else {
                    format!("it has {}", names.join(", "))
                };
                Err(Error::input(format!("the investigation has no parameter {name}")).help(help))
            }
        }
    }

    /// The file's next text. Whatever is unchanged since `previous` keeps its bytes.
    pub fn to_text(&self, previous: &str) -> String {
        let newline = if previous.contains("\r\n") { "\r\n" } else { "\n" };
        let (head, body) = front_matter::split(previous);
        let old = blocks(body);
        let mut text = parameters::written(
            &front_matter::with_title(head, &self.title, newline),
            &self.parameters,
            newline,
        );
        // Which old block would carry on from what has been written, with no need of a blank line.
        let mut follower =
            (text == head || head.contains("---") && head.ends_with('\n')).then_some(0);
        let as_written = |cell: &Cell| match cell {
            Cell::Prose { text } if old.iter().all(|old| old.cell != *cell) => {
                Cell::Prose { text: with_fences_quoted(text) }
            }
            _ => cell.clone(),
        };
        let cells: Vec<_> = self.cells.iter().map(as_written).collect();
        for cell in &cells {
            let is_same = |index: &usize| old.get(*index).is_some_and(|old| old.cell == *cell);
            if let Some(index) = follower.filter(is_same) {
                text.push_str(old[index].text);
                follower = Some(index + 1);
                continue;
            }
            if cell.is_blank() {
                continue;
            }
            // An edited cell keeps the blank lines around it, and its fence and its content unless that is what changed.
            let is_edited =
                |index: &usize| old.get(*index).is_some_and(|old| !cells.contains(&old.cell));
            let found = (0..old.len()).find(is_same);
            let edited = follower
                .filter(|_| found.is_none())
                .filter(is_edited)
                .and_then(|index| Some((index, edited(&old[index], cell, newline)?)));
            if let Some((index, own)) = edited {
                text.push_str(&own);
                follower = Some(index + 1);
                continue;
            }
            end_block(&mut text, newline);
            match found {
                Some(index) => text.push_str(old[index].text),
                None => text.push_str(&cell.to_markdown().replace('\n', newline)),
            }
            follower = found.map(|index| index + 1);
        }
        text
    }
}

/// So that prose is read back as prose, whatever it quotes.
fn with_fences_quoted(prose: &str) -> String {
    let mut quoted = prose.to_owned();
    for (start, ..) in fenced_cells(prose).collect::<Vec<_>>().into_iter().rev() {
        let line = prose[start..].split(['\n', '\r']).next().unwrap_or_default();
        quoted.insert_str(start + line.trim_end().len(), &format!(" {}", fence::QUOTED));
    }
    quoted
}

/// The old block with only its first line or only its content replaced, if that reads as the cell.
fn edited(old: &Block, cell: &Cell, newline: &str) -> Option<String> {
    let written = cell.to_markdown().replace('\n', newline);
    let (body, gap) = old.text.split_at(old.text.trim_end().len());
    let ((first, rest), (new_first, new_rest)) = (
        body.split_once(newline).unwrap_or((body, "")),
        written.trim_end().split_once(newline).unwrap_or_default(),
    );
    let fence = &first[..first.len() - first.trim_start_matches([' ', '`', '~']).len()];
    let (content, last) = (new_rest.trim_end_matches('`'), rest.rsplit('\n').next()?);
    let tries = match cell {
        Cell::Prose { .. } => vec![format!("{}{gap}", written.trim_end())],
        _ => vec![
            format!("{fence}{}{newline}{rest}{gap}", new_first.trim_start_matches('`')),
            format!("{first}{newline}{content}{last}{gap}"),
        ],
    };
    let reads_well = |text: &String| {
        closer(text).is_none()
            && blocks(text).into_iter().map(|block| block.cell).eq([cell.clone()])
    };
    tries
        .into_iter()
        .filter(|_| old.cell.kind() == cell.kind() && gap.contains('\n'))
        .find(reads_well)
}

/// Leaves `text` so that whatever comes next starts a block of its own.
fn end_block(text: &mut String, newline: &str) {
    if text.trim_start_matches('\u{feff}').is_empty() {
        return;
    }
    if !text.ends_with('\n') {
        text.push_str(newline);
    }
    if let Some(closer) = closer(front_matter::split(text).1) {
        text.extend([closer.as_str(), newline]);
    }
    if !text.ends_with("\n\n") && !text.ends_with("\n\r\n") {
        text.push_str(newline);
    }
}

fn blocks(body: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut done = 0;
    let prose = |text| Block { cell: Cell::prose(text), text };
    for (start, end, cell) in fenced_cells(body) {
        let start = body[..start].trim_end_matches(' ').len().max(done);
        if start > done {
            blocks.push(prose(&body[done..start]));
        }
        done = end + blank_lines(&body[end..]);
        blocks.push(Block { cell, text: &body[start..done] });
    }
    if done < body.len() {
        blocks.push(prose(&body[done..]));
    }
    blocks
}

/// The first line of each block in this prose that was meant to be a cell, and is not understood.
pub fn unread_cells(prose: &str) -> Vec<String> {
    const KINDS: [&str; 8] =
        ["sql", "query", "chart", "findings", "trend", cell::HEAT_MAP, "profile", "review"];
    let is_unread = |(_, info, content): &(_, String, String)| {
        let words = options::read(info);
        words.first().is_some_and(|word| KINDS.contains(&word.to_lowercase().as_str()))
            && words.iter().all(|word| word != fence::QUOTED)
            && (prose.contains('\r') || Cell::fenced(info, content).is_none())
    };
    let all = fences(&prose.replace('\r', "\n")).into_iter();
    all.filter(is_unread).map(|(_, info, _)| info).collect()
}

fn fenced_cells(body: &str) -> impl Iterator<Item = (usize, usize, Cell)> {
    fences(body).into_iter().filter_map(|(range, info, content)| {
        Some((range.start, range.end, Cell::fenced(&info, &content)?))
    })
}

/// Where each fence is, its first line and its content. A fence within a list or a quote is prose.
fn fences(body: &str) -> Vec<(Range<usize>, String, String)> {
    let (mut found, mut depth, mut open) = (Vec::new(), 0, None);
    for (event, range) in Parser::new(body).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if depth == 0 => {
                open = Some((info, String::new()));
            }
            Event::Text(text) => open.iter_mut().for_each(|(_, content)| content.push_str(&text)),
            Event::End(TagEnd::CodeBlock) if open.is_some() => {
                found.extend(
                    open.take().map(|(info, content)| (range, info.into_string(), content)),
                );
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => (),
        }
    }
    found
}

/// How many bytes at the start of `text` are lines with nothing on them.
fn blank_lines(text: &str) -> usize {
    text.split_inclusive('\n').take_while(|line| line.trim().is_empty()).map(str::len).sum()
}
