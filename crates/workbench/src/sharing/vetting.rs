//! What may travel, and what a pulled record must be like before it is believed.

use driftbook_archive::{Action, Archive, ContentId, Entry, Facts, Import, RunData};
use driftbook_formats::Format;
use driftbook_model::{Bisection, Measurements, Profile, Record, Result, Time};
use serde::{Deserialize, de::DeserializeOwned};

use crate::events::BISECTION_RECORD;

/// Of an entry, unpacked. That of an import of 100,000 files has about 100 MB.
pub const MAX_ENTRY_BYTES: u64 = 256_000_000;
const MAX_ID_LENGTH: usize = 64;
/// The change that keeps what the records that a limited pull left out say of commits. The remote has that already.
pub const LEFT_OUT_COMMITS: &str = "left-out-commits";

fn is_bisection(facts: &Facts) -> bool {
    facts.scopes.is_empty()
        && facts.owners.iter().all(|owner| owner.split(' ').next() == Some(BISECTION_RECORD))
}

/// Other facts are services' answers, or findings in the mirror's rows, and may have been paid for.
fn travels(action: &Action) -> bool {
    match action {
        Action::Import(_)
        | Action::Amend(_)
        | Action::Remove(_)
        | Action::Commits(_)
        | Action::Undo(_) => true,
        Action::Facts(facts) => is_bisection(facts),
        Action::Download(_) | Action::GiveUp(_) => false,
    }
}

/// How much of an entry is shared.
pub enum Shared {
    Whole,
    Part(Entry),
    Nothing,
}

impl Shared {
    pub fn of(entry: &Entry) -> Self {
        // Giving up on lost files removes their runs, which others may still have whole.
        let gives_up = entry.actions.iter().any(|action| matches!(action, Action::GiveUp(_)));
        if gives_up || entry.change.0 == LEFT_OUT_COMMITS || !entry.actions.iter().any(travels) {
            return Self::Nothing;
        }
        if entry.actions.iter().all(travels) {
            return Self::Whole;
        }
        let mut part = entry.clone();
        part.actions.retain(travels);
        Self::Part(part)
    }
}

pub fn imports(entry: &Entry) -> impl Iterator<Item = &Import> {
    entry.actions.iter().filter_map(|action| match action {
        Action::Import(import) => Some(import),
        _ => None,
    })
}

fn is_id(id: &str) -> bool {
    (1..=MAX_ID_LENGTH).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// The error completes a sentence that starts with the file's name.
pub fn read_entry(bytes: &[u8]) -> Result<Entry, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    if let Ok(Versioned { version }) = serde_json::from_slice(bytes)
        && version > Entry::VERSION
    {
        return Err(format!("has format version {version}, which needs a newer Driftbook"));
    }
    let entry: Entry = serde_json::from_slice(bytes)
        .map_err(|cause| format!("is no record of a change: {cause}"))?;
    // Every later change, of everyone, would be dated after it.
    if entry.at.micros() > Time::now().micros() + Time::MICROS_A_DAY {
        return Err(format!(
            "is dated {}, so its writer's clock or yours is wrong",
            entry.at.to_minute()
        ));
    }
    let has_ids =
        imports(&entry).flat_map(|import| &import.runs).all(|run| is_id(&run.described.id().0));
    if !is_id(&entry.change.0) || !has_ids {
        return Err("has an id that is not made of letters and digits".into());
    }
    let originals = imports(&entry).flat_map(|import| &import.originals);
    let unknown =
        originals.filter_map(|own| own.format.as_deref()).find(|name| Format::named(name).is_err());
    match unknown {
        Some(name) => {
            Err(format!("has a file in the format {name:?}, which this Driftbook does not read"))
        }
        None => Ok(entry),
    }
}

fn is_sound(profile: &Profile) -> bool {
    let Profile { sample_types, default_type, functions, stacks, labels, samples, call_graph } =
        profile;
    let is_stack = |stack: &[u32]| {
        !stack.is_empty() && stack.iter().all(|at| (*at as usize) < functions.len())
    };
    *default_type < sample_types.len()
        && call_graph.iter().all(|graph| graph.fits(functions.len(), sample_types.len()))
        && stacks.iter().all(|stack| is_stack(stack))
        && samples.iter().all(|sample| {
            (sample.stack as usize) < stacks.len()
                && (sample.labels as usize) < labels.len()
                && sample.values.len() == sample_types.len()
        })
}

fn parsed<T: DeserializeOwned>(archive: &Archive, object: &ContentId) -> Result<Option<T>> {
    Ok(archive.object(object)?.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()))
}

/// An original goes through its parser, as in any import. These objects go into the store as they are.
/// Gives the first that is not what the entry says.
pub fn unsound_object<'a>(entry: &'a Entry, archive: &Archive) -> Result<Option<&'a ContentId>> {
    #[derive(Deserialize)]
    struct Bisections {
        records: Vec<(String, Vec<Record>)>,
    }

    let mut snapshots = Vec::new();
    for run in imports(entry).flat_map(|import| &import.runs) {
        if let RunData::Snapshot { object, .. } = &run.data
            && !snapshots.contains(&object)
        {
            snapshots.push(object);
        }
    }
    for object in snapshots {
        let fits = |(data, records): &(Measurements, Vec<Record>)| {
            records.iter().all(|record| record.kind != BISECTION_RECORD)
                && match data {
                    Measurements::Profile(profile) => is_sound(profile),
                    Measurements::Benchmarks(all) => all.iter().all(|own| !own.values.is_empty()),
                    _ => true,
                }
        };
        if !parsed::<Vec<_>>(archive, object)?.is_some_and(|all| all.iter().all(fits)) {
            return Ok(Some(object));
        }
    }
    for action in &entry.actions {
        let Action::Facts(Facts { object, .. }) = action else { continue };
        let fits = |record: &Record| {
            record.kind == BISECTION_RECORD
                && serde_json::from_str::<Bisection>(&record.json).is_ok()
        };
        let all = parsed::<Bisections>(archive, object)?;
        if !all.is_some_and(|all| all.records.iter().flat_map(|(_, own)| own).all(fits)) {
            return Ok(Some(object));
        }
    }
    Ok(None)
}
