//! The rest of the upgrade from format 1, after its store has been migrated and copied to the archive.
//!
//! Its journal named each fetch into the mirror, and each import with its paths. The latter matter only where the
//! store was lost before the upgrade.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    path::PathBuf,
};

use driftbook_analysis::regroup;
use driftbook_archive::{Action, ContentId, Download};
use driftbook_formats::{FileMetadata, Format, TableOptions};
use driftbook_model::{
    Chart, Finding, IoContext, Measurements, Record, Result, Run, RunFile, RunId, RunIdentity,
    RunInfo, Scope, SeriesKey, Signal, Tags, Time, Work,
};
use driftbook_store::Session;
use serde::Deserialize;
use serde_json::Value;
use toml_edit::{Array, value};

use super::{
    Change, Index, Searched,
    facts::FactSet,
    transaction::{import_of, keep_files},
};
use crate::{
    reading::{CiJob, Provenance, ReadRun, Reader, RunDetails},
    workspace::files,
};

/// The entry that the migration leaves in a store with anything in it.
pub(super) const MARK: &str = "format 1";
/// Format 1 gave hosts series of their own where they had so many runs each on average.
const RUNS_A_HOST: usize = 3;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Step {
    Imported(Box<Imported>),
    Removed {
        runs: Vec<RunId>,
    },
    GivenUp {
        keys: Vec<String>,
    },
    Mirrored {
        portion: Value,
        file: String,
        fetched_at: Time,
    },
    Answered {
        records: Vec<(String, Vec<Record>)>,
        findings: Option<(String, Vec<(Finding, Chart)>)>,
    },
    Reviewed {
        pr: u64,
    },
}

#[derive(Deserialize)]
struct Imported {
    paths: Vec<PathBuf>,
    format: Option<String>,
    details: RunDetails,
    table: TableOptions,
    ci: Option<FileMetadata>,
    runs: Vec<RunInfo>,
}

impl Index {
    fn journal(&self) -> PathBuf {
        self.workspace.data_folder().join("journal")
    }

    pub(super) fn has_journal(&self) -> bool {
        self.journal().is_dir()
    }

    pub(super) fn retire_journal(&self) -> Result<()> {
        if !self.has_journal() {
            return Ok(());
        }
        let backup =
            self.journal().with_added_extension(format!("v1.{}.backup", Time::now().micros()));
        fs::rename(self.journal(), backup).cannot("move", &self.journal())
    }

    /// Archives what the journal has and the archive lacks. Gives the entries whose rows a surviving store has already.
    pub(super) fn convert_journal(&self, has_store: bool, work: &Work) -> Result<Vec<ContentId>> {
        let mut steps = Vec::new();
        for (_, path) in files::list(&self.journal(), "json") {
            match serde_json::from_slice::<Step>(&fs::read(&path).cannot("read", &path)?) {
                Ok(step) => steps.push(step),
                Err(_) if has_store => (),
                Err(cause) => {
                    self.notice(format!("{} is damaged, and was left out: {cause}", path.display()))
                }
            }
        }
        if steps.is_empty() {
            return Ok(Vec::new());
        }
        let contents = self.archive.contents()?;
        let (mut wanted, mut given_up) = (HashMap::new(), Vec::new());
        for step in &steps {
            match step {
                Step::Imported(imported) => {
                    wanted.extend(imported.runs.iter().map(|run| (&run.run_id, run)))
                }
                Step::Removed { runs } => runs.iter().for_each(|id| _ = wanted.remove(id)),
                Step::GivenUp { keys } => given_up.extend(keys),
                _ => (),
            }
        }
        contents.runs().keys().for_each(|id| _ = wanted.remove(*id));
        // An upgrade that was stopped has archived some already.
        let archived: HashMap<_, _> = (contents.all_actions())
            .filter_map(|(id, _, action)| {
                if let Action::Download(own) = action {
                    Some(((&own.file, own.fetched_at), id))
                } else {
                    None
                }
            })
            .collect();

        let (change, mut latest, mut loaded) = (Change::untitled(), contents.latest(), Vec::new());
        let mut append = |action: Action| {
            let entry = change.entry(vec![action], latest);
            latest = Some(entry.at);
            self.archive.append(&entry)
        };
        for (done, step) in steps.iter().enumerate() {
            work.advanced("Upgrading the workspace", done, steps.len());
            match step {
                Step::Imported(imported) => {
                    let own: Vec<_> = imported.runs.iter().filter_map(|run| wanted.remove(&run.run_id)).collect();
                    if !own.is_empty() {
                        append(self.import_again(imported, &own, work)?)?;
                    }
                }
                Step::Mirrored { file, .. } if given_up.iter().any(|key| key.starts_with(file)) => (),
                Step::Mirrored { portion, file, fetched_at } => {
                    let download = Download { file: file.clone(), fetched_at: *fetched_at, portion: portion.clone() };
                    let id = archived.get(&(file, *fetched_at)).map_or_else(|| append(Action::Download(download)), |id| Ok((*id).clone()))?;
                    loaded.extend(has_store.then_some(id));
                }
                Step::Answered { records, findings } if !has_store => {
                    let findings = findings.iter().map(|(name, own)| (Scope::Service { name: name.clone() }, own.clone()));
                    let facts = FactSet { records: records.clone(), findings: findings.collect() };
                    facts.archive(&self.archive)?.map(&mut append).transpose()?;
                }
                Step::Reviewed { pr } if !has_store => self.notice(format!(
                    "The review of PR {pr} was in the lost store. `driftbook --offline review {pr}` makes it again from its downloads."
                )),
                _ => (),
            }
        }
        Ok(loaded)
    }

