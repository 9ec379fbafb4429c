//! Parameters come back from the header of a saved query, and from an investigation's front matter.
#![allow(clippy::unwrap_used)]

use driftbook_model::{Engine, Parameter, ValueType};
use driftbook_notebook::{Investigation, SavedQuery};
use proptest::{
    collection::{btree_map, vec},
    option,
    prelude::*,
    sample::select,
};

/// Text of one line, with no space at its ends.
const WORDS: &str = "([!-~é]([ -~é]{0,8}[!-~é])?)?";

fn parameters() -> impl Strategy<Value = Vec<Parameter>> {
    let typed = prop_oneof![
        (Just(ValueType::String), "[ -~é\n]{0,8}"),
        (Just(ValueType::Int), "-?[0-9]{1,9}"),
        (Just(ValueType::Date), "-[0-9]{1,2}d|2026-05-1[0-9]"),
        (Just(ValueType::Choice), "one|4\\.22"),
    ];
    let all = btree_map("[a-z_][a-z0-9_]{0,5}", (typed, any::<[bool; 2]>(), WORDS), 0..4);
    all.prop_map(|all| {
        let parameter = |(name, ((kind, default), [is_list, has_default], label)): (
            String,
            ((_, String), [bool; 2], String),
        )| {
            let choices = if kind == ValueType::Choice {
                vec!["one".into(), "4.22".into()]
            } else {
                Vec::new()
            };
            Parameter {
                name,
                kind,
                is_list,
                choices,
                default: has_default.then_some(default),
                label,
            }
        };
        all.into_iter().map(parameter).collect()
    })
}

proptest! {
    #[test]
    fn a_saved_query_comes_back_whatever_its_line_ends(
        title in WORDS, description in "([a-z][a-z ]{0,8}\\.)?", parameters in parameters(),
        engine in select(vec![Engine::Local, Engine::BigQuery, Engine::ClickHouse]),
        with in option::of(("[a-z]{1,4}", "[a-z/-]{1,9}")), next in vec("[a-z/-]{1,9}", 0..3),
        sql in "SELECT[ -~\n]{0,20}1", ending in "\n|\r\n|\r",
    ) {
        let query = SavedQuery { title, description, engine: Some(engine), parameters, with: Vec::from_iter(with), next, sql };
        prop_assert_eq!(SavedQuery::parse(&query.to_text().replace('\n', &ending)), Ok(query));
    }

    #[test]
    fn an_investigations_parameters_come_back_whichever_it_had_before(before in parameters(), parameters in parameters()) {
        let with = |parameters| Investigation { title: "A".into(), parameters, cells: Vec::new() };
        let saved = with(parameters);
        let mut read = Investigation::parse(&saved.to_text(&with(before).to_text("")));
        // Those that the file had keep their places in it.
        read.parameters.sort_by_key(|parameter| parameter.name.clone());
        prop_assert_eq!(read, saved);
    }
}

#[test]
fn yaml_that_would_grow_or_recurse_stays_as_written() {
    let doubling = (0..60).map(|at| format!(",&a{} [*a{at},*a{at}]", at + 1)).collect::<String>();
    for value in [format!("!!seq [x,&a0 [x]{doubling}]"), format!("{}x", "? ".repeat(100_000))] {
        let read = Investigation::parse(&format!(
            "---\ntitle:\n  {value}\nparameters:\n  p:\n    {value}\n---\n"
        ));
        assert!(read.title == value && read.parameters[0].default == Some(value));
    }
}

#[test]
fn a_label_may_start_with_a_bar() {
    let query = SavedQuery::parse("-- param: gap int = 0 | |a - b|\nSELECT 1").unwrap();
    assert_eq!(query.parameters[0].label, "|a - b|");
}

fn values(investigation: &Investigation) -> Vec<(&str, &str)> {
    let parameters = investigation.parameters.iter();
    parameters.map(|own| (own.name.as_str(), own.default.as_deref().unwrap_or_default())).collect()
}

#[test]
fn parameters_on_one_line_read_as_they_would_on_several() {
    let entries = ["a: 1", "who: 'é, }'", "commit: 0123", "os: [x, y]", "n: {type: int, value: 2}"];
    let file = format!("---\nparameters: {{ {} }}  # kept\n---\n", entries.join(", "));
    let several = format!("---\nparameters:  # kept\n  {}\n---\n", entries.join("\n  "));
    let mut read = Investigation::parse(&file);
    assert_eq!(
        values(&read),
        [("a", "1"), ("who", "é, }"), ("commit", "0123"), ("os", "x,y"), ("n", "2")]
    );
    assert_eq!(read, Investigation::parse(&several));
    assert_eq!(read.to_text(&file), file);

    read.set_parameter("a", "2").unwrap();
    assert_eq!(read.to_text(&file), several.replace("a: 1", "a: 2"));
}

#[test]
fn parameters_in_braces_may_take_several_lines() {
    let mappings = [
        " {a: 1,\n  who: 'é, }', os: [x,\n y]}",
        " {\n  a: 1,  # the first, of three\n  who: 'é, }',\n  os: [x, y],\n}",
        "\n  {\"a\": 1, who: 'é, }', os: [x, y]  # the last\n  }",
    ];
    for (mapping, newline) in mappings.into_iter().zip(["\n", "\r\n", "\n"]) {
        let file = format!("---\nparameters:{mapping}\ntitle: T\n---\n").replace('\n', newline);
        let mut read = Investigation::parse(&file);
        assert_eq!(values(&read), [("a", "1"), ("who", "é, }"), ("os", "x,y")], "{file}");
        assert_eq!(read.to_text(&file), file);

        read.set_parameter("a", "2").unwrap();
        assert_eq!(Investigation::parse(&read.to_text(&file)), read, "{file}");
    }
}

#[test]
fn a_dash_in_a_parameters_name_stands_for_an_underscore() {
    let file = "---\nparameters:\n  max-rows: 5\n---\n";
    let mut read = Investigation::parse(file);
    assert_eq!(values(&read), [("max_rows", "5")]);
    assert_eq!(read.to_text(file), file);

    read.set_parameter("max-rows", "6").unwrap();
    assert_eq!(read.to_text(file), "---\nparameters:\n  max_rows: 6\n---\n");
    let error = read.set_parameter("max rows", "6").unwrap_err();
    assert_eq!(error.message, "\"max rows\" cannot name a parameter");
}

#[test]
fn blank_lines_may_come_before_the_front_matter() {
    let file = "\n \n---\nparameters:\n  a: 1\n---\n";
    let mut read = Investigation::parse(file);
    assert_eq!((values(&read), read.cells.len()), (vec![("a", "1")], 0));

    read.title = "New".into();
    assert_eq!(read.to_text(file), file.replace("parameters:", "title: New\nparameters:"));
}
