//! An investigation is one Markdown file: front matter, prose, and a fenced block for each other cell.

mod cell;
mod front_matter;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use cell::{Cell, FindingRef};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Investigation {
    /// Empty when the front matter gives none.
    pub title: String,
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
        Self { title: front_matter::title(head), cells }
    }

    /// The file's next text. Whatever is unchanged since `previous` keeps its bytes.
    pub fn to_text(&self, previous: &str) -> String {
        let newline = if previous.contains("\r\n") { "\r\n" } else { "\n" };
        let (head, body) = front_matter::split(previous);
        let old = blocks(body);
        let mut text = front_matter::with_title(head, &self.title, newline);
        // Which old block would carry on from what has been written, with no need of a blank line.
        let mut follower = (text == head).then_some(0);
        for cell in &self.cells {
            let is_same = |index: &usize| old.get(*index).is_some_and(|old| old.cell == *cell);
            if let Some(index) = follower.filter(is_same) {
                text.push_str(old[index].text);
                follower = Some(index + 1);
                continue;
            }
            if cell.is_blank() {
                continue;
            }
            end_block(&mut text, newline);
            let found = (0..old.len()).find(is_same);
            match found {
                Some(index) => text.push_str(old[index].text),
                None => text.push_str(&cell.to_markdown().replace('\n', newline)),
            }
            follower = found.map(|index| index + 1);
        }
        text
    }
}

/// Leaves `text` so that whatever comes next starts a block of its own.
fn end_block(text: &mut String, newline: &str) {
    if text.trim_start_matches('\u{feff}').is_empty() {
        return;
    }
    if !text.ends_with('\n') {
        text.push_str(newline);
    }
    if let Some(closer) = crate::markdown::closer(front_matter::split(text).1) {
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

/// Where each cell's fence starts and ends. A fence within a list or a quote is prose.
fn fenced_cells(body: &str) -> Vec<(usize, usize, Cell)> {
    let (mut cells, mut depth, mut open) = (Vec::new(), 0, None);
    for (event, range) in Parser::new(body).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if depth == 0 => {
                open = Some((info, String::new()));
            }
            Event::Text(text) => open.iter_mut().for_each(|(_, content)| content.push_str(&text)),
            Event::End(TagEnd::CodeBlock) if open.is_some() => {
                let cell = open.take().and_then(|(info, content)| Cell::fenced(&info, &content));
                cells.extend(cell.map(|cell| (range.start, range.end, cell)));
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => (),
        }
    }
    cells
}

/// How many bytes at the start of `text` are lines with nothing on them.
fn blank_lines(text: &str) -> usize {
    text.split_inclusive('\n').take_while(|line| line.trim().is_empty()).map(str::len).sum()
}
