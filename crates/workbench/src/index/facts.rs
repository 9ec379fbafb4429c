//! Records and findings that no run gives, on their way between the store and the archive.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use driftbook_archive::{Action, Archive, ContentId, Contents, Facts, Packed};
use driftbook_model::{Chart, Finding, Record, Result, Scope};
use driftbook_store::Session;
use serde::{Deserialize, Serialize};

/// The object that a [`Facts`] action names.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct FactSet {
    pub records: Vec<(String, Vec<Record>)>,
    pub findings: Vec<(Scope, Vec<(Finding, Chart)>)>,
}

impl FactSet {
    pub fn stored(session: &Session, owners: &[&str], scopes: &[Scope]) -> Result<Self> {
        let all = session.findings()?;
        let of_scope = |scope: &Scope| {
            let own = all.iter().filter(|stored| stored.scope == *scope);
            Ok((
                scope.clone(),
                session.charted_findings(&Vec::from_iter(own.map(|stored| &stored.finding.id)))?,
            ))
        };
        Ok(Self {
            records: session.records_of(owners)?.into_iter().collect(),
            findings: scopes.iter().map(of_scope).collect::<Result<_>>()?,
        })
    }

    pub fn store(&self, session: &Session) -> Result<()> {
        let records =
            self.records.iter().map(|(owner, records)| (owner.as_str(), records.as_slice()));
        session.put_records(&records.collect::<Vec<_>>())?;
        self.findings
            .iter()
            .try_for_each(|(scope, findings)| session.replace_findings(scope, findings))
    }

    /// Keeps the object, and gives the action that names it. An empty set needs none.
    pub fn archive(&self, archive: &Archive) -> Result<Option<Action>> {
        if self.records.is_empty() && self.findings.is_empty() {
            return Ok(None);
        }
        let object = Packed::json(self)?;
        archive.keep(&object)?;
        Ok(Some(Action::Facts(Facts {
            owners: self.records.iter().map(|(owner, _)| owner.clone()).collect(),
            scopes: self.findings.iter().map(|(scope, _)| scope.clone()).collect(),
            object: object.id,
        })))
    }
}

/// For each owner and each scope, the facts that count: the last that name it.
pub(super) struct LatestFacts<'a> {
    /// Oldest first, each with its entry. All of them count for something.
    pub all: Vec<(&'a ContentId, &'a Facts)>,
    owners: HashMap<&'a String, &'a ContentId>,
    scopes: BTreeMap<&'a Scope, &'a ContentId>,
}

impl<'a> LatestFacts<'a> {
    pub fn of(contents: &'a Contents) -> Self {
        let (mut latest, given_up) = (
            Self { all: Vec::new(), owners: HashMap::new(), scopes: BTreeMap::new() },
            contents.given_up(),
        );
        for (entry, action) in
            contents.actions().rev().filter(|(entry, _)| !given_up.contains(entry))
        {
            let Action::Facts(facts) = action else { continue };
            let before = latest.owners.len() + latest.scopes.len();
            facts
                .owners
                .iter()
                .for_each(|owner| _ = latest.owners.entry(owner).or_insert(&facts.object));
            facts
                .scopes
                .iter()
                .for_each(|scope| _ = latest.scopes.entry(scope).or_insert(&facts.object));
            latest.all.extend(
                (latest.owners.len() + latest.scopes.len() > before).then_some((entry, facts)),
            );
        }
        latest.all.reverse();
        latest
    }

    /// The part of these facts that counts, or why their object cannot be read.
    pub fn read(&self, facts: &Facts, archive: &Archive) -> Result<Result<FactSet, String>> {
        let bytes = archive.object(&facts.object)?.map_err(|lost| lost.to_string());
        let set = bytes.and_then(|bytes| {
            serde_json::from_slice::<FactSet>(&bytes).map_err(|cause| cause.to_string())
        });
        Ok(set.map(|mut set| {
            set.records.retain(|(owner, _)| self.owners.get(owner) == Some(&&facts.object));
            set.findings.retain(|(scope, _)| self.scopes.get(scope) == Some(&&facts.object));
            set
        }))
    }

    /// Empties the owners and the services' scopes that only undone changes had filled. Other scopes follow their runs.
    pub fn emptied(&self, contents: &Contents) -> FactSet {
        let (mut owners, mut scopes) = (BTreeSet::new(), BTreeSet::new());
        for (_, entry, action) in contents.all_actions() {
            if let Action::Facts(facts) = action
                && contents.undone.contains(&entry.change)
            {
                owners.extend(facts.owners.iter().filter(|owner| !self.owners.contains_key(owner)));
                scopes.extend(facts.scopes.iter().filter(|scope| !self.scopes.contains_key(scope)));
            }
        }
        scopes.retain(|scope| matches!(scope, Scope::Service { .. }));
        FactSet {
            records: owners.into_iter().map(|owner| (owner.clone(), Vec::new())).collect(),
            findings: scopes.into_iter().map(|scope| (scope.clone(), Vec::new())).collect(),
        }
    }

    /// The owners and the scopes whose facts are in whole objects.
    pub fn intact(&self, archive: &Archive) -> Result<(HashSet<&'a String>, BTreeSet<&'a Scope>)> {
        let mut whole = HashSet::new();
        for (_, facts) in &self.all {
            whole.extend(archive.object(&facts.object)?.is_ok().then_some(&facts.object));
        }
        Ok((
            self.owners
                .iter()
                .filter(|(_, object)| whole.contains(**object))
                .map(|(owner, _)| *owner)
                .collect(),
            self.scopes
                .iter()
                .filter(|(_, object)| whole.contains(**object))
                .map(|(scope, _)| *scope)
                .collect(),
        ))
    }
}