    /// A run whose file is gone or has changed is archived without one, so that it is reported as lacking.
    fn import_again(
        &self,
        imported: &Imported,
        wanted: &[&RunInfo],
        work: &Work,
    ) -> Result<Action> {
        let reader = Reader {
            format: imported.format.as_deref().map(Format::named).transpose()?,
            details: imported.details.clone(),
            table: imported.table.clone(),
            ci: imported.ci.clone().map(|metadata| CiJob { metadata, ..CiJob::default() }),
            history_in: None,
            keeps_originals: true,
        };
        let paths = imported.paths.iter().map(|path| self.workspace.root().join(path));
        let (read, _) = reader.read_all(
            &Vec::from_iter(paths.filter(|path| path.is_file() || path.is_dir())),
            work,
        )?;
        let mut read: HashMap<_, _> =
            read.into_iter().map(|read| (read.provenance.format1_id.clone(), read)).collect();
        let again = |old: &&RunInfo| {
            let ReadRun { run, provenance } = read.remove(&old.run_id).unwrap_or_else(|| {
                let files = vec![RunFile { name: old.source.clone(), digest: String::new() }];
                let run = Run {
                    info: (*old).clone(),
                    files,
                    data: Measurements::Artifact(0),
                    records: Vec::new(),
                };
                let provenance = Provenance {
                    projects: Default::default(),
                    parts: Vec::new(),
                    originals: Vec::new(),
                    commit: None,
                    format1_id: old.run_id.clone(),
                };
                ReadRun { run, provenance }
            });
            let RunInfo { identity, machine, role, .. } = run.info;
            let info = RunInfo {
                identity: RunIdentity { anchor: Some(old.anchor().into()), ..identity },
                machine,
                role,
                ..(*old).clone()
            };
            (Run { info, ..run }, provenance)
        };
        let (runs, provenances): (Vec<_>, Vec<_>) = wanted.iter().map(again).unzip();
        let (action, files) = import_of(&runs, &provenances, &imported.table)?;
        keep_files(&self.archive, &files).map(|()| action)
    }

    /// The inbox stays as it was, and gains only the details of its commits.
    pub(super) fn finish_upgrade(&self, session: &Session) -> Result<()> {
        let runs = session.runs()?;
        self.keep_series_of_hosts(&runs)?;
        let stored: Vec<_> = session.findings()?.into_iter().map(|stored| stored.finding).collect();
        let mut findings = stored.clone();
        regroup(&mut findings, &runs);
        for (new, old) in findings.iter_mut().zip(stored) {
            (new.group, new.evidence) = (old.group, old.evidence);
        }
        session.update_findings(&Vec::from_iter(&findings))?;
        // Settings that cannot be read are reported by whatever needs them, and must not stop the upgrade.
        Searched::mark_all(session, &self.workspace).ok();
        self.notice(
            "This workspace was upgraded to format 2, and its runs were copied to the archive. \
             The findings are as the last scan left them, until the next import or scan."
                .into(),
        );
        Ok(())
    }

    /// Format 1 decided from the stored runs whether hosts divide a series. The settings say so now.
    fn keep_series_of_hosts(&self, runs: &[RunInfo]) -> Result<()> {
        let mut places = BTreeMap::<Tags, Vec<(&String, bool)>>::new();
        for run in runs.iter().filter(|run| run.signal == Signal::Benchmark) {
            let Some(host) = run.tags.get(SeriesKey::HOST) else { continue };
            let mut place = run.place();
            place.remove(SeriesKey::HOST);
            places.entry(place).or_default().push((host, run.machine.host.is_some()));
        }
        let (mut hosts, mut tag_divided, mut tag_did_not) = (BTreeSet::new(), false, false);
        for runs in places.into_values() {
            let names: BTreeSet<_> = runs.iter().map(|(host, _)| *host).collect();
            let divided = runs.len() >= RUNS_A_HOST * names.len();
            for (host, is_recorded) in runs.into_iter().filter(|_| names.len() > 1) {
                match (is_recorded, divided) {
                    (true, true) => _ = hosts.insert(host.as_str()),
                    (true, false) => (),
                    (false, true) => tag_divided = true,
                    (false, false) => tag_did_not = true,
                }
            }
        }
        let ignored = (tag_did_not && !tag_divided && hosts.is_empty()).then_some(SeriesKey::HOST);
        for (key, list) in
            [("hosts", Array::from_iter(hosts)), ("ignore_tags", Array::from_iter(ignored))]
        {
            if !list.is_empty() {
                self.notice(format!("[series] {key} was set in driftbook.toml, so that each series keeps the runs that it had."));
                self.workspace.edit_settings("series", |series| {
                    _ = series.entry(key).or_insert(value(list))
                })?;
            }
        }
        Ok(())
    }
}
