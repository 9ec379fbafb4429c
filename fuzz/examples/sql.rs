#![no_main]

use std::collections::BTreeMap;

use driftbook_model::{Binding, Bindings, Engine, ValueType};
use driftbook_openshift::{OpenShift, portions};
use driftbook_sql::{GoogleSql, SqlText};

libfuzzer_sys::fuzz_target!(|sql: &str| {
    let letters: Vec<_> = sql.chars().collect();
    let bindings = Bindings::from([
        ("since".into(), Binding::one(ValueType::Date, "2026-05-10")),
        ("release".into(), Binding::one(ValueType::String, "4.22")),
        ("dataset".into(), Binding::one(ValueType::Choice, "ci_analysis_us")),
    ]);
    for engine in [Engine::Local, Engine::BigQuery, Engine::ClickHouse] {
        let text = SqlText::new(sql, engine);
        assert!(text.parameter_uses().iter().all(|(_, at)| letters[*at] == '@'));
        assert_eq!(text.with_placeholders(|name| format!("@{name}")).sql, sql);
        assert!(sql.starts_with(&text.statement()));
        let rewritten = text.for_duckdb();
        assert_eq!(rewritten.original_position(rewritten.sql.chars().count()), letters.len());
        let _ = (text.tables(), text.caseless_fingerprint(), text.after_tables(&[]));
    }

    let Ok(sql) = SqlText::new(sql, Engine::BigQuery).with_datasets(&bindings) else { return };
    let now = "2026-05-15T12:00:00Z".parse().unwrap();
    let Ok(Ok(query)) = GoogleSql::parse(&sql, &bindings, now, &OpenShift) else { return };
    for remark in query.check(&BTreeMap::new()) {
        assert!(remark.position <= Some(sql.chars().count()));
    }
    assert!(query.narrowed(0.5).is_none_or(|narrowed| narrowed.days > 0));
    let _ = (portions(&query), query.to_duckdb());
});
