//! Playwright writes a project's name as a suite's `hostname`, where other producers write a machine's.

use quick_xml::events::BytesStart;

/// The projects of the configuration that Playwright generates.
const USUAL_PROJECTS: [&str; 7] = [
    "chromium",
    "firefox",
    "webkit",
    "mobile chrome",
    "mobile safari",
    "microsoft edge",
    "google chrome",
];
const SCRIPTS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];

/// The `id` of a `<testsuites>`. Playwright always writes one, and leaves it empty unless it is told.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum RootId {
    #[default]
    Absent,
    Empty,
    Given,
}

impl RootId {
    pub fn of(root: &BytesStart) -> Self {
        match root.try_get_attribute("id") {
            Ok(Some(id)) if id.value.is_empty() => Self::Empty,
            Ok(Some(_)) => Self::Given,
            _ => Self::Absent,
        }
    }
}

/// A suite of Playwright's is named for its file. A tool that merges reports writes a root of its own.
pub fn is_project(host: &str, suite: &str, id: RootId) -> bool {
    let is_script = suite.rsplit_once('.').is_some_and(|(_, ending)| SCRIPTS.contains(&ending));
    id == RootId::Empty
        || id == RootId::Given && is_script
        || USUAL_PROJECTS.iter().any(|project| project.eq_ignore_ascii_case(host))
}
