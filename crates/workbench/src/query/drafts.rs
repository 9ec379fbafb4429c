//! The queries that are open in the window, kept so that closing it loses nothing that was typed.

use std::{fs, io::ErrorKind, path::PathBuf};

use driftbook_model::{Error, IoContext, Result, Work};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Question;
use crate::{Workbench, workspace::files};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct QueryDraft {
    /// Drafts are listed in the order of their ids.
    pub id: String,
    pub question: Question,
    pub on: Option<String>,
    pub parameters: Vec<(String, String)>,
    /// The saved query that the question's text is an edit of.
    pub edits: Option<QueryText>,
}

/// A saved query as its file has it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct QueryText {
    pub name: String,
    pub text: String,
}

impl Workbench {
    /// Each has a file of its own, so that two windows keep each other's.
    fn drafts_folder(&self) -> PathBuf {
        self.workspace.data_folder().join("open-queries")
    }

    /// A file that cannot be read stays where it is, and hides no other.
    pub fn query_drafts(&self, _: &Work) -> Result<Vec<QueryDraft>> {
        let read = |(_, path): (_, PathBuf)| serde_json::from_slice(&fs::read(path).ok()?).ok();
        Ok(files::list(&self.drafts_folder(), "json").into_iter().filter_map(read).collect())
    }

    pub fn keep_query_draft(&self, draft: &QueryDraft, _: &Work) -> Result<()> {
        let text = serde_json::to_string(draft).map_err(Error::other)?;
        files::replace(&files::named(&self.drafts_folder(), &draft.id, "json")?, &text)
    }

    pub fn discard_query_draft(&self, id: &str, _: &Work) -> Result<()> {
        let path = files::named(&self.drafts_folder(), id, "json")?;
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.cannot("remove", &path),
        }
    }
}
