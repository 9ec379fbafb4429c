//! Comparisons that were saved. Their sides are kept and their findings follow, when runs or settings change.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use driftbook_analysis::Side;
use driftbook_formats::TableOptions;
use driftbook_model::{
    Chart, Digest, ErrorKind, Finding, Record, Result, RunId, RunInfo, Scope, Work,
};
use driftbook_store::Session;
use serde::{Deserialize, Serialize};

use super::{Options, sides::Sides};
use crate::{
    Workbench,
    import::Importer,
    index::{Change, SearchKind, Searched, Transaction},
    reading::{Batch, ReadRun},
    scan::regroup_stored,
};

const RECORD: &str = "saved_comparison";
/// For each saved comparison, a digest of what it last read.
const COMPARED: &str = "compared";

/// One signal of one comparison, so that saving the profiles of two commits leaves their benchmarks alone.
#[derive(Serialize, Deserialize)]
struct SavedComparison {
    /// Of its scope.
    id: String,
    /// Format 1 kept only which runs it read. Its findings stay as they are, and go when one of those does.
    #[serde(default)]
    rests_on: Vec<RunId>,
    definition: Option<Definition>,
}

#[derive(Serialize, Deserialize)]
struct Definition {
    /// The id from which its findings' ids derive.
    comparison: String,
    /// Each with its label.
    sides: [(String, Vec<RunId>); 2],
    /// The runs of a branch, where it was against that. They stay the same as the branch moves on.
    history: Option<Vec<RunId>>,
    options: Options,
}

impl SavedComparison {
    fn scope(&self) -> Scope {
        Scope::Comparison { id: self.id.clone() }
    }

    fn digest(&self, runs: &HashMap<&RunId, &RunInfo>, settings: &Digest) -> String {
        let sides = self
            .definition
            .iter()
            .flat_map(|own| own.sides.iter().map(|(_, ids)| ids).chain(&own.history));
        let state = |id| {
            serde_json::to_vec(&runs.get(id).map(|run| (run, &run.identity))).unwrap_or_default()
        };
        settings.clone().and_all(sides.flatten().chain(&self.rests_on).map(state)).id()
    }
}

fn by_id(runs: &[RunInfo]) -> HashMap<&RunId, &RunInfo> {
    runs.iter().map(|run| (&run.run_id, run)).collect()
}

/// Stores the runs that were read from files. Gives the stored id of each run of either side, by the one that it had.
fn store_runs(
    transaction: &mut Transaction,
    sides: Sides,
    table: &TableOptions,
) -> Result<[HashMap<RunId, RunId>; 2]> {
    let mut ids = [HashMap::new(), HashMap::new()];
    for ((side, mut provenances), ids) in
        [sides.base, sides.new].into_iter().zip(sides.provenances).zip(&mut ids)
    {
        ids.extend(side.runs.iter().map(|run| (run.info.run_id.clone(), run.info.run_id.clone())));
        let read = side.runs.into_iter().filter_map(|run| {
            Some(ReadRun { provenance: provenances.remove(&run.info.run_id)?, run })
        });
        let runs: Vec<_> = read.collect();
        let own: Vec<_> = runs.iter().map(|read| read.run.info.run_id.clone()).collect();
        if !runs.is_empty() {
            let stored = Importer::default().store(
                transaction,
                Batch { runs, commits: Vec::new() },
                table,
            )?;
            ids.extend(own.into_iter().zip(stored.into_iter().map(|(run, _)| run.run_id)));
        }
    }
    Ok(ids)
}

