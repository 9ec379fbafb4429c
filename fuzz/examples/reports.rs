//! Test reports, Prow's files, ClickHouse's artifacts and replies, and archives.
#![no_main]

use driftbook_clickhouse_review::{
    artifacts::{Artifact, read_artifacts},
    dashboard,
};
use driftbook_formats::{FORMATS, ProwRun, expand, is_archive, members};
use driftbook_fuzz::{assert_sound, read_as};
use driftbook_model::Signal;

const ARTIFACTS: [&str; 5] =
    ["left-raw.tsv", "metric-names.tsv", "query-profiles.tsv", "stacks.left.tsv", "job.log"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let formats = FORMATS.iter().filter(|format| format.signal == Signal::Test);
    read_as(bytes, &formats.map(|format| format.name).collect::<Vec<_>>());

    if let Ok(Ok(files)) = expand(bytes).map(|bytes| members(&bytes)) {
        assert!(files.is_sorted_by_key(|(name, _)| name));
    }
    if is_archive(bytes) {
        return;
    }

    let text = String::from_utf8_lossy(bytes);
    let bytes = text.as_bytes();
    // A form feed parts the files that are read together.
    let files = ARTIFACTS.into_iter().zip(bytes.split(|byte| *byte == 0x0c).cycle());
    let artifacts: Vec<_> =
        files.filter_map(|(name, bytes)| Artifact::recognise(name, bytes, true)).collect();
    let outcomes = read_artifacts(&artifacts);
    assert_eq!(outcomes.len(), artifacts.len());
    outcomes.iter().flat_map(|(_, parsed)| parsed).for_each(assert_sound);

    let Ok(reply) = serde_json::from_slice(bytes) else { return };
    let mut prow = ProwRun::default();
    ProwRun::FILES.iter().for_each(|name| drop(prow.add(name, bytes)));
    assert!(prow.describe("job/1").0.job.is_some());
    let _ = (dashboard::runs(&reply, 1), dashboard::rows(&reply, &[], &Default::default()));
    let _ = (dashboard::history(&reply, "points"), dashboard::history(&reply, "centerTrend"));
    let _ = (dashboard::coverage(&reply), dashboard::frames(&reply));
    let _ = (dashboard::collapsed(&reply), dashboard::shards(&reply));
});
