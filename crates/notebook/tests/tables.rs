#![allow(clippy::unwrap_used)]

use driftbook_model::{Column, ColumnKind};
use driftbook_notebook::{Excerpt, Report, TableFormat, markdown};
use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};

fn written(format: TableFormat, rows: &[[Option<&str>; 2]]) -> String {
    let columns = [Column::new("text", ColumnKind::Text), Column::new("n", ColumnKind::Number)];
    let mut out = Vec::new();
    let mut table = format.writer(&columns, &mut out).unwrap();
    rows.iter().for_each(|row| table.row(row).unwrap());
    table.finish().unwrap();
    drop(table);
    String::from_utf8(out).unwrap()
}

#[test]
fn csv_keeps_formulas_as_text_and_negative_numbers_as_numbers() {
    let rows = [[Some("=1+1"), Some("-5")], [Some("a,\"b\"\nc"), None]];
    assert_eq!(written(TableFormat::Csv, &rows), "text,n\r\n'=1+1,-5\r\n\"a,\"\"b\"\"\nc\",\r\n");
}

#[test]
fn json_keeps_every_digit_and_stays_valid_with_nan() {
    let rows =
        [[Some("12"), Some("18446744073709551615")], [None, Some("nan")], [Some(""), Some(".5")]];
    let parsed: serde_json::Value =
        serde_json::from_str(&written(TableFormat::Json, &rows)).unwrap();
    let expected = serde_json::json!([{"text": "12", "n": u64::MAX}, {"text": null, "n": "nan"}, {"text": "", "n": 0.5}]);
    assert_eq!(parsed, expected);
    assert_eq!(written(TableFormat::Json, &[]), "[]\n");
}

#[test]
fn a_long_table_in_a_report_says_how_much_was_cut() {
    let columns = vec![Column::new("n", ColumnKind::Number)];
    let mut report = Report::default();
    report.table(&Excerpt { columns, rows: vec![vec![Some("1".into())]], total: 1200 }).unwrap();
    assert!(report.into_text().contains("The first 1 of 1,200 rows; 1,199 rows cut."));
}

/// The text that a Markdown reader shows. Any markup but a table or a paragraph fails the test.
fn shown(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    let text = |event| match event {
        Event::Text(text) => text.into_string(),
        Event::InlineHtml(html) if &*html == "<br>" => "\n".into(),
        Event::Start(
            Tag::Paragraph | Tag::Table(_) | Tag::TableHead | Tag::TableRow | Tag::TableCell,
        )
        | Event::End(_) => String::new(),
        other => panic!("{other:?} in {markdown:?}"),
    };
    Parser::new_ext(markdown, options).map(text).collect::<String>().replace('\u{2060}', "")
}

#[test]
fn a_name_mentions_nobody_and_a_mail_address_stays_whole() {
    assert_eq!(markdown::inline("@team, a@b.example"), "@&#8288;team, a@b.example");
}

#[test]
fn an_address_is_a_link_with_no_backslash_in_it() {
    let address = "https://ci.example/_build/1?a=b&pr=5#step:3";
    assert_eq!(markdown::inline(&format!("as in {address}.")), format!("as in <{address}>."));
    assert_eq!(markdown::inline(&format!("{address}|*a*")), format!("<{address}>\\|\\*a\\*"));
    for text in ["http://<address>/a", "http://a/?b&amp;c"] {
        assert_eq!(shown(&markdown::paragraph(text)), text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn any_text_stays_text_in_markdown(text in "[ -~é\t][ -~é\n\t]{0,20}") {
        prop_assert_eq!(shown(&written(TableFormat::Markdown, &[[Some(&text), Some("1")]])), format!("textn{text}1"));
        prop_assert_eq!(shown(&markdown::paragraph(&text)), text);
    }
}
