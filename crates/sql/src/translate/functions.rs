//! The functions that mean the same in DuckDB, or can be made to.

use driftbook_model::Time;
use sqlparser::ast::{
    DuplicateTreatment, Function, FunctionArg, FunctionArgumentClause, FunctionArguments,
    NullTreatment, WindowType,
};

use super::place_nulls;
use crate::reading::constant::call;

/// These take the same arguments to the same result.
const SAME: &str = "abs coalesce ends_with if ifnull left length lower nullif replace right sign starts_with strpos upper";
const SAME_AGGREGATES: &str = "any_value avg count dense_rank lag lead max min ntile rank row_number stddev stddev_pop stddev_samp sum";

pub fn translate(function: &mut Function, now: Time) -> Result<String, String> {
    if let Some(WindowType::WindowSpec(window)) = &mut function.over {
        place_nulls(&mut window.order_by);
    }
    let (name, _) = call(function);
    let refused = || format!("this use of {}", name.to_uppercase());
    let (mut arguments, mut extras) = (Vec::new(), Extras::default());
    match &mut function.args {
        FunctionArguments::None => (),
        FunctionArguments::Subquery(_) => return Err(refused()),
        FunctionArguments::List(list) => {
            extras.is_distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
            for argument in &list.args {
                let FunctionArg::Unnamed(argument) = argument else { return Err(refused()) };
                arguments.push(argument.to_string());
            }
            for clause in &mut list.clauses {
                match clause {
                    FunctionArgumentClause::OrderBy(keys) => {
                        place_nulls(keys);
                        extras.order = format!(" {clause}");
                    }
                    FunctionArgumentClause::IgnoreOrRespectNulls(nulls) if name == "array_agg" => {
                        extras.skips_nulls = *nulls == NullTreatment::IgnoreNulls;
                    }
                    FunctionArgumentClause::Limit(limit) if name == "array_agg" => {
                        extras.limit = Some(limit.to_string())
                    }
                    _ => return Err(refused()),
                }
            }
        }
    }
    extras.over = function.over.iter().map(|window| format!(" OVER {window}")).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let scalar = || scalar(&name, &arguments, now).filter(|_| extras == Extras::default());
    let translated = aggregate(&name, &arguments, &extras).or_else(scalar);
    translated
        .filter(|_| function.null_treatment.is_none() && function.filter.is_none())
        .ok_or_else(refused)
}

/// What an aggregate may have besides its arguments.
#[derive(Default, PartialEq)]
struct Extras {
    is_distinct: bool,
    order: String,
    skips_nulls: bool,
    limit: Option<String>,
    over: String,
}

fn aggregate(name: &str, arguments: &[&str], extras: &Extras) -> Option<String> {
    let (name, list) = match (name, arguments) {
        // DuckDB's own count_if gives NULL, not 0, for no rows.
        ("countif", [condition]) => ("count", format!("CASE WHEN {condition} THEN 1 END")),
        ("logical_or", _) => ("bool_or", arguments.join(", ")),
        ("logical_and", _) => ("bool_and", arguments.join(", ")),
        ("array_agg" | "string_agg", _) => (name, arguments.join(", ")),
        _ => (SAME_AGGREGATES.split(' ').find(|same| *same == name)?, arguments.join(", ")),
    };
    let distinct = if extras.is_distinct { "DISTINCT " } else { "" };
    let filter = if extras.skips_nulls {
        format!(" FILTER (WHERE {list} IS NOT NULL)")
    } else {
        String::new()
    };
    let sql = format!("{name}({distinct}{list}{}){filter}{}", extras.order, extras.over);
    Some(
        extras.limit.as_ref().map_or(sql.clone(), |limit| format!("list_slice({sql}, 1, {limit})")),
    )
}

