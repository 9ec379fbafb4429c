//! What speaks for a cause outside the code.

use driftbook_model::{CommitRange, MachineEvidence, short_commit};

use super::{Git, member::Member};

/// Folders and files that say where and how CI runs, and hold none of the code that is measured.
const CI_FOLDERS: [&str; 7] = [
    ".github/workflows/",
    ".github/actions/",
    ".circleci/",
    ".buildkite/",
    ".gitlab/ci/",
    ".azure-pipelines/",
    ".woodpecker/",
];
const CI_FILES: [&str; 10] = [
    ".gitlab-ci.yml",
    ".travis.yml",
    ".cirrus.yml",
    ".drone.yml",
    ".woodpecker.yml",
    ".appveyor.yml",
    "appveyor.yml",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    "Jenkinsfile",
];

/// How far a benchmark may exceed the suite's move and be a part of it: by this share of that move, or at least
/// by so much. Both are of logarithms.
struct Allowance {
    share: f64,
    least: f64,
}

/// Narrow, since what is put down to the machine gets no look.
const ON_A_NEW_MACHINE: Allowance = Allowance { share: 0.5, least: 0.05 };
const WITHOUT_EVIDENCE: Allowance = Allowance { share: 1.5, least: 0.2 };

#[derive(Clone, Debug)]
pub enum Outside {
    Recorded(MachineEvidence),
    /// The files that the commits change.
    CiSettings(Vec<String>),
}

impl Outside {
    pub fn of(member: &Member, range: Option<&CommitRange>, git: &dyn Git) -> Option<Self> {
        let recorded = member.history().and_then(|history| history.machine_evidence.clone());
        let same = member
            .same_commit()
            .map(|commit| MachineEvidence::SameCommit { commit: commit.into() });
        recorded.or(same).map(Self::Recorded).or_else(|| {
            let files = git.changes(range?).ok()?.files.clone();
            let is_ci = |file: &String| {
                CI_FILES.contains(&file.as_str())
                    || CI_FOLDERS.iter().any(|folder| file.starts_with(folder))
            };
            (!files.is_empty() && files.iter().all(is_ci)).then_some(Self::CiSettings(files))
        })
    }

    /// Whether it clears the code, however few benchmarks moved.
    pub fn is_same_commit(&self) -> bool {
        matches!(self, Self::Recorded(MachineEvidence::SameCommit { .. }))
    }

    /// As `the CPU model changed`.
    pub fn in_short(&self) -> &'static str {
        match self {
            Self::Recorded(MachineEvidence::MachineChanged { before, after }) => {
                if before.cpu == after.cpu {
                    "the machine changed"
                } else {
                    "the CPU model changed"
                }
            }
            Self::Recorded(MachineEvidence::SameCommit { .. }) => "one commit ran on both sides",
            Self::CiSettings(_) => "only CI settings changed",
        }
    }

    /// A sentence without its full stop.
    pub fn in_full(&self) -> String {
        match self {
            Self::Recorded(MachineEvidence::MachineChanged { before, after }) => {
                format!("The machine changed from {before} to {after}")
            }
            Self::Recorded(MachineEvidence::SameCommit { commit }) => {
                format!("The commit {} ran both before and after", short_commit(commit))
            }
            Self::CiSettings(files) => {
                let more = match files.len() {
                    0 | 1 => String::new(),
                    all => format!(" and {} more", all - 1),
                };
                let first = files.first().map_or("", String::as_str);
                format!("The commits change only CI settings ({first}{more})")
            }
        }
    }
}

/// Whether a benchmark's change is no more than its part in a move of the suite by `suite`, a logarithm.
pub fn moved_with_suite(member: &Member, suite: f64, has_evidence: bool) -> bool {
    let Allowance { share, least } = if has_evidence { ON_A_NEW_MACHINE } else { WITHOUT_EVIDENCE };
    let excess = (member.measured_slowdown() - suite) * suite.signum();
    member.is_timing() && excess <= least.max(share * suite.abs())
}
