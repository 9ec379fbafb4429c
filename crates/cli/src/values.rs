//! How the values of options are written.

use std::{ffi::OsStr, marker::PhantomData};

use clap::{
    Arg, Command,
    builder::{PossibleValue, TypedValueParser},
};
use driftbook_workbench::{
    CiService, Result, ServiceKind, Severity, Signal, Template, TriageState,
};
use serde::de::DeserializeOwned;

/// One of the words that a type is written as in JSON. A dash may stand for an underscore.
pub fn word<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let word = serde_json::Value::from(text.to_lowercase().replace('-', "_"));
    serde_json::from_value(word)
        .map_err(|cause| cause.to_string().replace("unknown variant", "there is no"))
}

pub fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse().ok();
    amount.filter(|usd: &f64| usd.is_finite() && *usd >= 0.0).ok_or("write it in dollars, as 2.50")
}

pub fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) =
        text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("write it as KEY=VALUE")?;
    Ok((key.into(), value.into()))
}

pub fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%').parse().map_err(|_| "write it as 5 or 5%")
}

pub fn days(text: &str) -> Result<f64, &'static str> {
    let (number, each) = [('h', 1.0 / 24.0), ('w', 7.0)]
        .into_iter()
        .find_map(|(unit, days)| Some((text.strip_suffix(unit)?, days)))
        .unwrap_or((text.trim_end_matches('d'), 1.0));
    number.parse().map(|number: f64| number * each).map_err(|_| "write it as 7d, 12h or 4w")
}

/// A [`word`] whose usual spellings the help lists and a shell completes.
#[derive(Clone)]
pub struct OneOf<T>(&'static [&'static str], PhantomData<T>);

pub const FAIL_ON: OneOf<Severity> = OneOf(&["warning", "critical"], PhantomData);
pub const CI_SERVICE: OneOf<CiService> = OneOf(&["github", "gitlab"], PhantomData);
pub const SEVERITY: OneOf<Severity> = OneOf(&["info", "warning", "critical"], PhantomData);
pub const SIGNAL: OneOf<Signal> = OneOf(&["benchmark", "profile", "test"], PhantomData);
pub const TRIAGE_STATE: OneOf<TriageState> =
    OneOf(&["open", "acknowledged", "expected", "false-alarm", "fixed"], PhantomData);
pub const SOURCE_KIND: OneOf<ServiceKind> = OneOf(ServiceKind::NAMES, PhantomData);
pub const TEMPLATE: OneOf<Template> =
    OneOf(&["pr-review", "test-failure", "profile-regression", "weekly-ci-health"], PhantomData);

impl<T: DeserializeOwned + Clone + Send + Sync + 'static> TypedValueParser for OneOf<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &Command,
        argument: Option<&Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        word::<T>.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(PossibleValue::new)))
    }
}
