//! The Markdown that a reviewer reads.

use std::collections::BTreeMap;

use driftbook_model::{
    Column, Finding, Result, Row, RowSink, TestTrend, Trend, TrendMark, Triage,
    text::harmless,
    units::{count, number},
};

use crate::{
    ColumnFormats, FindingRef, KeptFrame, TableFormat, html,
    markdown::{closer, fenced, inline, link, paragraph},
    plot::{escaped, flame_html},
};

/// The first rows of a result.
pub struct Excerpt {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// How many rows the whole result has.
    pub total: usize,
}

impl Excerpt {
    pub const MAX_ROWS: usize = 50;
    /// The former name of [`Self::MAX_ROWS`].
    pub const MOST_ROWS: usize = Self::MAX_ROWS;

    pub fn send(&self, sink: &mut dyn RowSink) -> Result<()> {
        for row in &self.rows {
            sink.row(&row.iter().map(Option::as_deref).collect::<Vec<_>>())?;
        }
        sink.finish()
    }
}

#[derive(Default)]
pub struct Report {
    blocks: Vec<String>,
    /// What the names of its pictures start with. Without it, it has none.
    stem: Option<String>,
    pictures: Vec<Picture>,
    is_short: bool,
    /// The last blocks, which a short report keeps whatever it cuts.
    ending: Vec<String>,
    /// HTML that was made here, and stands in a page for the block at that position.
    markup: BTreeMap<usize, String>,
}

/// A file that lies beside the report.
pub struct Picture {
    pub file: String,
    pub svg: String,
}

/// What GitHub takes in a comment, and what a short report keeps of a table's rows and of a value.
const COMMENT_CHARACTERS: usize = 65_536;
const SHORT_ROWS: usize = 15;
const SHORT_VALUE: usize = 300;
/// Of a trend's changes, those that show unfolded.
const MAX_MARKS: usize = 3;
const FOLD_START: &str = "<details><summary>";
const FOLD_END: &str = "</details>";

/// As GitHub counts them at worst.
fn length(block: &str) -> usize {
    block.encode_utf16().count() + 2
}

impl Report {
    /// It fits a comment: no SQL, no pictures, fewer rows, and as many blocks as there is room for.
    pub fn short() -> Self {
        Self { is_short: true, ..Self::default() }
    }

    pub fn with_pictures(stem: &str) -> Self {
        Self { stem: Some(stem.into()), ..Self::default() }
    }

    pub fn most_rows(&self) -> usize {
        if self.is_short { SHORT_ROWS } else { Excerpt::MAX_ROWS }
    }

    /// Says whether this report has pictures. `cell` goes into the file's name.
    pub fn picture(
        &mut self,
        cell: &str,
        description: &str,
        draw: impl FnOnce() -> String,
    ) -> bool {
        let Some(stem) = &self.stem else { return false };
        let start =
            format!("{stem}-{cell}").replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let earlier = self
            .pictures
            .iter()
            .filter(|picture| picture.file.starts_with(&format!("{start}.")))
            .count();
        let file = if earlier == 0 {
            format!("{start}.svg")
        } else {
            format!("{start}.{}.svg", earlier + 1)
        };
        self.blocks.push(format!("![{}]({file})", crate::markdown::label(description)));
        self.pictures.push(Picture { file, svg: draw() });
        true
    }

    /// A picture, which zooms in HTML.
    pub fn flame_graph(&mut self, cell: &str, svg: &str, frames: &[KeptFrame]) {
        if self.picture(cell, "Differential flame graph", || svg.into()) && !frames.is_empty() {
            let at = self.blocks.len() - 1;
            self.markup.insert(at, flame_html(&format!("flame-{at}"), frames));
        }
    }

    fn own_html(&mut self, html: String) {
        self.markup.insert(self.blocks.len(), html.clone());
        self.blocks.push(html);
    }

    /// What `fill` adds is behind `heading`, for the reader to open. Without a heading it shows.
    pub fn folded<T>(&mut self, heading: Option<&str>, fill: impl FnOnce(&mut Self) -> T) -> T {
        let Some(heading) = heading else { return fill(self) };
        let heading = escaped(heading).replace('@', "@\u{2060}");
        self.own_html(format!("{FOLD_START}{heading}</summary>"));
        let filled = fill(self);
        self.own_html(FOLD_END.into());
        filled
    }

