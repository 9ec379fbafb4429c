//! Numbers, charts and pages, as their readers get them.
#![allow(clippy::unwrap_used)]

use driftbook_model::{Column, ColumnKind, Row};
use driftbook_notebook::{
    Cell, DrawnChart, Investigation, KeptFrame, NumberFormat, Report, draw_chart, unread_cells,
};
use proptest::prelude::*;

#[test]
fn a_number_has_sensible_digits_unless_its_format_says_otherwise() {
    for (exact, format, shown) in [
        ("98.05333333333334", "", "98.05"),
        ("0.30000000000000004", "", "0.3"),
        ("99.99871234", "", "99.998"),
        ("1234.56", "", "1234.56"),
        ("1234500.891", "", "1234501"),
        ("25.0", "", "25"),
        ("9007199254740993", "", "9007199254740993"),
        ("1.23456789e-07", "", "1.235e-7"),
        ("nan", "s", "nan"),
        ("98.05333333333334", "exact", "98.05333333333334"),
        ("0.4123", "s", "412 ms"),
        ("0.4123", ".2 s", "0.41 s"),
        ("1500", "us", "1.5 ms"),
        ("1300000000", "B", "1.3 GB"),
        ("99.96", "%", "99.96%"),
        ("0.25", "ratio", "25%"),
        ("23.24", "+.1%", "+23.2%"),
        ("-0.004", ".1", "0.0"),
        ("-1234.56", ".1", "-1,234.6"),
        ("-1.5", "usd", "-$1.50"),
        ("1200", "runs", "1,200 runs"),
    ] {
        let column = Column::new("n", ColumnKind::Number);
        assert_eq!(NumberFormat::new(format).of_value(&column, exact), shown, "{format}");
    }
}

fn bars(settings: &str, rows: &[(&str, &str, f64)]) -> DrawnChart {
    let cells = Investigation::parse(&format!("```chart\nof: a\nmark: bar\n{settings}\n```")).cells;
    let [Cell::Chart { spec, .. }] = &cells[..] else { panic!("{cells:?}") };
    let columns =
        [("name", ColumnKind::Text), ("kind", ColumnKind::Text), ("n", ColumnKind::Number)];
    let row = |(name, kind, n): &(&str, &str, f64)| -> Row {
        vec![Some(name.to_string()), Some(kind.to_string()), Some(n.to_string())]
    };
    let columns = columns.map(|(name, kind)| Column::new(name, kind));
    draw_chart(spec, &columns, &Vec::from_iter(rows.iter().map(row))).unwrap()
}

fn words(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| node.text().map(String::from)).collect()
}

/// The left, right, top and bottom of each bar.
fn boxes(svg: &str) -> Vec<[f64; 4]> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let edges = document.descendants().filter(|node| node.has_tag_name("polygon")).map(|node| {
        let numbers = node.attribute("points").unwrap().split([' ', ',']);
        let all: Vec<f64> = numbers.map(|text| text.parse().unwrap()).collect();
        [all[0].min(all[4]), all[0].max(all[4]), all[1].min(all[5]), all[1].max(all[5])]
    });
    edges.collect()
}

#[test]
fn stacked_bars_add_up_either_way_under_their_own_words() {
    let rows = [("a", "fail", 0.2), ("a", "flake", 0.6)];
    let settings =
        "by: kind\nstacked: true\ntitle: Lost time\nx_label: Job\ny_label: Per run\ny_format: s";
    let upright = bars(settings, &rows).svg;
    let [[left, _, top, bottom], [same_left, _, second_top, start]] = boxes(&upright)[..] else {
        panic!()
    };
    assert_eq!((left, top), (same_left, start));
    assert!(((start - second_top) / (bottom - top) - 3.0).abs() < 0.02);
    for expected in ["Lost time", "Job", "Per run", "500 ms", "● flake"] {
        assert!(words(&upright).contains(&expected.into()), "{:?}", words(&upright));
    }
    let lying = boxes(&bars(&format!("{settings}\nhorizontal: true"), &rows).svg);
    assert_eq!((lying[0][1], lying[0][2]), (lying[1][0], lying[1][2]));
}

