//! Why one commit of a range is a likelier cause than another, judged by what it changes.

use driftbook_model::{CommitChanges, CommitRange, Finding, ReasonKind, Signal, SuspectReason};

use super::{
    Git,
    grouping::Group,
    member::Direction,
    source_names::{defines, file_name, function_word, is_document, is_lock_file, text_in_source},
};

/// Each name is a search of the changed files, so only the worst findings get one.
const MAX_SEARCHED: usize = 3;

/// What an event's findings point to in the source.
pub struct Leads<'a> {
    /// Each with its word in the source.
    functions: Vec<(&'a Finding, String)>,
    /// Each benchmark or test, with the changed files that have its name.
    named: Vec<(&'a Finding, Vec<String>)>,
}

impl<'a> Leads<'a> {
    pub fn of(group: &Group<'a>, range: &CommitRange, git: &dyn Git) -> Self {
        let direction: Direction = group.lead().direction;
        let findings =
            group.members.iter().filter(|own| own.direction == direction).map(|own| own.finding);
        let (of_profiles, others): (Vec<_>, Vec<_>) =
            findings.partition(|own| own.signal == Signal::Profile);
        let is_of_suite =
            |own: &Finding| own.history.as_ref().is_some_and(|facts| facts.suite_move.is_some());
        let named = others
            .into_iter()
            .filter(|own| !is_of_suite(own))
            .filter_map(|own| Some((own, text_in_source(&own.subject)?)));
        Self {
            functions: of_profiles
                .into_iter()
                .filter_map(|own| Some((own, function_word(&own.subject)?)))
                .collect(),
            named: named
                .take(MAX_SEARCHED)
                .map(|(own, text)| (own, git.changed_files_with(range, text)))
                .collect(),
        }
    }

    /// The strongest first.
    pub fn reasons(&self, changes: &CommitChanges) -> Vec<SuspectReason> {
        let reason = |kind, text| SuspectReason { kind, text };
        let Some(files) = changes.files.as_ref().filter(|files| !files.is_empty()) else {
            return Vec::new();
        };
        if files.iter().all(|file| is_document(file)) {
            return vec![reason(ReasonKind::OnlyDocuments, "changes only documents".into())];
        }
        let in_code = || changes.edited_blocks.iter().filter(|(file, _)| !is_document(file));
        let function =
            self.functions.iter().find(|(_, word)| in_code().any(|(_, line)| defines(line, word)));
        let function = function.map(|(finding, word)| {
            let verb = if finding.after > finding.before { "grew" } else { "shrank" };
            reason(
                ReasonKind::Function,
                format!("changes {word}, which {verb} ({})", finding.delta_text),
            )
        });
        let named = self.named.iter().find_map(|(finding, with_name)| {
            let file = files.iter().find(|file| {
                with_name.contains(file) && !is_document(file) && !is_lock_file(file)
            })?;
            let text = format!(
                "changes {}, which names the {} {}",
                file_name(file),
                finding.signal,
                finding.title
            );
            Some(reason(ReasonKind::FileOfSubject, text))
        });
        let lock = files.iter().find(|file| is_lock_file(file));
        let lock = lock.map(|file| {
            reason(ReasonKind::LockFile, format!("changes the lock file {}", file_name(file)))
        });
        [function, named, lock].into_iter().flatten().collect()
    }
}

/// Lower is likelier. A merge repeats the changes of its branch, whose own commit says more.
pub fn rank(reasons: &[SuspectReason], is_merge: bool) -> (u8, bool) {
    let rank = match reasons.first().map(|reason| reason.kind) {
        Some(ReasonKind::Function) => 0,
        Some(ReasonKind::FileOfSubject) => 1,
        Some(ReasonKind::LockFile) => 2,
        None => return (3, false),
        Some(ReasonKind::OnlyDocuments) => 4,
    };
    (rank, is_merge)
}
