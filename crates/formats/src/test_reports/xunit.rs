//! The XML of xUnit.net. What other tools call "xunit" output is JUnit XML.

use driftbook_model::{Signal, Status};

use super::{
    Case, Cases, Origin, SUITE_FAILED, check_suite, file_name, without_class,
    xml::{self, Element},
};
use crate::{Content, Fault, Format, Parsed, excerpt};

pub const FORMAT: Format = Format {
    name: "xunit",
    title: "xUnit.net XML",
    signal: Signal::Test,
    // Maven's descriptors and Windows' manifests have such roots too.
    recognise: |content| xml::fit_with(content, &ROOTS, &[" run-date=", " passed="]),
    parse,
};

const ROOTS: [&str; 2] = ["assemblies", "assembly"];

fn case(element: &Element, status: Status, origin: &Origin) -> Case {
    let messages =
        ["failure/message", "reason/message", "reason"].map(|path| element.text_at(path));
    let trace = element.text_at("failure/stack-trace");
    let mut case = Case { origin: origin.clone(), ..Case::traced(status, messages, trace) };
    element.named_values("traits/trait").for_each(|[name, value]| case.add_property(&name, &value));
    case
}

fn add_assembly(assembly: &Element, cases: &mut Cases) -> Result<(), Fault> {
    let [path, start, date, time] =
        assembly.attributes(["name", "start-rtf", "run-date", "run-time"])?;
    assembly.locate(check_suite(&path))?;
    cases.start.note(&if start.is_empty() { format!("{date} {time}") } else { start.into() });
    let (suite, origin) = (file_name(&path), Origin::in_file(&path));
    // Version 1 groups tests by class, and later ones by collection.
    for test in assembly.all("*/test") {
        let [name, class, result, time] = test.attributes(["name", "type", "result", "time"])?;
        let status = match result.to_ascii_lowercase().as_str() {
            "pass" => Status::Passed,
            "fail" => Status::Failed,
            "skip" | "notrun" => Status::Skipped,
            _ => return Err(test.fault(format!("{} is no result", excerpt(&result)))),
        };
        let case = Case { written_time: time.into(), ..case(test, status, &origin) };
        cases.add_once([suite, &class, without_class(&name, &class)], case);
    }
    // Such as a fixture whose cleanup threw.
    for error in assembly.all("errors/error") {
        let [name] = error.attributes(["name"])?;
        cases.add_once(
            [suite, file_name(&name), SUITE_FAILED],
            case(error, Status::Errored, &origin),
        );
    }
    Ok(())
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let mut cases = Cases::default();
    for root in xml::roots(content, &ROOTS)? {
        cases.note_host(&root.attributes(["computer"])?[0]);
        let assemblies = if root.tag() == "assembly" { vec![&root] } else { root.all("assembly") };
        assemblies.into_iter().try_for_each(|assembly| add_assembly(assembly, &mut cases))?;
    }
    Ok(cases.finish())
}
