//! A server's limits. Under an overflow mode other than `throw`, it gives a part of an answer and no error.

use std::collections::BTreeMap;

use serde_json::Value;

pub const SETTINGS: &str = "SELECT name, value, toString(readonly) FROM system.settings
    WHERE name = 'readonly' OR name LIKE '%overflow_mode%' OR name LIKE 'max%'";

/// What a limit is held against.
#[derive(Clone, Copy, PartialEq)]
enum Amount {
    ResultRows,
    ResultBytes,
    /// The server reports no size of a set, a join or a sort. What it read stands in for those.
    ReadRows,
    ReadBytes,
    Seconds,
}

/// Each limit, the mode that says what happens there, and what shows that it was not reached.
#[rustfmt::skip]
const LIMITS: [(&str, &str, Amount); 19] = [
    ("max_result_rows",         "result_overflow_mode",       Amount::ResultRows),
    ("max_result_bytes",        "result_overflow_mode",       Amount::ResultBytes),
    ("max_execution_time",      "timeout_overflow_mode",      Amount::Seconds),
    ("max_execution_time_leaf", "timeout_overflow_mode_leaf", Amount::Seconds),
    ("max_rows_to_read",        "read_overflow_mode",         Amount::ReadRows),
    ("max_bytes_to_read",       "read_overflow_mode",         Amount::ReadBytes),
    ("max_rows_to_read_leaf",   "read_overflow_mode_leaf",    Amount::ReadRows),
    ("max_bytes_to_read_leaf",  "read_overflow_mode_leaf",    Amount::ReadBytes),
    ("max_rows_to_group_by",    "group_by_overflow_mode",     Amount::ReadRows),
    ("max_rows_to_sort",        "sort_overflow_mode",         Amount::ReadRows),
    ("max_bytes_to_sort",       "sort_overflow_mode",         Amount::ReadBytes),
    ("max_rows_in_distinct",    "distinct_overflow_mode",     Amount::ReadRows),
    ("max_bytes_in_distinct",   "distinct_overflow_mode",     Amount::ReadBytes),
    ("max_rows_in_set",         "set_overflow_mode",          Amount::ReadRows),
    ("max_bytes_in_set",        "set_overflow_mode",          Amount::ReadBytes),
    ("max_rows_in_join",        "join_overflow_mode",         Amount::ReadRows),
    ("max_bytes_in_join",       "join_overflow_mode",         Amount::ReadBytes),
    ("max_rows_to_transfer",    "transfer_overflow_mode",     Amount::ReadRows),
    ("max_bytes_to_transfer",   "transfer_overflow_mode",     Amount::ReadBytes),
];

/// Without these, NaN and infinity come as null, and decimals as floats.
const EXACT_NUMBERS: [(&str, &str); 2] =
    [("output_format_json_quote_denormals", "1"), ("output_format_json_quote_decimals", "1")];

/// What one query took.
pub struct Usage {
    pub rows: u64,
    pub bytes: u64,
    pub seconds: f64,
    /// The header `X-ClickHouse-Summary`.
    pub summary: Value,
}

impl Usage {
    fn of(&self, amount: Amount) -> Option<f64> {
        let reported = |key: &str| {
            let value = &self.summary[key];
            value.as_f64().or_else(|| value.as_str()?.parse().ok())
        };
        match amount {
            Amount::ResultRows => Some(self.rows as f64),
            Amount::ResultBytes => {
                Some(reported("result_bytes").unwrap_or(0.0).max(self.bytes as f64))
            }
            Amount::ReadRows => reported("read_rows").map(|read| read.max(self.rows as f64)),
            Amount::ReadBytes => reported("read_bytes"),
            Amount::Seconds => Some(self.seconds),
        }
    }
}

struct Setting {
    value: String,
    is_fixed: bool,
}

/// Empty for a server that does not tell.
pub struct Limits(BTreeMap<String, Setting>);

impl Limits {
    /// From the rows of [`SETTINGS`].
    pub fn read(rows: &[Vec<Value>]) -> Self {
        let setting = |row: &Vec<Value>| {
            let [name, value, is_fixed] = row.as_slice() else { return None };
            let setting = Setting { value: value.as_str()?.into(), is_fixed: is_fixed == "1" };
            Some((name.as_str()?.to_owned(), setting))
        };
        Self(rows.iter().filter_map(setting).collect())
    }

    /// A user who is read-only at level 1 may change no setting.
    fn may_change_settings(&self) -> bool {
        self.0.get("readonly").is_some_and(|level| level.value != "1")
    }

    fn cuts(&self, mode: &str) -> bool {
        self.0.get(mode).is_some_and(|mode| mode.value != "throw")
    }

    fn may_change(&self, mode: &str) -> bool {
        self.may_change_settings() && self.0.get(mode).is_some_and(|mode| !mode.is_fixed)
    }

    /// The limits that are set, and at which the server cannot be made to fail.
    fn silent(&self) -> impl Iterator<Item = (&'static str, f64, Amount)> {
        let silent =
            LIMITS.into_iter().filter(|(_, mode, _)| self.cuts(mode) && !self.may_change(mode));
        silent.filter_map(|(name, _, amount)| {
            let limit = self.0.get(name)?.value.parse().ok().filter(|limit: &f64| *limit > 0.0)?;
            Some((name, limit, amount))
        })
    }

    /// What to send with a query, so that reaching a limit is an error or else can be seen.
    pub fn options(&self) -> Vec<(&'static str, &'static str)> {
        let modes = LIMITS.into_iter().map(|(_, mode, _)| mode);
        let modes = modes.filter(|mode| self.cuts(mode) && self.may_change(mode));
        let mut options: Vec<_> = modes.map(|mode| (mode, "throw")).collect();
        options.dedup();
        options.extend(EXACT_NUMBERS.into_iter().filter(|_| self.may_change_settings()));
        // The summary is a header, so it has the whole query only if the server waits for its end.
        let needs_summary = self
            .silent()
            .any(|(.., amount)| [Amount::ReadRows, Amount::ReadBytes].contains(&amount));
        options.extend(needs_summary.then_some(("wait_end_of_query", "1")));
        options
    }

    /// The first limit that may have cut the answer short, as `name = value`.
    pub fn reached(&self, usage: &Usage) -> Option<String> {
        self.silent()
            .find(|(_, limit, amount)| usage.of(*amount).is_none_or(|used| used >= *limit))
            .map(|(name, limit, _)| format!("{name} = {limit}"))
    }
}

/// A mode that the query's own `SETTINGS` make silent. Those win over what is sent with it.
pub fn silent_mode_in(sql: &str) -> Option<&'static str> {
    let packed = sql.split_whitespace().collect::<String>().to_lowercase();
    LIMITS.into_iter().map(|(_, mode, _)| mode).find(|mode| {
        ["break", "any"].iter().any(|value| packed.contains(&format!("{mode}='{value}'")))
    })
}
