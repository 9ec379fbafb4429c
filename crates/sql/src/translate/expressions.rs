//! One expression, whose parts are translated already. An error names what cannot be.

use driftbook_model::Time;
use sqlparser::ast::{
    BinaryOperator as Op, CastKind, CeilFloorKind, DataType, DateTimeField, Expr, InTarget,
    UnaryOperator, Value,
};

use super::{functions, quote};
use crate::{reading::constant::string, text::variable};

pub fn translate(expr: &mut Expr, now: Time) -> Result<String, String> {
    let is_whole =
        |field: &CeilFloorKind| *field == CeilFloorKind::DateTimeField(DateTimeField::NoDateTime);
    Ok(match expr {
        Expr::Identifier(name) => match name.value.strip_prefix('@') {
            Some(parameter) if parameter.starts_with('@') => return Err(name.to_string()),
            Some(parameter) => variable(parameter),
            None => {
                quote(name);
                name.to_string()
            }
        },
        Expr::CompoundIdentifier(parts) => {
            parts.iter_mut().for_each(quote);
            expr.to_string()
        }
        Expr::Value(value) => literal(&value.value)?,
        Expr::TypedString(typed) => cast(&literal(&typed.value.value)?, &typed.data_type, false)?,
        Expr::Cast { kind, expr, data_type, format: None } => {
            cast(&expr.to_string(), data_type, *kind == CastKind::SafeCast)?
        }
        Expr::Function(function) => functions::translate(function, now)?,
        Expr::BinaryOp { left, op: Op::StringConcat, right } => {
            functions::concatenated(&[&left.to_string(), &right.to_string()])
        }
        // DuckDB would work in 32 bits.
        Expr::BinaryOp { left, op: Op::Multiply, right }
            if left.to_string().parse::<i32>().is_ok() =>
        {
            format!("(CAST({left} AS BIGINT) * {right})")
        }
        Expr::BinaryOp { left, op: Op::Divide, right } => {
            format!(
                "CASE WHEN {right} = 0 AND {left} IS NOT NULL THEN error('division by zero') ELSE {left} / {right} END"
            )
        }
        Expr::BinaryOp { op: Op::Plus | Op::Minus | Op::Multiply | Op::And | Op::Or, .. }
        | Expr::BinaryOp {
            op: Op::Eq | Op::NotEq | Op::Lt | Op::LtEq | Op::Gt | Op::GtEq, ..
        }
        | Expr::UnaryOp {
            op: UnaryOperator::Not | UnaryOperator::Minus | UnaryOperator::Plus,
            ..
        }
        | Expr::IsNull(_)
        | Expr::IsNotNull(_)
        | Expr::IsTrue(_)
        | Expr::IsNotTrue(_)
        | Expr::IsFalse(_)
        | Expr::IsNotFalse(_)
        | Expr::Between { .. }
        | Expr::In { target: InTarget::List(_) | InTarget::Subquery(_), .. }
        | Expr::Exists { .. } => format!("({expr})"),
        Expr::Nested(inner) => inner.to_string(),
        Expr::Case { .. } | Expr::Subquery(_) => expr.to_string(),
        Expr::Array(array) => {
            format!("[{}]", array.elem.iter().map(Expr::to_string).collect::<Vec<_>>().join(", "))
        }
        Expr::In { expr, target: InTarget::Unnest(array), negated, .. } => {
            format!("({expr} {}IN (SELECT unnest({array})))", if *negated { "NOT " } else { "" })
        }
        Expr::Like { any: false, escape_char: None, .. } => format!("({expr} ESCAPE '\\')"),
        Expr::Interval(interval) if interval.last_field.is_none() => {
            let unit = interval.leading_field.as_ref().ok_or("an INTERVAL without a unit")?;
            format!("(INTERVAL ({}) {unit})", interval.value)
        }
        Expr::Extract { field, expr, .. } => match field.to_string().as_str() {
            "DATE" => format!("CAST({expr} AS DATE)"),
            "DAYOFWEEK" => format!("(dayofweek({expr}) + 1)"),
            part @ ("YEAR" | "QUARTER" | "MONTH" | "DAY" | "DAYOFYEAR" | "HOUR" | "MINUTE"
            | "SECOND") => format!("date_part('{part}', {expr})"),
            part => return Err(format!("EXTRACT({part})")),
        },
        Expr::Ceil { expr, field } if is_whole(field) => format!("ceil({expr})"),
        Expr::Floor { expr, field } if is_whole(field) => format!("floor({expr})"),
        // The two count from 0 and from the end in different ways.
        Expr::Substring { expr, substring_from: Some(from), substring_for, .. }
            if from.to_string().parse::<u32>().is_ok_and(|from| from > 0) =>
        {
            format!(
                "substr({expr}, {from}{})",
                substring_for.iter().map(|length| format!(", {length}")).collect::<String>()
            )
        }
        Expr::Trim { expr, trim_where: None, trim_what: None, trim_characters: None } => {
            format!(r"regexp_replace({expr}, '^[\s\v\x85\p{{Z}}]+|[\s\v\x85\p{{Z}}]+$', '', 'g')")
        }
        other => return Err(other.to_string().replace('"', "")),
    })
}

fn literal(value: &Value) -> Result<String, String> {
    match (value, string(value)) {
        (_, Some(text)) => Ok(format!("'{}'", text.replace('\'', "''"))),
        (Value::Number(digits, _), _) if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            Ok(digits.clone())
        }
        // DuckDB would take it for a decimal.
        (Value::Number(digits, _), _) => Ok(format!("CAST('{digits}' AS DOUBLE)")),
        (Value::Boolean(_) | Value::Null, _) => Ok(value.to_string()),
        _ => Err(value.to_string()),
    }
}

fn cast(value: &str, to: &DataType, is_safe: bool) -> Result<String, String> {
    let cast = if is_safe { "TRY_CAST" } else { "CAST" };
    Ok(match to.to_string().as_str() {
        "DATE" => format!("{cast}({value} AS DATE)"),
        "FLOAT64" => format!("{cast}({value} AS DOUBLE)"),
        "DATETIME" => format!("{cast}({value} AS TIMESTAMP)"),
        "TIMESTAMP" => format!("{cast}({cast}({value} AS TIMESTAMPTZ) AS TIMESTAMP)"),
        // BigQuery rounds halves away from zero, and reads no fraction from text.
        "INT64" | "INT" | "INTEGER" | "BIGINT" => format!(
            "CASE WHEN typeof({value}) = 'DOUBLE' THEN {cast}(round(CAST({value} AS DOUBLE)) AS BIGINT) \
             WHEN typeof({value}) = 'VARCHAR' AND regexp_matches(CAST({value} AS VARCHAR), '[._]|^[^xX]*[eE]') THEN {} \
             ELSE {cast}({value} AS BIGINT) END",
            if is_safe { "NULL" } else { "error('bad INT64 value')" },
        ),
        "STRING" => format!(
            "CASE WHEN typeof({value}) IN ('DOUBLE', 'TIMESTAMP') \
             THEN error('a cast of a float or a time to STRING cannot be translated faithfully') ELSE CAST({value} AS VARCHAR) END"
        ),
        other => return Err(format!("a cast to {other}")),
    })
}
