//! TestNG's `testng-results.xml`.

use driftbook_model::{Signal, Status};

use super::{
    Case, Cases, Origin, check_suite,
    xml::{self, Element},
};
use crate::{Content, Fault, Format, Parsed, excerpt, finite_number};

pub const FORMAT: Format = Format {
    name: "testng",
    title: "TestNG XML",
    signal: Signal::Test,
    recognise: |content| xml::fit(content, &ROOTS),
    parse,
};

const ROOTS: [&str; 1] = ["testng-results"];
/// Of an argument in a test's name.
const MAX_ARGUMENT_BYTES: usize = 100;

/// Whether it has Java's `Cart@639aba11`, which differs from run to run.
fn has_identity_hash(value: &str) -> bool {
    value.split('@').skip(1).any(|rest| {
        let word = rest.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
        (4..=8).contains(&word.len()) && word.bytes().all(|digit| digit.is_ascii_hexdigit())
    })
}

/// With the arguments that a data provider gave it, as far as they name the same row in every run.
fn name(method: &Element) -> Result<String, Fault> {
    let [name, provider, instance] =
        method.attributes(["name", "data-provider", "test-instance-name"])?;
    let values = method.all("params/param/value").into_iter().filter(|_| !provider.is_empty());
    let instance = Some(&*instance).filter(|own| !own.is_empty() && *own != name);
    let arguments: Vec<_> = (instance.into_iter().chain(values.map(Element::text)))
        .filter(|value| !has_identity_hash(value))
        .map(|value| &value[..value.floor_char_boundary(MAX_ARGUMENT_BYTES)])
        .collect();
    Ok(if arguments.is_empty() { name.into() } else { format!("{name}({})", arguments.join(", ")) })
}

fn add(
    method: &Element,
    [suite, class]: [&str; 2],
    origin: &Origin,
    cases: &mut Cases,
) -> Result<(), Fault> {
    let [status, is_config, retried, millis] =
        method.attributes(["status", "is-config", "retried", "duration-ms"])?;
    let (status, was_retried) = match &*status.to_ascii_uppercase() {
        // A setup or teardown method is no test, but its failure skips tests and fails the run.
        "FAIL" if is_config == "true" => (Status::Errored, false),
        _ if is_config == "true" => return Ok(()),
        "SKIP" | "FAIL" if retried == "true" => (Status::Failed, true),
        "SUCCESS_PERCENTAGE_FAILURE" => (Status::Failed, true),
        "PASS" => (Status::Passed, false),
        "FAIL" => (Status::Failed, false),
        "SKIP" => (Status::Skipped, false),
        _ => return Err(method.fault(format!("{} is no status", excerpt(&status)))),
    };
    // A test that expects an exception records it too.
    let [message, trace] = ["exception/message", "exception/full-stacktrace"]
        .map(|path| if status == Status::Passed { "" } else { method.text_at(path) });
    let case = Case {
        was_retried,
        duration_s: finite_number(&millis).map(|millis| millis / 1e3),
        origin: origin.clone(),
        ..Case::traced(status, [message], trace)
    };
    cases.add_once([suite, class, &name(method)?], case);
    Ok(())
}

/// A zone's abbreviation is ambiguous: `IST` is three zones. The time then counts as one without a zone.
fn without_zone_name(stamp: &str) -> String {
    match stamp.split_once(' ') {
        Some((time, zone)) if zone.starts_with(char::is_alphabetic) => {
            format!("{time}{}", zone.trim_start_matches(char::is_alphabetic))
        }
        _ => stamp.into(),
    }
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (roots, mut cases) = (xml::roots(content, &ROOTS)?, Cases::default());
    for suite in roots.iter().flat_map(|root| root.all("suite")) {
        let [outer, start] = suite.attributes(["name", "started-at"])?;
        cases.start.note(&without_zone_name(&start));
        for test in suite.all("test") {
            // A `<test>` is a set of classes with their parameters, such as a browser.
            let [project] = test.attributes(["name"])?;
            test.locate(check_suite(&project))?;
            let origin = Origin { project: (*project).into(), ..Origin::default() };
            for class in test.all("class") {
                let [name] = class.attributes(["name"])?;
                class.locate(check_suite(&outer).and(check_suite(&name)))?;
                for method in class.all("test-method") {
                    add(method, [&outer, &name], &origin, &mut cases)?;
                }
            }
        }
    }
    Ok(cases.finish())
}
