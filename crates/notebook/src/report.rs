//! The Markdown that a reviewer reads.

use driftbook_model::{
    Column, Error, Finding, Result, Row, RowSink, TestTrend, Trend, Triage,
    units::{count, number},
};

use crate::{
    FindingRef, TableFormat,
    markdown::{closer, fenced, inline, link, paragraph},
};

/// The first rows of a result.
pub struct Excerpt {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// How many rows the whole result has.
    pub total: usize,
}

impl Excerpt {
    pub const MOST_ROWS: usize = 50;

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
}

impl Report {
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

    pub fn query(&mut self, name: Option<&str>, sql: &str) {
        self.blocks.extend(name.map(|name| format!("**{}**", inline(name))));
        self.blocks.push(fenced("sql", sql));
    }

    pub fn table(&mut self, excerpt: &Excerpt) -> Result<()> {
        let Excerpt { columns, rows, total } = excerpt;
        let mut text = Vec::new();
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

    pub fn failure(&mut self, error: &Error) {
        self.blocks.push(format!("> **This cell failed:** {}", inline(&error.message)));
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
        let marks: String = trend
            .marks
            .iter()
            .map(|mark| format!("- {}: {}\n", mark.change, inline(&mark.summary)))
            .collect();
        self.blocks.push(if marks.is_empty() {
            "No change was found in it.".into()
        } else {
            marks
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
    pub fn footer(&mut self, text: &str) {
        self.blocks.push(format!("---\n\n{}", paragraph(text)));
    }

    pub(crate) fn characters(&self) -> usize {
        self.blocks.iter().map(|block| block.chars().count() + 2).sum()
    }

    pub fn into_text(self) -> String {
        let blocks = self.blocks.iter().map(|block| block.trim_end_matches('\n'));
        blocks.collect::<Vec<_>>().join("\n\n") + "\n"
    }
}