impl Workbench {
    /// The findings are changed to name the runs as they are stored.
    pub(super) fn save_comparison(
        &self,
        id: &str,
        sides: Sides,
        (options, table): (&Options, &TableOptions),
        findings: &mut [(Finding, Chart)],
        work: &Work,
    ) -> Result<()> {
        let runs_of = |side: &Side| {
            (
                side.label.clone(),
                Vec::from_iter(
                    side.runs.iter().map(|run| (run.info.signal, run.info.run_id.clone())),
                ),
            )
        };
        let (listed, history) = ([&sides.base, &sides.new].map(runs_of), sides.history.clone());
        let signals: BTreeSet<_> = listed[1].1.iter().map(|(signal, _)| *signal).collect();
        let change = Change::titled(match options.is_paired {
            true => format!("measure {} against {}", listed[1].0, listed[0].0),
            false => format!("compare {} with {}", listed[1].0, listed[0].0),
        });
        self.index.write(&change, work, |transaction| {
            let (session, ids) = (transaction.session, store_runs(transaction, sides, table)?);
            for (finding, chart) in findings.iter_mut() {
                let of_new = [&mut finding.at.run_id]
                    .into_iter()
                    .chain(&mut chart.after.runs)
                    .map(|run| (run, 1));
                for (run, side) in of_new.chain(chart.before.runs.iter_mut().map(|run| (run, 0))) {
                    *run = ids[side].get(run).unwrap_or(run).clone();
                }
            }
            let (runs, settings) = (session.runs()?, self.workspace.settings()?.search_digest()?);
            let (runs, mut digests) =
                (by_id(&runs), session.state::<BTreeMap<String, String>>(COMPARED)?);
            let of_format1 = session
                .findings()?
                .into_iter()
                .filter(|stored| stored.scope == Scope::Comparison { id: id.into() });
            let outdated: Vec<_> = of_format1
                .map(|stored| stored.finding)
                .filter(|own| signals.contains(&own.signal))
                .collect();
            if !outdated.is_empty() {
                session
                    .remove_findings(&Vec::from_iter(outdated.iter().map(|finding| &finding.id)))?;
                transaction.archive_findings(&Scope::Comparison { id: id.into() })?;
            }
            for signal in signals {
                let side = |at: usize| {
                    let own = listed[at].1.iter().filter(|(own, _)| *own == signal);
                    (listed[at].0.clone(), own.map(|(_, run)| ids[at][run].clone()).collect())
                };
                let is_own = |id: &&RunId| runs.get(id).is_some_and(|run| run.signal == signal);
                let history =
                    history.as_ref().map(|ids| ids.iter().filter(is_own).cloned().collect());
                let definition = Definition {
                    comparison: id.into(),
                    sides: [0, 1].map(side),
                    history,
                    options: options.clone(),
                };
                let saved = SavedComparison {
                    id: format!("{id} {signal}"),
                    rests_on: Vec::new(),
                    definition: Some(definition),
                };
                let own: Vec<_> = findings
                    .iter()
                    .filter(|(finding, _)| finding.signal == signal)
                    .cloned()
                    .collect();
                session.replace_findings(&saved.scope(), &own)?;
                digests.insert(saved.id.clone(), saved.digest(&runs, &settings));
                transaction.put_records(vec![(
                    format!("comparison {}", saved.id),
                    vec![Record::of(RECORD, &saved)],
                )])?;
            }
            session.set_state(COMPARED, &digests)?;
            regroup_stored(session).map(drop)
        })
    }

    /// None where its stored findings stay.
    fn compare_again(
        &self,
        saved: &SavedComparison,
        runs: &HashMap<&RunId, &RunInfo>,
        session: &Session,
    ) -> Result<Option<Vec<(Finding, Chart)>>> {
        let Some(Definition { comparison, sides: [base, new], history, options }) =
            &saved.definition
        else {
            return Ok((!saved.rests_on.iter().all(|id| runs.contains_key(id))).then(Vec::new));
        };
        let side = |(label, ids): &(String, Vec<RunId>)| {
            let left = ids
                .iter()
                .collect::<BTreeSet<_>>()
                .into_iter()
                .filter_map(|id| Some((*runs.get(id)?).clone()));
            session.load_all(left.collect()).map(|runs| Side { label: label.clone(), runs })
        };
        let sides = Sides {
            base: side(base)?,
            new: side(new)?,
            history: history.clone(),
            provenances: Default::default(),
        };
        match super::judge(
            &sides,
            options,
            Some(comparison),
            self.workspace.settings()?,
            Some(session),
        ) {
            Ok(judged) => Ok(Some(judged.found.findings)),
            // A side has lost its last run, or the sides no longer have anything in common.
            Err(error) if error.kind == ErrorKind::Input => Ok(Some(Vec::new())),
            Err(error) => Err(error),
        }
    }

    /// Makes each saved comparison again whose runs or settings have changed.
    pub(crate) fn refresh_comparisons(&self, work: &Work) -> Result<()> {
        let session = self.index.read(work)?;
        let (searched, saved) = (
            Searched::now(&session, &self.workspace)?,
            session.records::<SavedComparison>(RECORD, None)?,
        );
        let runs = if saved.is_empty() { Vec::new() } else { session.runs()? };
        let (runs, settings) = (by_id(&runs), self.workspace.settings()?.search_digest()?);
        let (last, mut digests, mut made) =
            (session.state::<BTreeMap<String, String>>(COMPARED)?, BTreeMap::new(), Vec::new());
        for (done, (_, own)) in saved.iter().enumerate() {
            work.advanced("Comparing again", done, saved.len());
            work.check()?;
            let digest = own.digest(&runs, &settings);
            if last.get(&own.id) != Some(&digest) {
                made.extend(
                    self.compare_again(own, &runs, &session)?
                        .map(|findings| (own.scope(), findings)),
                );
            }
            digests.insert(&own.id, digest);
        }
        // The saving of these was undone.
        let kept: HashSet<_> = saved.iter().map(|(_, own)| &own.id).collect();
        let scopes: BTreeSet<_> =
            session.findings()?.into_iter().map(|stored| stored.scope).collect();
        let undone = scopes
            .into_iter()
            .filter(|scope| matches!(scope, Scope::Comparison { id } if !kept.contains(id)));
        made.extend(undone.map(|scope| (scope, Vec::new())));
        drop(session);
        self.index.write(&Change::untitled(), work, |Transaction { session, .. }| {
            searched.mark(&[SearchKind::Comparisons], session, &self.workspace, || {
                made.iter()
                    .try_for_each(|(scope, findings)| session.replace_findings(scope, findings))?;
                session.set_state(COMPARED, &digests)?;
                if made.is_empty() { Ok(()) } else { regroup_stored(session).map(drop) }
            })
        })
    }
}
