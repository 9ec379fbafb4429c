#![allow(clippy::unwrap_used)]

use driftbook_model::{Column, ColumnKind};
use driftbook_openshift::{CiTable, Detail, HeldSlice, Holdings, Portion};

fn portion(table: CiTable, days: [&str; 2], releases: &[&str]) -> Portion {
    let [first, last] = days.map(|day| format!("2026-05-{day}").parse().unwrap());
    let only = [releases.iter().map(ToString::to_string).collect(), Vec::new(), Vec::new()];
    Portion {
        dataset: "us".into(),
        table,
        of_presubmits: false,
        days: Some((first, last)),
        only,
        detail: table.detail_of(""),
    }
}

fn holding(portion: &Portion, fetched_at: &str) -> Holdings {
    let fetched_at = format!("2026-05-{fetched_at}").parse().unwrap();
    let held = |slice| HeldSlice {
        dataset: "us".into(),
        table: portion.table,
        of_presubmits: false,
        lacks_content: false,
        slice,
        detail: portion.detail,
        fetched_at,
    };
    Holdings::new(portion.slices().into_iter().map(held).collect())
}

#[test]
fn only_the_missing_days_and_releases_are_fetched_and_a_day_that_was_not_over_is_missing() {
    let held = holding(&portion(CiTable::Junit, ["03", "06"], &["4.22"]), "06 23:59");
    let wanted = portion(CiTable::Junit, ["01", "07"], &["4.21", "4.22"]);
    assert!(
        held.vouch_for(&[portion(CiTable::Junit, ["03", "06"], &["4.22"])])
            .unwrap_err()
            .message
            .ends_with("for 2026-05-06 (release 4.22)")
    );
    let both: &[&str] = &["4.21", "4.22"];
    let expected = [(["01", "02"], both), (["03", "05"], &["4.21"]), (["06", "07"], both)];
    assert_eq!(
        held.missing(&[wanted.clone(), wanted]),
        expected.map(|(days, releases)| portion(CiTable::Junit, days, releases))
    );
}

#[test]
fn runs_that_may_have_ended_since_are_fetched_again_when_the_range_grows() {
    let held = || holding(&portion(CiTable::Jobs, ["01", "05"], &[]), "06 00:30");
    assert_eq!(held().missing(&[portion(CiTable::Jobs, ["01", "05"], &[])]), []);
    assert_eq!(
        held().missing(&[portion(CiTable::Jobs, ["01", "07"], &[])]),
        [portion(CiTable::Jobs, ["04", "07"], &[])]
    );
}

#[test]
fn messages_that_were_fetched_without_their_text_answer_with_a_note_and_are_fetched_again() {
    let wanted =
        [Portion { detail: Detail::Messages, ..portion(CiTable::Junit, ["01", "02"], &[]) }];
    let after_loading = |name: &str| {
        let column = Column { name: name.into(), kind: ColumnKind::Text };
        let update =
            wanted[0].update(Vec::new(), &[column], "2026-05-09".parse().unwrap()).unwrap();
        let held = Holdings::new(HeldSlice::all(update.held).unwrap());
        let notes = held.vouch_for(&wanted).unwrap();
        (update.columns.contains(&"failure_content"), notes.len(), held.missing(&wanted))
    };
    assert_eq!(after_loading("failure_message"), (false, 1, wanted.to_vec()));
    assert_eq!(after_loading("failure_content"), (true, 0, Vec::new()));
}
