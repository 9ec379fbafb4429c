//! A finding's note and link, apart from its state.

use driftbook_model::{Result, Triage, Work};

use super::check_link;
use crate::Workbench;

impl Workbench {
    /// It never writes a state, so it cannot undo a decision that its caller has not seen yet.
    /// What is not given stays, and an empty text removes it.
    pub fn annotate(
        &self,
        id: &str,
        note: &Option<String>,
        link: &Option<String>,
        work: &Work,
    ) -> Result<()> {
        let texts = Triage { note: note.clone(), link: link.clone(), ..Triage::default() };
        check_link(link)?;
        self.workspace.revise(&[self.finding(id, work)?.finding.finding], None, &texts)
    }
}
