//! What a `WHERE` or an `ON` is sure to demand of one column.

use driftbook_model::{Day, Time};
use sqlparser::ast::{BinaryOperator as Op, DataType, Expr, InTarget};

use super::constant::{Constants, call, is_constant, unwrapped};

#[derive(Clone, Default)]
pub struct Condition {
    /// In lower case, as is `column`.
    pub qualifier: Option<String>,
    pub column: String,
    /// It compares the column with constants, so BigQuery can skip partitions by it.
    pub prunes: bool,
    /// It is one side of an `OR` whose other side is false with these parameters.
    pub is_optional: bool,
    pub has_start: bool,
    pub first: Option<Day>,
    pub last: Option<Day>,
    /// The expression that gives `first`, in a range.
    pub start: Option<Expr>,
    pub values: Option<Vec<String>>,
}

/// How a column stands in a comparison.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Bare,
    /// As a time of another type.
    Converted,
    AsDay,
    /// Within some other function of time, whose range is not worked out.
    Blurred,
}

fn column(expr: &Expr) -> Option<(Condition, Form)> {
    let named = |qualifier: Option<&str>, name: &str| {
        let condition = Condition {
            qualifier: qualifier.map(str::to_lowercase),
            column: name.to_lowercase(),
            ..Condition::default()
        };
        Some((condition, Form::Bare))
    };
    let within = |inner, form| {
        column(inner).map(|(found, own)| {
            (found, if matches!(own, Form::Bare | Form::Converted) { form } else { Form::Blurred })
        })
    };
    match unwrapped(expr) {
        Expr::Identifier(name) if !name.value.starts_with('@') => named(None, &name.value),
        Expr::CompoundIdentifier(parts) => match parts.as_slice() {
            [qualifier, name] => named(Some(&qualifier.value), &name.value),
            _ => None,
        },
        Expr::Cast { expr, data_type: DataType::Date, .. } => within(expr, Form::AsDay),
        Expr::Cast { expr, data_type: DataType::Datetime(_) | DataType::Timestamp(..), .. } => {
            within(expr, Form::Converted)
        }
        Expr::Extract { field, expr, .. } if field.to_string() == "DATE" => {
            within(expr, Form::AsDay)
        }
        Expr::Function(function) => {
            let (name, arguments) = call(function);
            match (name.as_str(), arguments.as_slice()) {
                ("date", [inner]) => within(inner, Form::AsDay),
                ("datetime" | "timestamp", [inner]) => within(inner, Form::Converted),
                (name, [inner, part])
                    if name.ends_with("_trunc") && part.to_string().eq_ignore_ascii_case("day") =>
                {
                    within(inner, Form::AsDay)
                }
                (name, [inner, _]) if name.ends_with("_trunc") || name == "date" => {
                    within(inner, Form::Blurred)
                }
                _ => None,
            }
        }
        _ => None,
    }
}

impl Constants<'_> {
    /// The conditions that every row which passes `filter` meets.
    pub fn conditions(&self, filter: &Expr) -> Vec<Condition> {
        match unwrapped(filter) {
            Expr::BinaryOp { left, op: Op::And, right } => {
                [self.conditions(left), self.conditions(right)].concat()
            }
            Expr::BinaryOp { left, op: Op::Or, right } => {
                let live = [(left, right), (right, left)]
                    .into_iter()
                    .find(|(dead, _)| self.is_false(dead));
                let conditions = live.map(|(_, live)| self.conditions(live)).unwrap_or_default();
                conditions
                    .into_iter()
                    .map(|condition| Condition { is_optional: true, ..condition })
                    .collect()
            }
            Expr::BinaryOp { left, op, right } => {
                let mirrored = match op {
                    Op::Lt => Op::Gt,
                    Op::LtEq => Op::GtEq,
                    Op::Gt => Op::Lt,
                    Op::GtEq => Op::LtEq,
                    other => other.clone(),
                };
                self.comparison(left, op, right)
                    .or_else(|| self.comparison(right, &mirrored, left))
                    .into_iter()
                    .collect()
            }
            Expr::Between { expr, negated: false, low, high } => self
                .comparison(expr, &Op::GtEq, low)
                .into_iter()
                .chain(self.comparison(expr, &Op::LtEq, high))
                .collect(),
            Expr::In { expr, target, negated: false, .. } => {
                self.membership(expr, target).into_iter().collect()
            }
            Expr::Like { expr, negated: false, pattern, .. } if is_constant(pattern) => {
                column(expr).map(|(condition, _)| condition).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    fn comparison(&self, subject: &Expr, op: &Op, bound: &Expr) -> Option<Condition> {
        let (condition, form) = column(subject).filter(|_| is_constant(unwrapped(bound)))?;
        let time = self.time(bound).filter(|_| form != Form::Blurred);
        let day = |shift: i64| Some(Time::from_micros(time?.checked_add(shift)?)?.day());
        let (first, last) = match op {
            Op::Eq => (day(0), day(0)),
            Op::Gt if form == Form::AsDay => (day(0).map(|day| day.plus(1)), None),
            Op::Gt | Op::GtEq => (day(0), None),
            Op::Lt => (None, day(-1)),
            Op::LtEq => (None, day(0)),
            _ => return None,
        };
        Some(Condition {
            prunes: true,
            has_start: !matches!(op, Op::Lt | Op::LtEq),
            first,
            last,
            start: first.filter(|_| *op != Op::Eq).map(|_| bound.clone()),
            values: self
                .text(bound)
                .filter(|_| *op == Op::Eq && form == Form::Bare)
                .map(|value| vec![value]),
            ..condition
        })
    }

    fn membership(&self, subject: &Expr, target: &InTarget) -> Option<Condition> {
        let (condition, form) = column(subject)?;
        let (values, times): (_, Option<Vec<_>>) = match target {
            InTarget::List(items) if items.iter().all(is_constant) => (
                items.iter().map(|item| self.text(item)).collect(),
                items.iter().map(|item| self.time(item)).collect(),
            ),
            InTarget::Unnest(array) if is_constant(array) => {
                let values = self.list(array);
                let times = values
                    .iter()
                    .flatten()
                    .map(|value| Some(value.parse::<Time>().ok()?.micros()))
                    .collect();
                (values, times)
            }
            _ => return None,
        };
        let days = || {
            times
                .iter()
                .flatten()
                .filter(|_| form != Form::Blurred)
                .filter_map(|time| Some(Time::from_micros(*time)?.day()))
        };
        let values = values.filter(|_| form == Form::Bare);
        Some(Condition {
            prunes: true,
            has_start: true,
            first: days().min(),
            last: days().max(),
            values,
            ..condition
        })
    }
}
