//! Commits, and the timeline that orders the stored runs.

use std::rc::Rc;

use driftbook_model::{Commit, Result, Time, Timeline};
use duckdb::{Row, params, types::FromSqlError};

use crate::{
    Session,
    engine::{OrFail, json},
    runs::{timestamp, unreadable},
};

fn commit(row: &Row) -> duckdb::Result<Commit> {
    let parents = row.get::<_, Option<String>>("parents")?;
    Ok(Commit {
        id: row.get("id")?,
        parents: parents.map(|list| serde_json::from_str(&list)).transpose().map_err(unreadable)?,
        time: row.get::<_, Option<i64>>("time")?.and_then(Time::from_micros),
        subject: row.get("subject")?,
        author: row.get("author")?,
        url: row.get("url")?,
    })
}

impl Session {
    fn timeline_with(&self, more: &[Commit]) -> Result<Timeline> {
        let mut commits = self.engine.all("FROM internal.commits", [], commit)?;
        commits.extend_from_slice(more);
        let sql = "SELECT commit_sha, min(coalesce(commit_time, started_at)) FROM internal.runs
            WHERE commit_sha IS NOT NULL GROUP BY ALL";
        let measured = self.engine.all(sql, [], |row| {
            Ok((row.get(0)?, Time::from_micros(row.get(1)?).ok_or(FromSqlError::InvalidType)?))
        })?;
        Ok(Timeline::new(commits, measured))
    }

    pub fn timeline(&self) -> Result<Rc<Timeline>> {
        let timeline = match self.timeline.take() {
            Some(timeline) => timeline,
            None => self.timeline_with(&[])?.into(),
        };
        self.timeline.set(Some(timeline.clone()));
        Ok(timeline)
    }

    /// Adds what is not known yet, and gives the commits of which there was any. Call it after storing runs
    /// too: it gives each run the longest known spelling of its commit.
    pub fn add_commits(&self, commits: &[Commit]) -> Result<Vec<Commit>> {
        let (old, new) = (self.timeline()?, self.timeline_with(commits)?);
        let changed: Vec<_> = new
            .commits()
            .filter(|commit| old.commit(&commit.id) != Some(commit))
            .cloned()
            .collect();
        if !changed.is_empty() {
            self.replace_commits(&changed)?;
        }
        let spellings: Vec<_> = new.abbreviations().collect();
        if !spellings.is_empty() {
            let sql = "UPDATE internal.runs SET commit_sha = pair[2]
                FROM (SELECT unnest(?::JSON::VARCHAR[][]) AS pair) WHERE commit_sha = pair[1]";
            self.engine.execute(sql, [json(&spellings)?]).or_fail()?;
        }
        self.timeline.set(Some(new.into()));
        Ok(changed)
    }

    fn replace_commits(&self, commits: &[Commit]) -> Result<()> {
        let ids: Vec<_> = commits.iter().map(|commit| &commit.id).collect();
        let sql = "DELETE FROM internal.commits WHERE id IN (SELECT unnest(?::JSON::VARCHAR[]))";
        self.engine.execute(sql, [json(&ids)?]).or_fail()?;
        let mut appender =
            self.engine.appender_to_catalog_and_db("commits", "store", "internal").or_fail()?;
        for Commit { id, parents, time, subject, author, url } in commits {
            let parents = parents.as_ref().map(json).transpose()?;
            appender
                .append_row(params![id, parents, time.map(timestamp), subject, author, url])
                .or_fail()?;
        }
        appender.flush().or_fail()
    }

    /// Everything that is known of commits, in the order of their ids.
    pub fn commits(&self) -> Result<Vec<Commit>> {
        Ok(self.timeline()?.commits().cloned().collect())
    }
}