    /// Whether a block so far has this Markdown.
    pub(crate) fn says(&self, markdown: &str) -> bool {
        self.blocks.iter().any(|block| block.contains(markdown))
    }

    pub(crate) fn has_title(&self, title: &str) -> bool {
        self.blocks.first() == Some(&format!("# {}", inline(title)))
    }

    pub fn pictures(&self) -> &[Picture] {
        &self.pictures
    }

    /// Markdown in which all text is already escaped.
    pub(crate) fn block(&mut self, markdown: String) {
        self.blocks.push(markdown);
    }

    /// Plain text, in italics.
    pub fn remark(&mut self, text: &str) {
        self.blocks.push(format!("*{}*", inline(text)));
    }

    pub fn title(&mut self, title: &str) {
        self.blocks.push(format!("# {}", inline(title)));
    }

    /// Markdown that a person wrote.
    pub fn prose(&mut self, text: &str) {
        let closer = closer(text).map(|closer| format!("\n{closer}"));
        self.blocks.push(format!("{text}{}", closer.unwrap_or_default()));
    }

    /// Plain text.
    pub fn sentence(&mut self, text: &str) {
        self.blocks.push(paragraph(text));
    }

    pub fn query(&mut self, name: Option<&str>, sql: Option<&str>) {
        self.blocks.extend(name.map(|name| format!("**{}**", inline(name))));
        self.blocks.extend(sql.filter(|_| !self.is_short).map(|sql| fenced("sql", sql)));
    }

    pub fn table(&mut self, excerpt: &Excerpt) -> Result<()> {
        self.formatted_table(excerpt, &ColumnFormats::default())
    }

    pub fn formatted_table(&mut self, excerpt: &Excerpt, formats: &ColumnFormats) -> Result<()> {
        let Excerpt { columns, rows, total } = excerpt;
        let rows = formats.rows(columns, rows);
        let mut text = Vec::new();
        let most = if self.is_short { SHORT_VALUE } else { usize::MAX };
        let clipped = |value: &String| {
            value
                .char_indices()
                .nth(most)
                .map_or(value.clone(), |(end, _)| format!("{}…", &value[..end]))
        };
        let clipped =
            rows.iter().map(|row| row.iter().map(|value| value.as_ref().map(clipped)).collect());
        let excerpt = Excerpt { columns: columns.clone(), rows: clipped.collect(), total: *total };
        excerpt.send(&mut *TableFormat::Markdown.writer(columns, &mut text)?)?;
        self.blocks.push(String::from_utf8_lossy(&text).into());
        match total - rows.len() {
            _ if *total == 0 => self.blocks.push("*No rows.*".into()),
            0 => (),
            cut => self.blocks.push(format!(
                "*The first {} of {}; {} cut. Export the CSV for all of them.*",
                rows.len(),
                count(*total, "row"),
                count(cut, "row"),
            )),
        }
        Ok(())
    }

    pub fn caution(&mut self, heading: &str, text: &str) {
        self.blocks.push(format!("> **{heading}:** {}", inline(text)));
    }

    pub fn missing_finding(&mut self, FindingRef { id, note }: &FindingRef) {
        let said =
            if note.is_empty() { String::new() } else { format!(" It said: {}", inline(note)) };
        self.blocks
            .push(format!("> **Missing:** finding {} is not in this store.{said}", inline(id)));
    }

    pub fn finding(&mut self, finding: &Finding, triage: &Triage) {
        let change = finding.change;
        self.blocks.push(format!(
            "### {}: {change}, {} {}",
            inline(&finding.title),
            inline(&finding.metric.replace('_', " ")),
            inline(&finding.delta_text)
        ));
        self.sentence(&finding.summary);
        let facts = finding
            .facts(triage)
            .into_iter()
            .map(|(name, fact)| format!("- **{name}:** {}\n", inline(&fact)));
        self.blocks.push(facts.collect());
        let evidence = finding
            .evidence
            .iter()
            .map(|one| format!("| {} | {} |\n", one.effect, inline(&one.detail)));
        self.blocks.push(format!(
            "| Evidence | Detail |\n| --- | --- |\n{}",
            evidence.collect::<String>()
        ));
    }

