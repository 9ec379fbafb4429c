//! Text and tables as a terminal can show them.

use comfy_table::{
    CellAlignment, ColumnConstraint, ContentArrangement, Table, TableComponent, Width, presets,
};
use driftbook_workbench::{ColumnKind, Excerpt};
use textwrap::{Options, WordSplitter};

/// A longer word may be broken across lines.
const LONGEST_WORD: usize = 64;
const GAP: usize = 2;
/// Stands between columns until it becomes a space. No value holds it, since it is a control character.
const RULE: char = '\u{1f}';

/// Names come from files, and must not be able to drive the terminal.
pub fn harmless(text: &str) -> String {
    driftbook_workbench::text::harmless(text).into_owned()
}

fn shown(value: Option<&str>) -> String {
    value.map_or("NULL".into(), harmless)
}

/// For each column, the width at which its words stay whole.
fn least_widths(Excerpt { columns, rows, .. }: &Excerpt) -> impl Iterator<Item = usize> {
    columns.iter().enumerate().map(|(at, column)| {
        let texts = rows.iter().map(|row| row[at].as_deref().unwrap_or("NULL"));
        let words = texts.chain([column.name.as_str()]).flat_map(str::split_whitespace);
        words.map(|word| word.chars().count()).max().unwrap_or(1).min(LONGEST_WORD)
    })
}

/// None for a pipe.
fn width() -> Option<usize> {
    Table::new().width().map(usize::from).filter(|width| *width > 0)
}

pub fn is_too_narrow_for(excerpt: &Excerpt) -> bool {
    let needed: usize = least_widths(excerpt).map(|width| width + GAP).sum();
    width().is_some_and(|width| width < needed)
}

/// Prose after a label, broken at spaces alone, so that names and links stay whole.
pub fn hanging(label: &str, text: &str) -> String {
    let (text, indent) = (harmless(text), " ".repeat(label.chars().count()));
    let options = Options::new(width().unwrap_or(usize::MAX))
        .initial_indent(label)
        .subsequent_indent(&indent)
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(&text, options) + "\n"
}

/// The library counts a table's width in 16 bits. No text is wider than it has bytes, once it is harmless.
fn is_too_wide_to_draw(Excerpt { columns, rows, .. }: &Excerpt) -> bool {
    let widths = columns.iter().enumerate().map(|(at, column)| {
        let cells = rows.iter().map(|row| row[at].as_deref()).chain([Some(column.name.as_str())]);
        cells.map(|cell| shown(cell).len()).max().unwrap_or(0) + GAP
    });
    widths.sum::<usize>() >= usize::from(u16::MAX)
}

pub fn table(excerpt: &Excerpt) -> String {
    let Excerpt { columns, rows, .. } = excerpt;
    if !rows.is_empty() && is_too_narrow_for(excerpt) || is_too_wide_to_draw(excerpt) {
        return records(excerpt);
    }
    let mut table = Table::new();
    table
        .load_preset(presets::NOTHING)
        .set_style(TableComponent::HeaderLines, '─')
        .set_style(TableComponent::MiddleHeaderIntersections, '─')
        // The preset's own space counts as no line, and would leave the rule wider than the rows.
        .set_style(TableComponent::VerticalLines, RULE);
    if width().is_some() {
        table.set_content_arrangement(ContentArrangement::Dynamic);
    }
    table.set_header(columns.iter().map(|column| harmless(&column.name)));
    for row in rows {
        table.add_row(row.iter().map(|value| shown(value.as_deref())));
    }
    for ((drawn, column), least) in table.column_iter_mut().zip(columns).zip(least_widths(excerpt))
    {
        drawn.set_padding((0, 1));
        drawn.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(least as u16 + 1)));
        if column.kind == ColumnKind::Number {
            drawn.set_cell_alignment(CellAlignment::Right);
        }
    }
    let lines = table.lines().map(|line| line.replace(RULE, " ").trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

/// A line for each value, and a paragraph for each row.
fn records(Excerpt { columns, rows, .. }: &Excerpt) -> String {
    let width = columns.iter().map(|column| column.name.chars().count()).max().unwrap_or(0);
    let record = |row: &Vec<Option<String>>| {
        let values = columns.iter().zip(row).filter(|(_, value)| value.as_deref() != Some(""));
        let lines = values.map(|(column, value)| {
            format!("{:<width$}  {}\n", harmless(&column.name), shown(value.as_deref()))
        });
        lines.collect::<String>()
    };
    rows.iter().map(record).collect::<Vec<_>>().join("\n")
}
