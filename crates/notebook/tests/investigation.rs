#![allow(clippy::unwrap_used)]

use driftbook_notebook::{Cell, FindingRef, Investigation};
use proptest::prelude::*;

const FILE: &str = "---\ntitle: 'Slow: checkout'\nowner: team  # kept\n---\n\nSome *prose*.\n\n\n\
~~~~ SQL   name=slowest colour=red\nSELECT 1\n~~~~\n```findings\nabc  # It got slower.\n```\n\n\
```python\nprint(1)\n```\n\n> ```sql\n> SELECT 'quoted'\n> ```";

fn prose(text: &str) -> Cell {
    Cell::Prose { text: text.into() }
}

fn sql(text: &str) -> Cell {
    Cell::Sql { name: None, sql: text.into(), options: vec![] }
}

#[test]
fn fences_are_cells_and_the_rest_is_prose() {
    let cells = vec![
        prose("Some *prose*."),
        Cell::Sql {
            name: Some("slowest".into()),
            sql: "SELECT 1".into(),
            options: vec!["colour=red".into()],
        },
        Cell::Findings {
            findings: vec![FindingRef { id: "abc".into(), note: "It got slower.".into() }],
            options: vec![],
        },
        prose("```python\nprint(1)\n```\n\n> ```sql\n> SELECT 'quoted'\n> ```"),
    ];
    let expected = Investigation { title: "Slow: checkout".into(), parameters: vec![], cells };
    assert_eq!(Investigation::parse(FILE), expected);
    assert_eq!(Investigation::parse(&format!("\u{feff}{}", FILE.replace('\n', "\r\n"))), expected);
}

#[test]
fn an_edit_changes_only_its_own_lines_and_keeps_the_line_endings() {
    for newline in ["\n", "\r\n"] {
        let file = FILE.replace('\n', newline);
        let mut investigation = Investigation::parse(&file);
        investigation.title = "Fast".into();
        investigation.cells[0] = prose("Other\nprose.");
        let Cell::Sql { sql, .. } = &mut investigation.cells[1] else { panic!() };
        *sql = "SELECT 2".into();
        investigation.cells[2] = investigation.cells[2].clone().with_option("pin", Some("a"));
        let expected = FILE
            .replace("'Slow: checkout'", "Fast")
            .replace("Some *prose*.", "Other\nprose.")
            .replace("SELECT 1", "SELECT 2")
            .replace("```findings", "```findings pin=a");
        assert_eq!(investigation.to_text(&file), expected.replace('\n', newline));
    }
}

#[test]
fn prose_that_leaves_a_block_open_swallows_no_cell() {
    for open in ["```js\nlet a", "~~~~\ntext", "<!-- note", "<script>", "<pre>\nx"] {
        let text = Investigation {
            title: String::new(),
            parameters: vec![],
            cells: vec![prose(open), sql("SELECT 1")],
        }
        .to_text("");
        assert_eq!(Investigation::parse(&text).cells.last(), Some(&sql("SELECT 1")), "{text}");
    }
}

#[test]
fn a_title_with_a_colon_that_yaml_would_refuse_still_reads() {
    assert_eq!(Investigation::parse("---\ntitle: PR 12: slow\n---\n").title, "PR 12: slow");
}

#[test]
fn a_new_title_does_not_run_into_an_indented_line() {
    let saved = Investigation { title: "®".into(), ..Investigation::default() };
    assert_eq!(Investigation::parse(&saved.to_text("---\n  a: \n---\n")), saved);
}

fn markdownish() -> impl Strategy<Value = String> {
    let pieces = [
        "---",
        "\n",
        "\n",
        "\r\n",
        "\r",
        "```",
        "```sql",
        "```findings",
        "~~~",
        " ",
        "    ",
        "\t",
        "title: ",
        "name=a",
        "```chart",
        "```query",
        "parameters:",
        "  a: ",
        "{",
        "}",
        ",",
        "of: ",
        "> ",
        "- ",
        "<!--",
        "é",
        "x",
        "#",
        "\u{feff}",
        "\"",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..40)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(3000))]

    #[test]
    fn opening_and_saving_changes_no_byte(text in markdownish()) {
        prop_assert_eq!(Investigation::parse(&text).to_text(&text), text);
    }

    #[test]
    fn any_title_and_any_sql_come_back(title in "\\PC*", text in markdownish(), previous in markdownish()) {
        let text = text.replace('\r', "");
        let saved = Investigation { title, parameters: vec![], cells: vec![sql(&text), sql("SELECT 2")] };
        prop_assert_eq!(Investigation::parse(&saved.to_text(&previous)), saved);
    }
}