    pub fn trend(&mut self, trend: &Trend) {
        self.blocks.push(format!(
            "**{} {}**: {}",
            inline(&trend.title),
            inline(trend.of.metric.as_deref().unwrap_or_default()),
            inline(&trend.summary)
        ));
        let listed = |marks: &[TrendMark]| -> String {
            let line = |own: &TrendMark| format!("- {}: {}\n", own.change, inline(&own.summary));
            marks.iter().map(line).collect()
        };
        let (earlier, latest) = trend.marks.split_at(trend.marks.len().saturating_sub(MAX_MARKS));
        if !earlier.is_empty() {
            let heading = count(earlier.len(), "earlier change");
            self.folded(Some(&heading), |report| report.block(listed(earlier)));
        }
        self.block(if latest.is_empty() {
            "No change was found in it.".into()
        } else {
            listed(latest)
        });
    }

    pub fn test_trend(&mut self, trend: &TestTrend) {
        const MOST: usize = 10;
        self.blocks.push(format!("**{}**: {}", inline(&trend.of.subject), inline(&trend.summary)));
        let rows = trend.rows.iter().take(MOST).map(|row| {
            format!("| {} | {} | {}% |\n", inline(&row.name), row.runs, number(row.pass_rate))
        });
        self.blocks.push(format!(
            "| {} | Runs | Passed |\n| --- | --: | --: |\n{}",
            inline(&trend.by),
            rows.collect::<String>()
        ));
        self.blocks.extend(
            (trend.rows.len() > MOST)
                .then(|| format!("*The worst {MOST} of {}.*", trend.rows.len())),
        );
        let messages = trend.messages.iter().take(MOST).map(|group| {
            let examples: Vec<_> = group
                .examples
                .iter()
                .map(|run| link(&run.time.to_minute(), run.url.as_deref()))
                .collect();
            format!("| {} | {} | {} |\n", group.count, inline(&group.message), examples.join(", "))
        });
        self.blocks.extend((!trend.messages.is_empty()).then(|| {
            format!(
                "| Times | Message | Examples |\n| --: | --- | --- |\n{}",
                messages.collect::<String>()
            )
        }));
        self.blocks.extend(
            (trend.messages.len() > MOST)
                .then(|| format!("*The most frequent {MOST} of {}.*", trend.messages.len())),
        );
    }

    /// Ends the report with where its numbers came from.
    pub fn footer(&mut self, sources: &Excerpt, text: &str) -> Result<()> {
        self.blocks.push("---".into());
        if sources.total > 0 {
            self.folded(Some("Where the numbers came from"), |report| report.table(sources))?;
        }
        self.ending.push(paragraph(text));
        Ok(())
    }

    pub(crate) fn characters(&self) -> usize {
        self.blocks.iter().map(|block| block.chars().count() + 2).sum()
    }

    fn cut_to_fit_a_comment(&mut self) {
        const FOR_THE_REMARK: usize = 200;
        let mut used =
            FOR_THE_REMARK + self.ending.iter().map(|block| length(block)).sum::<usize>();
        let first_cut = self.blocks.iter().position(|block| {
            used += length(block);
            used > COMMENT_CHARACTERS
        });
        if let Some(first_cut) = first_cut {
            let cut = count(self.blocks.drain(first_cut..).count(), "block");
            let kept = self.markup.range(..first_cut).map(|(_, html)| html);
            let open =
                kept.fold(0, |open, html| if html == FOLD_END { open - 1 } else { open + 1 });
            self.markup.retain(|at, _| *at < first_cut);
            (0..open).for_each(|_| self.own_html(FOLD_END.into()));
            self.remark(&format!(
                "Cut here to fit a comment, with {cut} left out. The exported report is whole."
            ));
        }
    }

    /// Its last blocks, in which no character is hidden.
    fn finish(&mut self) -> Vec<String> {
        if self.is_short {
            self.cut_to_fit_a_comment();
        }
        let blocks = self.blocks.iter().chain(&self.ending);
        blocks.map(|block| harmless(block.trim_end_matches('\n')).into()).collect()
    }

    pub fn into_text(mut self) -> String {
        self.finish().join("\n\n") + "\n"
    }

    pub fn into_html(mut self, title: &str) -> String {
        html::page(title, &self.finish(), &self.markup, &self.pictures)
    }
}