#[test]
fn each_of_many_long_names_has_a_label_of_its_own_at_both_widths() {
    let names = Vec::from_iter((0..30).map(|at| {
        format!(
            "{}.example.shop.checkout.{}.LargeCart/size={}",
            at % 3,
            "integration".repeat(5),
            at / 3
        )
    }));
    let chart = bars("by:", &Vec::from_iter(names.iter().map(|name| (name.as_str(), "", 1.0))));
    for svg in [chart.svg, chart.narrow_svg.unwrap()] {
        let mut labels = words(&svg);
        labels.retain(|label| label.contains("size="));
        labels.sort();
        labels.dedup();
        assert_eq!(labels.len(), 30, "{labels:?}");
        assert!(boxes(&svg).windows(2).all(|pair| pair[1][2] - pair[0][2] >= 14.0));
    }
}

#[test]
fn a_page_shows_prose_as_the_window_does_and_trusts_only_its_own_markup() {
    let mut report = Report::with_pictures("report");
    report.title("Title");
    report.prose("## One\n\n- [x] done[^a]\n\n[^a]: See https://example.com/a_b?c=1&d=2 and www.example.org.\n\n<hr>\n\n<details>");
    report.folded(Some("<b>"), |report| {
        report.prose("## One\n\n![a plot](https://example.com/p.png)")
    });
    let frame = |name: &str, depth, left, width| KeptFrame {
        depth,
        left,
        width,
        name: name.into(),
        detail: "\" on=\"".into(),
        delta: None,
    };
    let frames = [
        frame("all", 0, 0.0, 1.0),
        frame("b", 1, 0.5, 0.5),
        frame("a", 1, 0.0, 0.5),
        frame("<c>", 2, 0.0, 0.25),
    ];
    report.flame_graph("1", "<svg/>", &frames);
    let html = report.into_html("Title");
    let body = &html[html.find("<body>").unwrap()..html.rfind("</html>").unwrap()];
    for part in [
        "<a href=\"#one\">One</a>\n<a href=\"#one-1\">",
        "type=\"checkbox\" checked",
        "<sup class=\"footnote-reference\"><a href=\"#a\">1</a>",
        "<a href=\"https://example.com/a_b?c=1&amp;d=2\">",
        "<a href=\"http://www.example.org\">www.example.org</a>.",
        "&lt;hr&gt;",
        "<details><summary>&lt;b&gt;</summary>",
        "[image: a plot]",
    ] {
        assert!(body.contains(part), "no {part} in {body}");
    }
    let document = roxmltree::Document::parse(body).unwrap();
    let label =
        document.descendants().find(|node| node.text() == Some("<c>")).unwrap().parent().unwrap();
    let frame = label.parent().unwrap();
    assert_eq!((frame.attribute("style"), label.attribute("on")), (Some("width:50.00%"), None));
    assert_eq!(frame.prev_sibling().unwrap().last_child().unwrap().text(), Some("a"));
}

#[test]
fn a_cell_that_prose_quotes_stays_prose() {
    let text = "Try:\n\n```sql\nSELECT oops\n```\n\n~~~chart \nof: a";
    let typed =
        Investigation { cells: vec![Cell::Prose { text: text.into() }], ..Default::default() };
    let saved = typed.to_text("");
    let quoted = "Try:\n\n```sql run=no\nSELECT oops\n```\n\n~~~chart run=no \nof: a";
    assert_eq!(Investigation::parse(&saved).cells, [Cell::Prose { text: quoted.into() }]);
    assert_eq!(typed.to_text(&saved), saved);
    assert!(unread_cells(text).is_empty() && unread_cells(quoted).is_empty());
}

proptest! {
    #[test]
    fn any_value_of_an_option_comes_back(value in "([ a=%\"`\\\\&;\n\t]|%22|%25|&amp;){1,8}") {
        let cell = Cell::Sql { name: None, sql: "SELECT 1".into(), options: vec![format!("filter={value}"), "on=ci".into()] };
        let saved = Investigation { cells: vec![cell], ..Default::default() };
        prop_assert_eq!(Investigation::parse(&saved.to_text("")), saved);
    }
}
