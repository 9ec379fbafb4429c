//! The value of an expression that needs no row.

use std::ops::ControlFlow;

use driftbook_model::{Bindings, Time, ValueType};
use sqlparser::ast::{
    BinaryOperator, DataType, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments,
    InTarget, UnaryOperator, Value, visit_expressions,
};

const DAY: i64 = Time::MICROS_A_DAY;

pub struct Constants<'a> {
    pub bindings: &'a Bindings,
    pub now: Time,
}

/// The function's name in lower case, and those of its arguments that are plain expressions.
pub fn call(function: &Function) -> (String, Vec<&Expr>) {
    let FunctionArguments::List(list) = &function.args else {
        return (function.name.to_string().to_lowercase(), Vec::new());
    };
    let arguments = list.args.iter().filter_map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    });
    (function.name.to_string().to_lowercase(), arguments.collect())
}

pub fn string(value: &Value) -> Option<&String> {
    match value {
        Value::SingleQuotedString(text)
        | Value::DoubleQuotedString(text)
        | Value::TripleSingleQuotedString(text)
        | Value::TripleDoubleQuotedString(text)
        | Value::SingleQuotedRawStringLiteral(text)
        | Value::DoubleQuotedRawStringLiteral(text)
        | Value::TripleSingleQuotedRawStringLiteral(text)
        | Value::TripleDoubleQuotedRawStringLiteral(text) => Some(text),
        _ => None,
    }
}

pub fn unwrapped(expr: &Expr) -> &Expr {
    if let Expr::Nested(inner) = expr { unwrapped(inner) } else { expr }
}

/// Whether BigQuery knows its value before it reads a row, as it must to skip partitions.
pub fn is_constant(expr: &Expr) -> bool {
    const WORDS: &str = "current_date current_datetime current_timestamp \
                         second minute hour day week isoweek month quarter year monday sunday";
    let needs_rows = |expr: &Expr| match expr {
        Expr::Identifier(name) => {
            !name.value.starts_with('@')
                && !WORDS.split_whitespace().any(|word| word.eq_ignore_ascii_case(&name.value))
        }
        Expr::CompoundIdentifier(_)
        | Expr::Subquery(_)
        | Expr::Exists { .. }
        | Expr::In { target: InTarget::Subquery(_), .. } => true,
        Expr::Function(function) => matches!(function.args, FunctionArguments::Subquery(_)),
        _ => false,
    };
    // Standing alone, a word such as `day` is a column and not a part of a date.
    let is_day_column = matches!(expr, Expr::Identifier(name)
        if !name.value.starts_with('@') && !name.value.to_lowercase().starts_with("current_"));
    !is_day_column
        && visit_expressions(expr, |expr| {
            if needs_rows(expr) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
        .is_continue()
}

impl Constants<'_> {
    /// A scalar, as text.
    pub fn text(&self, expr: &Expr) -> Option<String> {
        match unwrapped(expr) {
            Expr::Value(value) => match &value.value {
                Value::Number(digits, _) => Some(digits.clone()),
                Value::Boolean(truth) => Some(truth.to_string()),
                other => string(other).cloned(),
            },
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
                Some(format!("-{}", self.text(expr)?))
            }
            Expr::Identifier(name) => {
                let binding = self.bindings.get(name.value.strip_prefix('@')?)?;
                (!binding.is_list).then(|| binding.value().into())
            }
            _ => None,
        }
    }

    pub fn list(&self, expr: &Expr) -> Option<Vec<String>> {
        match unwrapped(expr) {
            Expr::Array(array) => array.elem.iter().map(|item| self.text(item)).collect(),
            Expr::Identifier(name) => {
                Some(self.bindings.get(name.value.strip_prefix('@')?)?.values.clone())
            }
            _ => None,
        }
    }

    /// Whether it is sure to be false, as `@job = ''` is once a job is given.
    pub fn is_false(&self, expr: &Expr) -> bool {
        let is_text = |name: &str| {
            self.bindings
                .get(name.trim_start_matches('@'))
                .is_some_and(|binding| binding.kind == ValueType::String)
        };
        match unwrapped(expr) {
            Expr::BinaryOp { left, op: BinaryOperator::Eq, right }
                if is_text(&left.to_string()) =>
            {
                self.text(left).zip(self.text(right)).is_some_and(|(left, right)| left != right)
            }
            _ => false,
        }
    }

    /// Microseconds since 1970.
    pub fn time(&self, expr: &Expr) -> Option<i64> {
        let whole_day = |micros: i64| micros.div_euclid(DAY) * DAY;
        let parsed =
            |text: &str| Some(text.parse::<Time>().ok().filter(|_| text.contains('-'))?.micros());
        match unwrapped(expr) {
            Expr::TypedString(typed) => parsed(string(&typed.value.value)?),
            Expr::Cast { expr, data_type: DataType::Date, format: None, .. } => {
                self.time(expr).map(whole_day)
            }
            Expr::Cast { expr, format: None, .. } => self.time(expr),
            Expr::BinaryOp { left, op: BinaryOperator::Plus, right } => {
                self.time(left)?.checked_add(self.length(right)?)
            }
            Expr::BinaryOp { left, op: BinaryOperator::Minus, right } => {
                self.time(left)?.checked_sub(self.length(right)?)
            }
            Expr::Function(function) => {
                let (name, arguments) = call(function);
                let (kind, action) = name.split_once('_').unwrap_or((&name, ""));
                match (kind, action, arguments.as_slice()) {
                    ("current", "date", []) => Some(whole_day(self.now.micros())),
                    ("current", "datetime" | "timestamp", []) => Some(self.now.micros()),
                    ("date", "", [time]) => self.time(time).map(whole_day),
                    ("date" | "datetime", "", [year, month, day]) => parsed(&format!(
                        "{}-{:0>2}-{:0>2}",
                        self.text(year)?,
                        self.text(month)?,
                        self.text(day)?
                    )),
                    ("datetime" | "timestamp", "", [time]) => self.time(time),
                    (_, "add", [time, length]) => {
                        self.time(time)?.checked_add(self.length(length)?)
                    }
                    (_, "sub", [time, length]) => {
                        self.time(time)?.checked_sub(self.length(length)?)
                    }
                    (_, "trunc", [time, part]) if part.to_string().eq_ignore_ascii_case("day") => {
                        self.time(time).map(whole_day)
                    }
                    _ => None,
                }
            }
            other => parsed(&self.text(other)?),
        }
    }

    /// In microseconds. A bare number is days.
    fn length(&self, expr: &Expr) -> Option<i64> {
        let (count, unit) = match unwrapped(expr) {
            Expr::Interval(interval) => {
                (&*interval.value, interval.leading_field.as_ref()?.to_string())
            }
            days => (days, "DAY".into()),
        };
        let units = [
            ("WEEK", 7 * DAY),
            ("DAY", DAY),
            ("HOUR", DAY / 24),
            ("MINUTE", 60_000_000),
            ("SECOND", 1_000_000),
        ];
        let (_, micros) = units.into_iter().find(|(name, _)| *name == unit)?;
        self.text(count)?.parse::<i64>().ok()?.checked_mul(micros)
    }
}
