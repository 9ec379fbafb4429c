//! Different tests that have one suite, class and name. Only those get a longer name, so the history of
//! every other test goes on whatever else a report says of it.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use driftbook_model::{Measurements, TestName};

use super::MAX_SUITE_BYTES;

/// Between the names of nested suites in [`Origin::suites`].
const NESTING: char = '\u{1f}';

/// What else a report says of where a test is. Each part may be empty.
#[derive(Clone, PartialEq)]
pub struct Origin {
    /// The browser or platform, as a Playwright project.
    pub project: Arc<str>,
    /// The suites around it, from the outermost.
    pub suites: Arc<str>,
    pub file: Arc<str>,
}

impl Default for Origin {
    /// `Arc::default` is one value for the whole process, and threads that count its references slow each other.
    fn default() -> Self {
        let none: Arc<str> = "".into();
        Self { project: none.clone(), suites: none.clone(), file: none }
    }
}

/// Many tests may come to hold it, so it is bounded.
fn tail(path: &str) -> Arc<str> {
    path[path.ceil_char_boundary(path.len().saturating_sub(MAX_SUITE_BYTES))..].into()
}

impl Origin {
    pub fn in_file(path: &str) -> Self {
        Self::default().with_file(path)
    }

    /// Unless the path is empty.
    pub fn with_file(self, path: &str) -> Self {
        if path.is_empty() { self } else { Self { file: tail(&path.replace('\\', "/")), ..self } }
    }

    /// .NET names the compiled assembly, where no test is written.
    pub fn source_file(self) -> Option<Arc<str>> {
        if self.file.is_empty() {
            return None;
        }
        let ending = self.file.rsplit('.').next().unwrap_or_default();
        let is_assembly = ["dll", "exe"].iter().any(|own| own.eq_ignore_ascii_case(ending));
        (!is_assembly).then_some(self.file)
    }

    pub fn within(&self, suite: &str) -> Self {
        let suites = match (&*self.suites, suite) {
            (_, "") => self.suites.clone(),
            ("", _) => tail(suite),
            (outer, _) => tail(&format!("{outer}{NESTING}{suite}")),
        };
        Self { suites, ..self.clone() }
    }
}

/// As Playwright itself writes it with `includeProjectInTestName`.
fn project_prefix(project: &str) -> String {
    if project.is_empty() { String::new() } else { format!("[{project}] ") }
}

/// Each path without the start that all share, which may be the folder of one checkout.
fn distinct_ends<'a>(paths: &[&'a str], separator: char) -> Vec<&'a str> {
    let shared = |path: &&str| {
        let pairs = path.split(separator).zip(paths[0].split(separator));
        pairs.take_while(|(one, other)| one == other).map(|(part, _)| part.len() + 1).sum()
    };
    let start: usize = paths.iter().map(shared).min().unwrap_or(0);
    paths.iter().map(|path| path.get(start..).unwrap_or_default()).collect()
}

fn prefixes_among(origins: &[&Origin]) -> Vec<String> {
    let differ_in_project = origins.iter().any(|origin| origin.project != origins[0].project);
    let suites = distinct_ends(&Vec::from_iter(origins.iter().map(|own| &*own.suites)), NESTING);
    let files = distinct_ends(&Vec::from_iter(origins.iter().map(|own| &*own.file)), '/');
    // A retry's record may lack the file that the first try names.
    let all_have_files = origins.iter().all(|origin| !origin.file.is_empty());
    let prefix = |(at, origin): (usize, &&Origin)| {
        let project = if differ_in_project { &*origin.project } else { "" };
        let places = suites[at].split(NESTING);
        let places = all_have_files.then_some(files[at]).into_iter().chain(places);
        let places = places.filter(|place| !place.is_empty()).flat_map(|place| [place, " › "]);
        project_prefix(project) + &places.collect::<String>()
    };
    origins.iter().enumerate().map(prefix).collect()
}

/// From each record's name, as a number, and its origin: the records whose names need more, with what goes first.
pub fn prefixes<'a>(
    records: impl Iterator<Item = (usize, &'a Origin)> + Clone,
) -> Vec<(usize, String)> {
    let (mut first, mut shared) = (Vec::new(), BTreeMap::<_, (Vec<_>, Vec<_>)>::new());
    for (name, origin) in records.clone() {
        first.resize(first.len().max(name + 1), None);
        if *first[name].get_or_insert(origin) != origin {
            shared.entry(name).or_default();
        }
    }
    for (record, (name, origin)) in records.enumerate() {
        if let Some((positions, origins)) = shared.get_mut(&name) {
            positions.push(record);
            origins.push(origin);
        }
    }
    let named = |(positions, origins): (Vec<_>, Vec<_>)| {
        positions.into_iter().zip(prefixes_among(&origins))
    };
    shared.into_values().flat_map(named).filter(|(_, prefix)| !prefix.is_empty()).collect()
}

/// The project of each of a report's results that has one, by the result's position.
#[derive(Clone, Debug, Default)]
pub struct Projects(Vec<(usize, Arc<str>)>);

impl Projects {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn note(&mut self, result: usize, origin: &Origin) {
        self.0.extend((!origin.project.is_empty()).then(|| (result, origin.project.clone())));
    }
}

/// For reports that count together, as those of a job's shards do. A test that they ran in several projects
/// is named for each, as it would be in one report. Tells whether any name changed.
pub fn name_projects<'a>(
    files: impl IntoIterator<Item = (&'a mut Measurements, &'a Projects)>,
) -> bool {
    let report = |(data, projects): (&'a mut Measurements, &'a Projects)| match data {
        Measurements::Tests(reports) if !projects.is_empty() => {
            Some((reports.first_mut()?, projects))
        }
        _ => None,
    };
    let mut reports: Vec<_> = files.into_iter().filter_map(report).collect();
    let (mut first, mut shared) = (HashMap::new(), HashSet::new());
    for (report, projects) in &reports {
        for (result, project) in &projects.0 {
            let test = &report.results[*result].test;
            let name = test.name.strip_prefix(&project_prefix(project)).unwrap_or(&test.name);
            let plain = TestName { name: name.into(), ..test.clone() };
            if *first.entry(plain.clone()).or_insert(project) != project {
                shared.insert(plain);
            }
        }
    }
    let mut has_renamed = false;
    for (report, projects) in &mut reports {
        let taken: HashSet<_> = report.results.iter().map(|own| own.test.clone()).collect();
        for (result, project) in &projects.0 {
            let test = &mut report.results[*result].test;
            let named = TestName { name: project_prefix(project) + &test.name, ..test.clone() };
            if shared.contains(test) && !taken.contains(&named) {
                (*test, has_renamed) = (named, true);
            }
        }
    }
    has_renamed
}
