//! The benchmarks in the report of Catch2's `--reporter xml`.

use driftbook_model::{Benchmark, Signal};
use quick_xml::{
    Reader, XmlVersion,
    events::{BytesStart, Event},
};

use super::{Metric, Results};
use crate::{Content, Fault, Format, Match, Parsed};

pub const FORMAT: Format = Format {
    name: "catch2",
    title: "Catch2 XML",
    signal: Signal::Benchmark,
    recognise: |content| {
        let text = content.text();
        if !content.mentions("<BenchmarkResults ") || !text.contains("<Catch") {
            Match::No
        } else if text.trim_start().starts_with('<') {
            Match::Certain
        } else {
            Match::Possible
        }
    },
    parse,
};

/// Each benchmark holds the names of its test case and sections, so long ones would multiply.
const MAX_SCOPE_BYTES: usize = 4096;

/// `scope` is the test case and its sections.
pub(super) fn benchmark(scope: &[String], name: &str) -> Result<Benchmark, String> {
    if scope.iter().map(|part| part.len() + 1).sum::<usize>() > MAX_SCOPE_BYTES {
        return Err("the names of its test case and sections are too long".into());
    }
    Ok(Benchmark { scope: scope.join("/"), name: name.trim().into() })
}

fn attribute(element: &BytesStart, name: &str) -> Result<String, String> {
    let found = element.try_get_attribute(name).map_err(|cause| cause.to_string())?;
    let found = found.ok_or_else(|| format!("the element has no {name}"))?;
    let value =
        found.normalized_value(XmlVersion::Implicit1_0).map_err(|cause| cause.to_string())?;
    Ok(value.trim().into())
}

#[derive(Default)]
struct Report {
    results: Results,
    scope: Vec<String>,
    /// Until its mean is read.
    waiting: Option<Benchmark>,
    depth: usize,
}

impl Report {
    fn open(&mut self, element: &BytesStart) -> Result<(), String> {
        self.depth += 1;
        match element.local_name().into_inner() {
            "TestCase" | "Section" => self.scope.push(attribute(element, "name")?),
            "BenchmarkResults" => {
                let benchmark = benchmark(&self.scope, &attribute(element, "name")?)?;
                self.waiting = Some(self.results.numbered(benchmark));
            }
            "mean" => {
                let mean = attribute(element, "value")?.parse();
                let mean = mean.map_err(|_| "the mean is not a number")?;
                if let Some(benchmark) = self.waiting.take() {
                    self.results.summary(&benchmark, &Metric::of_unit("ns"), mean);
                }
            }
            _ => (),
        }
        Ok(())
    }

    fn close(&mut self, name: &str) {
        self.depth = self.depth.saturating_sub(1);
        if ["TestCase", "Section"].contains(&name) {
            self.scope.pop();
        } else if let Some(benchmark) = self.waiting.take_if(|_| name == "BenchmarkResults") {
            self.results.leave_out(&benchmark, "that failed");
        }
    }
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let text = content.text();
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut report = Report::default();
    loop {
        let offset = reader.buffer_position() as usize;
        let step = match reader.read_event() {
            Ok(Event::Start(element)) => report.open(&element),
            Ok(Event::End(element)) => {
                report.close(element.local_name().into_inner());
                Ok(())
            }
            Ok(Event::Eof) if report.depth == 0 => return report.results.finish(|_| ()),
            Ok(Event::Eof) => Err("the file ends before its elements are closed".into()),
            Ok(_) => Ok(()),
            Err(cause) => Err(format!("the XML is malformed or cut short ({cause})")),
        };
        step.map_err(|cause| {
            let before = text.bytes().take(offset).filter(|byte| *byte == b'\n');
            Fault::on_line(1 + before.count(), cause)
        })?;
    }
}
