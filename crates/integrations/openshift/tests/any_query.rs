//! What holds of queries of any shape and size.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;

use driftbook_model::{Bindings, Day, Engine, Time};
use driftbook_openshift::{OpenShift, portions};
use driftbook_sql::{GoogleSql, SqlText};
use proptest::{collection::vec, prelude::*, sample::select};
use sqlparser::{
    ast::{BinaryOperator, Expr, UnaryOperator},
    dialect::DuckDbDialect,
    parser::Parser,
};

const JOBS: &str = "`openshift-gce-devel.ci_analysis_us.jobs`";

fn now() -> Time {
    "2026-05-31T12:00:00Z".parse().unwrap()
}

fn parse(sql: &str) -> Result<GoogleSql, String> {
    GoogleSql::parse(sql, &Bindings::new(), now(), &OpenShift).unwrap()
}

fn may(day: u32) -> Day {
    format!("2026-05-{day}").parse().unwrap()
}

fn engine() -> impl Strategy<Value = Engine> {
    select(vec![Engine::Local, Engine::BigQuery, Engine::ClickHouse])
}

/// A filter, and a bit for each day of May on which it can let a row pass.
fn filter() -> impl Strategy<Value = (String, u32)> {
    let days = |passes: &dyn Fn(u32) -> bool| {
        (1..=31).filter(|day| passes(*day)).map(|day| 1_u32 << day).sum::<u32>()
    };
    let comparison = (1..=31_u32, 0..7).prop_map(move |(bound, form)| {
        let (text, passing) = match form {
            0 => ("prowjob_start >= '$'", days(&|day| day >= bound)),
            1 => ("prowjob_start > DATETIME('$')", days(&|day| day >= bound)),
            2 => ("DATE(prowjob_start) > '$'", days(&|day| day > bound)),
            3 => ("'$' > prowjob_start", days(&|day| day < bound)),
            4 => (
                "DATE(prowjob_start) <= DATE_SUB('$', INTERVAL 2 DAY)",
                days(&|day| day + 2 <= bound),
            ),
            5 => ("DATE(prowjob_start) != '$'", days(&|day| day != bound)),
            _ => ("org = '$'", days(&|_| true)),
        };
        (text.replace('$', &may(bound).to_string()), passing)
    });
    comparison.prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), inner, 0..3).prop_map(|((left, own), (right, other), form)| match form {
            0 => (format!("({left} OR {right})"), own | other),
            _ => (format!("{left} AND {right}"), own & other),
        })
    })
}

/// Arithmetic with no more brackets than it needs, its value, and how tightly it binds.
fn arithmetic() -> impl Strategy<Value = (String, i128, u8)> {
    let number = (0..10_i128).prop_map(|value| (value.to_string(), value, 3_u8));
    number.prop_recursive(4, 12, 2, |inner| {
        (inner.clone(), inner, 0..4).prop_map(|(left, right, form)| {
            let operand = |(text, _, own): &(String, i128, u8), least| {
                if *own < least { format!("({text})") } else { text.clone() }
            };
            match form {
                0 => (format!("{} + {}", left.0, operand(&right, 1)), left.1 + right.1, 0),
                1 => (format!("{} - {}", left.0, operand(&right, 1)), left.1 - right.1, 0),
                2 => {
                    (format!("{} * {}", operand(&left, 1), operand(&right, 2)), left.1 * right.1, 1)
                }
                _ => (format!("- {}", operand(&left, 2)), -left.1, 2),
            }
        })
    })
}

fn value(expr: &Expr) -> i128 {
    match expr {
        Expr::Nested(expr) | Expr::Cast { expr, .. } => value(expr),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => -value(expr),
        Expr::BinaryOp { left, op: BinaryOperator::Plus, right } => value(left) + value(right),
        Expr::BinaryOp { left, op: BinaryOperator::Minus, right } => value(left) - value(right),
        Expr::BinaryOp { left, op: BinaryOperator::Multiply, right } => value(left) * value(right),
        number => number.to_string().parse().unwrap(),
    }
}

