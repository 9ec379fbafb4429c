//! A pipeline's test report. GitLab gives the tests as JSON, and not the files that it read them from.

use serde_json::Value;

/// The tests of one job, or of all parts of a `parallel` job.
pub struct ReportSuite {
    pub name: String,
    /// JUnit XML, or why GitLab could not read the job's own.
    pub junit: Result<String, String>,
}

fn attribute(value: &Value) -> String {
    let escapes = [("&", "&amp;"), ("<", "&lt;"), ("\"", "&quot;"), ("\n", "&#10;")];
    let text = value.as_str().unwrap_or_default().to_owned();
    escapes.iter().fold(text, |text, (letter, escape)| text.replace(letter, escape))
}

fn test_case(case: &Value) -> Result<String, String> {
    let message =
        [&case["system_output"], &case["stack_trace"]].into_iter().find(|own| own.is_string());
    let message = message.map(attribute).unwrap_or_default();
    let outcome = match case["status"].as_str().unwrap_or_default() {
        "success" => String::new(),
        "failed" => format!("<failure message=\"{message}\"/>"),
        "error" => format!("<error message=\"{message}\"/>"),
        "skipped" => "<skipped/>".into(),
        other => return Err(format!("a test has the unknown status \"{other}\"")),
    };
    let [name, class] = ["name", "classname"].map(|key| attribute(&case[key]));
    let time = case["execution_time"].as_f64().map(|seconds| format!(" time=\"{seconds}\""));
    let time = time.unwrap_or_default();
    Ok(format!("<testcase name=\"{name}\" classname=\"{class}\"{time}>{outcome}</testcase>\n"))
}

impl ReportSuite {
    /// The XML names no suite. GitLab's name is the job's, which would give a test another history in each job.
    pub(super) fn read(suite: &Value) -> Self {
        let cases: Result<String, _> = match suite["suite_error"].as_str() {
            Some(error) => Err(error.into()),
            None => suite["test_cases"].as_array().into_iter().flatten().map(test_case).collect(),
        };
        Self {
            name: suite["name"].as_str().unwrap_or_default().into(),
            junit: cases.map(|cases| format!("<testsuite>\n{cases}</testsuite>\n")),
        }
    }

    /// Whether the job is this suite's, or one of its parts, as `rspec 2/3` and `rspec: [mysql]` are of `rspec`.
    pub fn covers(&self, job: &str) -> bool {
        job.strip_prefix(&self.name).is_some_and(|rest| {
            let numbering = rest.split('[').next().unwrap_or_default();
            rest.is_empty()
                || rest.starts_with([' ', ':']) && !numbering.contains(char::is_alphabetic)
        })
    }
}