fn scalar(name: &str, arguments: &[&str], now: Time) -> Option<String> {
    let all = arguments.join(", ");
    // The weeks of the two start on different days.
    let part = |text: &str| {
        let part = text.trim_matches('"').to_lowercase();
        ["second", "minute", "hour", "day", "month", "quarter", "year"]
            .contains(&part.as_str())
            .then_some(part)
    };
    Some(match (name, arguments) {
        ("current_date", []) => format!("DATE '{}'", now.day()),
        ("current_datetime" | "current_timestamp", []) => format!("TIMESTAMP '{}'", now.to_sql()),
        ("date", [time]) => format!("CAST({time} AS DATE)"),
        ("date", [_, _, _]) => format!("make_date({all})"),
        ("datetime", [_, _, _]) => format!("CAST(make_date({all}) AS TIMESTAMP)"),
        ("datetime", [time]) => format!("CAST({time} AS TIMESTAMP)"),
        ("timestamp", [time]) => format!("CAST(CAST({time} AS TIMESTAMPTZ) AS TIMESTAMP)"),
        ("date_add", [day, length]) => on_day(day, &format!("CAST({day} AS DATE) + {length}")),
        ("date_sub", [day, length]) => on_day(day, &format!("CAST({day} AS DATE) - {length}")),
        ("date_trunc", [day, unit]) => {
            on_day(day, &format!("date_trunc('{}', CAST({day} AS DATE))", part(unit)?))
        }
        ("datetime_add" | "timestamp_add", [time, length]) => {
            format!("(CAST({time} AS TIMESTAMP) + {length})")
        }
        ("datetime_sub" | "timestamp_sub", [time, length]) => {
            format!("(CAST({time} AS TIMESTAMP) - {length})")
        }
        ("datetime_trunc" | "timestamp_trunc", [time, unit]) => {
            format!("CAST(date_trunc('{}', CAST({time} AS TIMESTAMP)) AS TIMESTAMP)", part(unit)?)
        }
        ("date_diff" | "datetime_diff", [later, earlier, unit]) => {
            format!(
                "date_diff('{}', CAST({earlier} AS TIMESTAMP), CAST({later} AS TIMESTAMP))",
                part(unit)?
            )
        }
        ("safe_divide", [left, right]) => format!("({left} / nullif({right}, 0))"),
        ("div" | "mod", [left, right]) => {
            let operator = if name == "div" { "//" } else { "%" };
            format!(
                "CASE WHEN {right} = 0 THEN error('division by zero') ELSE {left} {operator} {right} END"
            )
        }
        ("round", [_] | [_, _]) => format!("round({all})"),
        // DuckDB's own skip NULL.
        ("concat", [_, ..]) => concatenated(arguments),
        ("greatest" | "least", [_, ..]) => format!(
            "CASE WHEN {} IS NULL THEN NULL ELSE {name}({all}) END",
            arguments.join(" IS NULL OR ")
        ),
        ("array_length", [array]) => format!("len({array})"),
        ("regexp_contains", [_, _]) => format!("regexp_matches({all})"),
        ("regexp_replace", [_, _, _]) => format!("regexp_replace({all}, 'g')"),
        // BigQuery gives the one group if there is one, and NULL for no match. The group is told from the pattern's text.
        ("regexp_extract", [_, pattern])
            if pattern.starts_with('\'') && !pattern.contains("[(") =>
        {
            let plain = pattern
                .replace("\\\\", "")
                .replace("\\(", "")
                .replace("(?P<", "(")
                .replace("(?", "");
            format!(
                "CASE WHEN regexp_matches({all}) THEN regexp_extract({all}, {}) END",
                u8::from(plain.contains('('))
            )
        }
        _ => format!("{}({all})", SAME.split(' ').find(|same| *same == name)?),
    })
}

/// BigQuery's `DATE_` functions also take a time, and then give one.
fn on_day(argument: &str, sql: &str) -> String {
    format!(
        "CASE WHEN typeof({argument}) = 'TIMESTAMP' THEN error('a DATE_ function of a time cannot be translated faithfully; use the DATETIME_ one') \
         ELSE CAST({sql} AS DATE) END"
    )
}

/// The two write a float differently. The lambda names each part once, so a long chain stays short.
pub fn concatenated(parts: &[&str]) -> String {
    let guard = "CASE WHEN typeof(part) = 'DOUBLE' THEN error('a float as text cannot be translated faithfully') ELSE part END";
    let guarded = |part: &&str| {
        if part.starts_with('\'') {
            part.to_string()
        } else {
            format!("list_transform([{part}], lambda part: {guard})[1]")
        }
    };
    format!("({})", parts.iter().map(guarded).collect::<Vec<_>>().join(" || "))
}
