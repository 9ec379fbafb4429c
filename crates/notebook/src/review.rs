//! A review as a comment for its pull request.

use driftbook_model::{Chart, Review, ReviewedRow, RowGroup, Section};

use crate::{
    Report,
    markdown::{self, fenced, target},
};

/// GitHub takes 65,536 characters. Rows beyond this keep their line in the tables, and lose their details.
const MAX_CHARACTERS: usize = 62_000;
const MAX_QUERY_CHARACTERS: usize = 1500;

/// GitHub would link the `#3` of `hits #3` to an issue, escaped or not, so such a name is set as code.
fn inline(text: &str) -> String {
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "_-.".contains(letter);
    let (mut written, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(" #") {
        let start = text[..at].trim_end_matches(is_name).len();
        let end = text.len()
            - text[at + 2..].trim_start_matches(|letter: char| letter.is_ascii_digit()).len();
        if done <= start && start < at && at + 2 < end {
            written.extend([plain(&text[done..start]), format!("`{}`", &text[start..end])]);
            done = end;
        }
    }
    written + &plain(&text[done..])
}

/// Beside a code span, a space needs no escape.
fn plain(text: &str) -> String {
    markdown::inline(text).replace("&#32;", " ")
}

fn section(Section { title, link, header, rows, sentences }: &Section) -> String {
    let line = |cells: &Vec<String>| {
        let cell = |(text, heading): (&String, &String)| {
            let is_link = heading == Section::ADDRESS && text.starts_with("http");
            if is_link { format!("[{}]({})", plain(text), target(text)) } else { inline(text) }
        };
        format!("| {} |\n", cells.iter().zip(header).map(cell).collect::<Vec<_>>().join(" | "))
    };
    let link = link.as_ref().map(|url| format!(" · [dashboard]({})", target(url)));
    let table = (!rows.is_empty()).then(|| {
        format!(
            "{}|{}\n{}",
            line(header),
            " --- |".repeat(header.len()),
            rows.iter().map(line).collect::<String>()
        )
    });
    let sentences = (!sentences.is_empty()).then(|| inline(&sentences.join(" ")) + "\n");
    [format!("**{}**{}\n", inline(title), link.unwrap_or_default())]
        .into_iter()
        .chain(table)
        .chain(sentences)
        .collect::<Vec<_>>()
        .join("\n")
}

/// In characters, which a comment can hold where it cannot hold an image.
fn sparkline(chart: &Chart) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let before = &chart.before.points[chart.before.points.len().saturating_sub(60)..];
    let values = || before.iter().chain(&chart.after.points).map(|point| point.value);
    let (low, high) =
        (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max));
    let bars: Vec<_> = values()
        .map(|value| BARS[((7.0 * (value - low) / (high - low)).round() as usize).min(7)])
        .collect();
    let (old, new) = bars.split_at(before.len());
    format!(
        "{} {} │ {} {}",
        chart.before.label,
        String::from_iter(old),
        String::from_iter(new),
        chart.after.label
    )
}

fn details(ReviewedRow { finding, chart, query, sections, .. }: &ReviewedRow) -> String {
    let heading = format!(
        "{} {}: {}, {}",
        finding.title, finding.metric, finding.delta_text, finding.verdict
    );
    let heading = heading
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\n', '\r'], " ");
    let heading = format!("<code>{heading}</code>");
    let start: String = query.chars().take(MAX_QUERY_CHARACTERS).collect();
    let query = (!query.is_empty()).then(|| {
        fenced("sql", &format!("{start}{}", if start.len() < query.len() { " …" } else { "" }))
    });
    let evidence = finding
        .evidence
        .iter()
        .map(|one| vec![one.effect.to_string(), one.detail.clone()])
        .collect();
    let evidence = Section::new(
        "Evidence that the change is real",
        &["Effect", "Detail"],
        evidence,
        vec![format!("Next step: {}", finding.next_step)],
    );
    let blocks = query
        .into_iter()
        .chain([fenced("text", &sparkline(chart)), section(&evidence)])
        .chain(sections.iter().map(section));
    format!(
        "<details><summary>{heading}</summary>\n\n{}\n</details>",
        blocks.collect::<Vec<_>>().join("\n")
    )
}

impl Report {
    pub fn review(&mut self, review: &Review) {
        self.prose(&format!("## {}\n\n**{}**", inline(&review.title), inline(&review.headline)));
        review.notes.iter().for_each(|note| self.prose(&inline(note)));
        for group in RowGroup::ALL {
            let line = |row: &ReviewedRow| row.cells().to_vec();
            let rows: Vec<_> =
                review.rows.iter().filter(|row| row.group == group).map(line).collect();
            if !rows.is_empty() {
                self.prose(&section(&Section::new(
                    group.title(),
                    &[
                        "Query",
                        "Metric",
                        "Change",
                        "Old → new",
                        "Verdict",
                        "Confidence",
                        "On master",
                    ],
                    rows,
                    Vec::new(),
                )));
            }
        }
        for part in
            [&review.noisy, &review.reports].into_iter().filter(|part| !part.rows.is_empty())
        {
            self.prose(&section(part));
        }
        if !review.missing.is_empty() {
            self.prose(&format!(
                "**Missing**\n\n{}",
                review
                    .missing
                    .iter()
                    .map(|what| format!("- {}\n", inline(what)))
                    .collect::<String>()
            ));
        }
        let mut left_out = 0;
        for details in review.rows.iter().map(details) {
            if self.characters() + details.chars().count() > MAX_CHARACTERS {
                left_out += 1;
            } else {
                self.prose(&details);
            }
        }
        if left_out > 0 {
            self.sentence(&format!(
                "The details of {left_out} rows are left out to fit a comment. \
                 Review with --test for those."
            ));
        }
    }
}
