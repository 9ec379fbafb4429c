//! Lists of records as tables, for CSV, Markdown and the terminal.

use std::collections::HashMap;

use driftbook_model::{Column, ColumnKind, Commit, Event, Row, RunInfo};
use driftbook_notebook::Excerpt;
use driftbook_openshift::Held;
use serde::Serialize;
use serde_json::Value;

use crate::{Cached, Charge, TriagedFinding};

/// The fields that are named, with spaces between them. A path such as `at/commit` is the column `at_commit`.
pub fn table_of<T: Serialize>(records: &[T], fields: &str) -> Excerpt {
    let fields: Vec<_> = fields.split_whitespace().collect();
    let records: Vec<_> =
        records.iter().map(|record| serde_json::to_value(record).unwrap_or_default()).collect();
    let value = |record: &Value, field: &str| {
        record.pointer(&format!("/{field}")).cloned().unwrap_or_default()
    };
    let column = |field: &&str| {
        let kind = match records
            .iter()
            .map(|record| value(record, field))
            .find(|value| !value.is_null())
        {
            Some(Value::Number(_)) => ColumnKind::Number,
            Some(Value::Bool(_)) => ColumnKind::Boolean,
            Some(Value::Array(_) | Value::Object(_)) => ColumnKind::Json,
            _ => ColumnKind::Text,
        };
        Column::new(&field.replace('/', "_"), kind)
    };
    let row = |record: &Value| -> Row {
        let text = |field: &&str| match value(record, field) {
            Value::Null => None,
            Value::String(text) => Some(text),
            other => Some(other.to_string()),
        };
        fields.iter().map(text).collect()
    };
    Excerpt {
        columns: fields.iter().map(column).collect(),
        rows: records.iter().map(row).collect(),
        total: records.len(),
    }
}

pub fn findings_table(findings: &[TriagedFinding]) -> Excerpt {
    #[derive(Serialize)]
    struct Described<'a> {
        #[serde(flatten)]
        finding: &'a TriagedFinding,
        commit: Option<Commit>,
    }

    fn described(finding: &TriagedFinding) -> Described<'_> {
        Described {
            finding,
            commit: finding.finding.at.commit.as_ref().map(|id| finding.finding.commit(id)),
        }
    }

    let fields = "id signal subject metric unit kind change severity confidence before after delta at/commit at/time \
                  tags triage triage_note summary verdict next_step evidence group recovered triage_link commit/subject commit/author";
    table_of(&Vec::from_iter(findings.iter().map(described)), fields)
}

/// As [`findings_table`], with each finding's event, owners and quarantine in further columns.
pub fn findings_with_events_table(findings: &[TriagedFinding], events: &[Event]) -> Excerpt {
    let by_finding: HashMap<_, _> =
        events.iter().flat_map(|event| event.findings.iter().map(move |id| (id, event))).collect();
    let mut table = findings_table(findings);
    let names = ["event_id", "event_title", "event_section", "owners", "quarantined_until"];
    table.columns.extend(names.map(|name| Column::new(name, ColumnKind::Text)));
    for (row, one) in table.rows.iter_mut().zip(findings) {
        let cells = |own: &&Event| [own.id.clone(), own.title.clone(), own.section.to_string()];
        let cells = by_finding.get(&one.finding.id).map(cells);
        row.extend(cells.map_or([None, None, None], |cells| cells.map(Some)));
        row.extend([
            Some(one.owners.join(" ")),
            one.quarantine.as_ref().map(|own| own.until.to_string()),
        ]);
    }
    table
}

pub fn runs_table(runs: &[RunInfo]) -> Excerpt {
    let fields = "run_id signal format source label commit_sha commit_time branch started_at \
                  job url tags items missing_files state role commit/subject commit/author machine/cpu machine/cores machine/system";
    table_of(runs, fields)
}

pub fn charges_table(charges: &[Charge]) -> Excerpt {
    table_of(charges, "started_at source query job_id estimated_bytes max_bytes billed_bytes usd")
}

pub fn cache_table(entries: &[Cached]) -> Excerpt {
    table_of(entries, "name source rows size billed_bytes usd ran_at parameters sql")
}

pub fn mirror_table(held: &[Held]) -> Excerpt {
    table_of(held, "table days only detail fetched_at")
}
