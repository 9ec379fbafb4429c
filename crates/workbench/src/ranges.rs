//! What git says of the ranges of some findings.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use driftbook_analysis::events::{Found, Git};
use driftbook_git::Repository;
use driftbook_model::{CommitRange, RangeChanges, Unlisted, is_hash};

/// The full hashes of a range's ends.
type Ends = [String; 2];

/// What git has said before. That never changes.
#[derive(Clone, Default)]
pub(crate) struct KnownRanges(Arc<Mutex<Answers>>);

#[derive(Default)]
struct Answers {
    changes: HashMap<Ends, Arc<RangeChanges>>,
    files_with: HashMap<(Ends, String), Vec<String>>,
}

pub(crate) struct Ranges<'a> {
    checkout: Option<Checkout>,
    is_shallow: bool,
    known: &'a KnownRanges,
}

/// The repository that has some of the commits.
struct Checkout {
    repository: Repository,
    web: Option<String>,
    full_hashes: HashMap<String, String>,
}

impl<'a> Ranges<'a> {
    /// Asks the repository around the current folder, or else the one around the workspace.
    pub fn of(findings: &[Found], root: &Path, known: &'a KnownRanges) -> Self {
        let ranges = findings.iter().filter_map(|(finding, _)| finding.at.range.as_ref());
        let ends = ranges.flat_map(|range| [range.from.as_str(), range.to.as_str()]);
        let hashes = Vec::from_iter(ends.filter(|end| is_hash(end)).collect::<BTreeSet<_>>());
        let repositories = || {
            [Path::new("."), root]
                .into_iter()
                .filter(|_| !hashes.is_empty())
                .map(Repository::around)
        };
        let checkout = repositories().find_map(|repository| {
            let found = hashes.iter().zip(repository.full_hashes(&hashes));
            let full_hashes: HashMap<_, _> =
                found.filter_map(|(hash, full)| Some(((*hash).to_owned(), full?))).collect();
            (!full_hashes.is_empty()).then(|| Checkout {
                web: repository.web_address(),
                repository,
                full_hashes,
            })
        });
        let is_shallow = match &checkout {
            Some(checkout) => checkout.repository.is_shallow(),
            None => repositories().any(|repository| repository.is_shallow()),
        };
        Self { checkout, is_shallow, known }
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.known.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ends(&self, range: &CommitRange) -> Option<(&Checkout, Ends)> {
        let checkout = self.checkout.as_ref()?;
        let [from, to] = [&range.from, &range.to].map(|end| checkout.full_hashes.get(end).cloned());
        Some((checkout, [from?, to?]))
    }

    fn listed(&self, range: &CommitRange) -> Option<Arc<RangeChanges>> {
        let (Checkout { repository, web, .. }, ends) = self.ends(range)?;
        if let Some(changes) = self.answers().changes.get(&ends) {
            return Some(changes.clone());
        }
        let changes = Arc::new(repository.changes(&ends[0], &ends[1], web.as_deref())?);
        // A shallow clone may have both ends, and lack commits between them.
        if self.is_shallow && changes.commits.iter().any(|own| own.commit.parents.is_none()) {
            return None;
        }
        self.answers().changes.insert(ends, changes.clone());
        Some(changes)
    }
}

impl Git for Ranges<'_> {
    fn changes(&self, range: &CommitRange) -> Result<Arc<RangeChanges>, Unlisted> {
        self.listed(range).ok_or(match is_hash(&range.from) && is_hash(&range.to) {
            false => Unlisted::NoHashes,
            true if self.is_shallow => Unlisted::ShallowClone,
            true => Unlisted::NoRepository,
        })
    }

    fn changed_files_with(&self, range: &CommitRange, text: &str) -> Vec<String> {
        let Some(((checkout, ends), changes)) = self.ends(range).zip(self.listed(range)) else {
            return Vec::new();
        };
        let search = |([_, to], text): &(Ends, String)| {
            checkout.repository.files_with(to, &changes.files, text)
        };
        self.answers().files_with.entry((ends, text.into())).or_insert_with_key(search).clone()
    }
}