proptest! {
    #[test]
    fn parameters_are_found_outside_strings_and_comments_and_positions_survive_their_binding(
        parts in vec(("[a-z][a-z0-9_]{0,5}", select(vec!["@$", "'é @$'", "/* @$ é */", "-- @$\n", "\"@$\"", "$"])), 0..8),
        engine in engine(),
    ) {
        let (mut sql, mut expected) = (String::from("SELECT "), Vec::new());
        for (name, form) in parts {
            expected.extend((form == "@$").then(|| (name.clone(), sql.chars().count())));
            sql += &(form.replace('$', &name) + " ");
        }
        let text = SqlText::new(&sql, engine);
        prop_assert_eq!(&text.parameter_uses(), &expected);
        let bound = text.with_placeholders(|name| format!("§{name}{name}"));
        let places = bound.sql.chars().enumerate().filter(|(_, letter)| *letter == '§');
        let places: Vec<_> = places.map(|(at, _)| bound.original_position(at)).collect();
        prop_assert_eq!(places, expected.iter().map(|(_, at)| *at).collect::<Vec<_>>());
    }

    #[test]
    fn a_fingerprint_is_the_tokens_whatever_lies_between_them(
        parts in vec(("[a-z]{2,5}|[0-9]{1,3}|'[a-z; -]{0,5}'|[(),*]", "( |\n|\r\n|\t| /\\* é; \\*/ | -- x'\n){1,2}"), 1..12),
        engine in engine(),
    ) {
        let sql: String = parts.iter().flat_map(|(token, gap)| [token.as_str(), gap]).collect();
        let tokens: Vec<_> = parts.into_iter().map(|(token, _)| token).collect();
        prop_assert_eq!(SqlText::new(&(sql + ";"), engine).fingerprint(), tokens);
    }

    #[test]
    fn the_days_that_a_query_is_said_to_read_hold_every_row_that_can_pass((filter, passing) in filter()) {
        let query = parse(&format!("SELECT org FROM {JOBS} WHERE prowjob_start >= '2026-05-01' AND {filter}")).unwrap();
        let mut passing = (1..=31).filter(|day| passing >> day & 1 == 1).map(may);
        match portions(&query) {
            Ok(portions) => {
                let (first, last) = portions[0].days.unwrap();
                prop_assert!(passing.all(|day| (first..=last).contains(&day)), "{first} to {last}");
            }
            Err(error) => prop_assert_eq!(passing.next(), None, "{}", error),
        }
    }

    #[test]
    fn a_filter_that_another_column_can_get_round_is_checked_as_none((filter, _) in filter()) {
        let checks = |filter: &str| {
            let remarks = parse(&format!("SELECT org FROM {JOBS} WHERE {filter}")).unwrap().check(&BTreeMap::new());
            remarks.into_iter().map(|remark| (remark.level, remark.check)).collect::<Vec<_>>()
        };
        prop_assert!(!checks("org = 'a'").is_empty());
        prop_assert_eq!(checks(&format!("{filter} OR org = 'a'")), checks("org = 'a'"));
    }

    #[test]
    fn translated_arithmetic_has_the_same_value((sql, expected, _) in arithmetic()) {
        let translated = parse(&format!("SELECT {sql}")).unwrap().to_duckdb().unwrap();
        let mut parser = Parser::new(&DuckDbDialect {}).try_with_sql(&translated["SELECT".len()..]).unwrap();
        prop_assert_eq!(value(&parser.parse_expr().unwrap()), expected, "{}", translated);
    }
}

#[test]
fn a_chain_is_followed_up_to_the_limit_on_an_ordinary_stack_and_left_unread_past_it() {
    // Each link with how many operators and keywords it has.
    for (link, size) in [
        (" OR x", 1),
        (" + 1", 1),
        (" IS NULL", 2),
        (" UNION ALL SELECT 1, 2", 3),
        (" + STRUCT<x INT64, y INT64>(1, 2)", 7),
    ] {
        let chain = |links: usize| {
            format!(
                "SELECT org FROM {JOBS} WHERE prowjob_start >= '2026-05-01' AND x{}",
                link.repeat(links / size)
            )
        };
        let query = parse(&chain(4980)).unwrap();
        assert_eq!(query.tables().len(), 1);
        assert!(query.check(&BTreeMap::new()).len() <= 1, "{link}");
        assert_eq!(query.to_duckdb().is_ok(), !link.contains("STRUCT"), "{link}");
        assert_eq!(query.narrowed(0.5).is_some(), link != " OR x", "{link}");
        assert!(
            parse(&chain(50_000)).err().unwrap().contains("limit of 5,000 operators"),
            "{link}"
        );
    }
}

#[test]
fn a_list_may_be_longer_than_a_chain() {
    assert!(parse(&format!("SELECT x IN (0{})", ", -1".repeat(20_000))).is_ok());
}

#[test]
fn brackets_are_limited_in_depth() {
    let nested = |depth| parse(&format!("SELECT {}1{}", "(".repeat(depth), ")".repeat(depth)));
    assert!(nested(40).is_ok());
    assert!(nested(60).err().unwrap().contains("limit of 50 levels"));
    assert!(nested(100_000).err().unwrap().contains("limit of 5,000"));
}

#[test]
fn a_translation_that_doubles_at_each_step_is_refused() {
    let error = parse(&format!("SELECT x{}", " / x".repeat(60))).unwrap().to_duckdb().unwrap_err();
    assert!(error.message.contains("limit of 10 MB"), "{error}");
}
