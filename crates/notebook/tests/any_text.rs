//! Whatever a result holds, each export shows it as text. Markdown's own test is with the tables.
#![allow(clippy::unwrap_used)]

use driftbook_model::{Column, ColumnKind};
use driftbook_notebook::{ChartSpec, Excerpt, Mark, Report, TableFormat, draw_chart};
use proptest::prelude::*;

fn awkward() -> impl Strategy<Value = String> {
    let pieces = [
        "<script>",
        "</td>",
        "<br>",
        "&amp;",
        "&",
        "\"",
        "'",
        ",",
        "\t",
        "\n",
        "|",
        "`",
        "\\",
        "=",
        "-",
        "@",
        "+",
        "[a](javascript:b)",
        "![",
        "]]>",
        "<!--",
        "é",
        "😀",
        "x",
        " ",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..7)
        .prop_map(|pieces| pieces.concat())
}

/// The text is both a column's name and its value.
fn table_of(text: &str) -> Excerpt {
    let columns = vec![Column::new(text, ColumnKind::Text), Column::new("n", ColumnKind::Number)];
    Excerpt { columns, rows: vec![vec![Some(text.into()), Some("-1".into())]], total: 1 }
}

fn elements(document: &roxmltree::Document) -> Vec<String> {
    document
        .descendants()
        .filter(|node| node.is_element())
        .map(|node| node.tag_name().name().into())
        .collect()
}

proptest! {
    #[test]
    fn in_csv_and_tsv_it_comes_back_and_starts_no_formula(text in awkward()) {
        for (format, separator) in [(TableFormat::Csv, b','), (TableFormat::Tsv, b'\t')] {
            let (table, mut out) = (table_of(&text), Vec::new());
            table.send(&mut *format.writer(&table.columns, &mut out).unwrap()).unwrap();
            let mut reader = csv::ReaderBuilder::new().delimiter(separator).has_headers(false).from_reader(&*out);
            let records: Vec<_> = reader.records().map(Result::unwrap).collect();
            prop_assert_eq!((records.len(), &records[1][1]), (2, "-1"));
            for field in records.iter().map(|record| &record[0]) {
                prop_assert!(field == text || field == format!("'{text}"), "{field:?}");
                prop_assert!(!field.starts_with(['=', '+', '-', '@', '\t']), "{field:?}");
            }
        }
    }

    #[test]
    fn in_html_it_adds_no_element(text in awkward()) {
        let mut report = Report::default();
        report.title(&text);
        report.query(Some(&text), Some(&text));
        report.table(&table_of(&text)).unwrap();
        let html = report.into_html(&text);
        let body = &html[html.find("<body>").unwrap()..html.rfind("</html>").unwrap()];
        let document = roxmltree::Document::parse(body).unwrap();
        let known = ["body", "h1", "p", "strong", "pre", "code", "table", "thead", "tbody", "tr", "th", "td", "br"];
        prop_assert!(elements(&document).iter().all(|name| known.contains(&name.as_str())), "{body}");
        let value = document.descendants().find(|node| node.has_tag_name("td")).unwrap();
        let shown: String = value.children().filter_map(|node| node.text()).collect();
        prop_assert_eq!(shown.trim(), text.trim());
        prop_assert!(!html.contains("<script"));
    }

    #[test]
    fn in_a_chart_it_adds_no_element(text in awkward()) {
        let drawn = |text: &str| {
            let Excerpt { columns, rows, .. } = table_of(text);
            draw_chart(&ChartSpec { mark: Some(Mark::Bar), ..ChartSpec::default() }, &columns, &rows).unwrap().svg
        };
        let [own, plain] = [drawn(&text), drawn("plain")];
        let [own, plain] = [&own, &plain].map(|svg| roxmltree::Document::parse(svg).unwrap());
        prop_assert_eq!(elements(&own), elements(&plain));
        let expected = text.replace(['\t', '\n'], "\u{fffd}");
        prop_assert!(own.descendants().any(|node| node.text().is_some_and(|shown| shown.contains(&expected))));
    }
}
