//! A decision that travels with a pull request.
//!
//! A finding's id names its commit, so committing the decision already makes another finding of the same
//! regression, and merging makes a third. A decision therefore also covers the same movement, up to a size, in the
//! commits that add its file. It covers no later change, since the file is then already there.

use driftbook_git::Repository;
use driftbook_model::{CommitRange, Event, Finding, Result, Severity};

use crate::{Workbench, triaged::TriagedFinding, workspace::Acceptance};

/// Measuring again gives another size, so a decision covers up to this multiple of its own.
const LEEWAY: f64 = 1.5;
const MAX_COMMANDS: usize = 40;

fn is_within(finding: &Finding, accepted: &Acceptance) -> bool {
    match (finding.delta, accepted.delta) {
        (Some(own), Some(decided)) => own.abs() <= LEEWAY * decided.abs(),
        (own, decided) => own.is_none() && decided.is_none(),
    }
}

/// A sentence, and what writes a decision on each open regression. It needs neither Driftbook nor the results.
pub(super) fn commands(findings: &[TriagedFinding]) -> Option<(String, String)> {
    let open: Vec<_> = findings.iter().filter(|one| one.fails(Severity::Info)).collect();
    let command = |TriagedFinding { finding, .. }: &TriagedFinding| {
        // It is pasted into a shell, so nothing that a name holds may mean anything there or in TOML.
        let is_plain = |letter: &char| letter.is_alphanumeric() || " _-./+%=:".contains(*letter);
        let words = format!("{} {}", finding.title, finding.metric);
        let words: String = words.chars().filter(is_plain).take(80).collect();
        let delta =
            finding.delta.filter(|own| own.is_finite()).map(|own| format!("delta = {own:.2}\n"));
        format!(
            "cat > triage/{}.toml <<'END'\nfinding = \"{words}\"\nstate = \"expected\"\nmovement = \"{}\"\n{}END",
            finding.id,
            finding.movement_key(),
            delta.unwrap_or_default()
        )
    };
    let commands: Vec<_> = open.iter().take(MAX_COMMANDS).map(|one| command(one)).collect();
    let rest = match open.len() > MAX_COMMANDS {
        true => format!(" It covers the worst {MAX_COMMANDS} of {}.", open.len()),
        false => String::new(),
    };
    let sentence =
        format!("Run this beside driftbook.toml, and commit the files to this pull request.{rest}");
    (!open.is_empty()).then(|| (sentence, format!("mkdir -p triage\n{}", commands.join("\n"))))
}

impl Workbench {
    /// Closes the findings that a decision covers which came in with their commits: those after `merge_base`, or
    /// else those of the finding's range. Gives a note for each that has outgrown its decision.
    pub(super) fn carry_decisions(
        &self,
        events: &mut [Event],
        findings: &mut [TriagedFinding],
        main_line: Option<&str>,
        merge_base: Option<&str>,
    ) -> Result<Vec<String>> {
        let (git, mut notes) = (Repository::around(self.root()), Vec::new());
        let (mut accepted, decisions) =
            (self.workspace.acceptances()?, self.workspace.decisions()?);
        // One on a step of the main line is about that step, whichever pull request commits it.
        accepted.retain(|own| own.branch.is_none() || own.branch.as_deref() != main_line);
        let is_undecided = |one: &&mut TriagedFinding| {
            one.fails(Severity::Info) && !decisions.contains_key(&one.finding.id)
        };
        for one in findings.iter_mut().filter(is_undecided) {
            let (finding, movement) = (&one.finding, one.finding.movement_key());
            let came_with_it = |own: &&Acceptance| match (merge_base, &finding.at.range) {
                (Some(base), _) => git.has_file(base, &own.file) == Some(false),
                (None, Some(CommitRange { from, to })) => {
                    [from, to].map(|end| git.has_file(end, &own.file)) == [Some(false), Some(true)]
                }
                (None, None) => false,
            };
            let own = accepted.iter().filter(|own| own.movement == movement).filter(came_with_it);
            let (covering, outgrown): (Vec<_>, Vec<_>) =
                own.partition(|own| is_within(finding, own));
            match (covering.first(), outgrown.first()) {
                (Some(Acceptance { triage, .. }), _) => {
                    (one.triage, one.triage_note, one.triage_link) =
                        (triage.state, triage.note.clone(), triage.link.clone());
                }
                (None, Some(Acceptance { file, .. })) => notes.push(format!(
                    "{} is now at {}, well beyond what {file} accepted.",
                    finding.title, finding.delta_text
                )),
                (None, None) => (),
            }
        }
        for event in events.iter_mut().filter(|event| !event.triage.is_closed()) {
            let mut own = findings.iter().filter(|one| event.findings.contains(&one.finding.id));
            if let Some(first) = own.next().filter(|first| first.triage.is_closed())
                && own.all(|one| one.triage.is_closed())
            {
                event.triage = first.triage;
            }
        }
        Ok(notes)
    }
}
