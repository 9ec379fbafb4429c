use std::{collections::HashMap, sync::Arc};

use driftbook_model::{
    CaseExtras, Outcome, Result, Status, Tags, TestCase, TestName, TestReport, TestResult,
};
use duckdb::{Row, arrow::array::Int32Array, types::FromSqlError};

use crate::{
    columns::{codes, floats, integers, positions, repeated, texts},
    engine::{Engine, json},
    runs::unreadable,
};

/// The stored code of each is its position here, which the views rely on.
const STATUSES: [Status; 4] = [Status::Passed, Status::Skipped, Status::Failed, Status::Errored];
const OUTCOMES: [Outcome; 4] = [Outcome::Pass, Outcome::Fail, Outcome::Flake, Outcome::Skip];

fn encode<T: PartialEq>(all: [T; 4], value: T) -> u8 {
    all.iter().take_while(|known| **known != value).count() as u8
}

fn decode<T: Copy>(all: [T; 4], row: &Row, column: usize) -> duckdb::Result<T> {
    Ok(*all.get(row.get::<_, usize>(column)?).ok_or(FromSqlError::InvalidType)?)
}

pub fn properties(row: &Row, column: usize) -> duckdb::Result<Tags> {
    let text = row.get::<_, Option<String>>(column)?;
    Ok(text.map_or(Ok(Tags::new()), |text| serde_json::from_str(&text)).map_err(unreadable)?)
}

/// Each report comes with its run's key and its file's position in the run.
pub fn add(engine: &Engine, reports: &[(i32, i32, &TestReport)]) -> Result<()> {
    if reports.is_empty() {
        return Ok(());
    }
    let names = reports.iter().flat_map(|(.., report)| &report.results);
    let names = names
        .map(|TestResult { test, .. }| [&test.suite, &test.class, &test.name].map(String::as_str));
    let mut keys = engine.keys("tests", ["suite", "class", "name"], names)?.into_iter();
    let keyed: Vec<(_, _, _, Vec<_>)> = (reports.iter())
        .map(|&(run, file, report)| {
            (run, file, report, keys.by_ref().take(report.results.len()).collect())
        })
        .collect();

    let results = keyed.iter().map(|(run, file, TestReport { results, .. }, keys)| {
        let outcomes = results.iter().map(|result| encode(OUTCOMES, result.outcome));
        let mut sorted: Vec<_> = keys.iter().copied().zip(outcomes).collect();
        sorted.sort_unstable();
        let spans: Vec<_> = sorted.chunk_by(|one, next| (one.0 + 1, one.1) == *next).collect();
        vec![
            repeated(*run, spans.len()),
            repeated(*file, spans.len()),
            integers(spans.iter().map(|span| span[0].0)),
            integers(spans.iter().map(|span| span[span.len() - 1].0)),
            codes(spans.iter().map(|span| span[0].1)),
        ]
    });
    engine.append("results", results)?;
    let cases = keyed.iter().map(|(run, file, TestReport { cases, .. }, keys)| {
        let extras = || cases.iter().map(|case| case.extras.as_deref());
        let properties = extras()
            .map(|own| json(&own.filter(|own| !own.properties.is_empty())?.properties).ok());
        let properties: Vec<_> = properties.collect();
        vec![
            repeated(*run, cases.len()),
            repeated(*file, cases.len()),
            positions(cases.len()),
            integers(cases.iter().map(|case| keys[case.test as usize])),
            codes(cases.iter().map(|case| encode(STATUSES, case.status))),
            floats(cases.iter().map(|case| case.duration_s)),
            texts(cases.iter().map(|case| case.message.as_deref())),
            texts(extras().map(|own| own?.details.as_deref())),
            texts(extras().map(|own| own?.file.as_deref())),
            Arc::new(extras().map(|own| own?.line?.try_into().ok()).collect::<Int32Array>()),
            texts(properties.iter().map(Option::as_deref)),
        ]
    });
    engine.append("cases", cases)
}

pub fn load(engine: &Engine, run_key: i32, files: usize) -> Result<Vec<TestReport>> {
    let mut reports = vec![TestReport::default(); files];
    let mut positions = HashMap::new();
    let sql = "SELECT file_index, key, suite, class, name, outcome
               FROM (SELECT *, unnest(generate_series(first_key, last_key)) AS key FROM internal.results WHERE run_key = $1)
               JOIN (SELECT file_index, test_key AS key, min(case_index) AS place FROM internal.cases WHERE run_key = $1 GROUP BY ALL)
               USING (file_index, key) JOIN internal.tests USING (key) ORDER BY file_index, place";
    engine.all(sql, [run_key], |row| {
        let (file, key): (usize, i32) = (row.get(0)?, row.get(1)?);
        let results = &mut reports.get_mut(file).ok_or(FromSqlError::InvalidType)?.results;
        positions.insert((file, key), results.len() as u32);
        let test = TestName { suite: row.get(2)?, class: row.get(3)?, name: row.get(4)? };
        results.push(TestResult { test, outcome: decode(OUTCOMES, row, 5)? });
        Ok(())
    })?;

    let sql = "SELECT file_index, test_key, status, duration_s, message, details, source_file, line, properties
               FROM internal.cases WHERE run_key = ? ORDER BY file_index, case_index";
    engine.all(sql, [run_key], |row| {
        let (file, key) = (row.get(0)?, row.get(1)?);
        let test = *positions.get(&(file, key)).ok_or(FromSqlError::InvalidType)?;
        let status = decode(STATUSES, row, 2)?;
        let extras = CaseExtras {
            details: row.get(5)?,
            file: row.get::<_, Option<String>>(6)?.map(Arc::from),
            line: row.get(7)?,
            properties: properties(row, 8)?,
        };
        reports[file].cases.push(TestCase {
            test,
            status,
            duration_s: row.get(3)?,
            message: row.get(4)?,
            extras: extras.boxed(),
        });
        Ok(())
    })?;
    Ok(reports)
}
