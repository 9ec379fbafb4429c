//! How much a fetch brings home. The figures are rough, and come from dry runs alone.

use driftbook_model::{
    Result, Work,
    units::{count, quantity},
};
use driftbook_openshift::{CiTable, Portion, RowCount, row_count};
use driftbook_remote::{BigQuery, Estimate, Source};
use serde::Serialize;
use ts_rs::TS;

use super::side_by_side::JOBS_AT_ONCE;
use crate::{Workbench, query::bound};

/// BigQuery's limit on one result, after its own compression.
const MAX_RESULT_BYTES: u64 = 10_000_000_000;
/// What JSON puts around each value, as in `{"v":"…"},`.
const JSON_BYTES_A_VALUE: u64 = 9;
/// Assumed: the store and the kept download together take a fifth of the bytes that BigQuery reads.
const COMPRESSION: u64 = 5;
/// No row of tests is narrower: its numbers, flags and time alone take 34 bytes, and each string two more.
const MIN_ROW_BYTES: u64 = 48;

/// Of the rows of tests. The other tables are small beside them.
#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct FetchSize {
    pub rows: u64,
    /// As JSON, before the network's compression.
    pub download_bytes: u64,
    /// The most that it takes while it runs.
    pub disk_bytes: u64,
    /// A job or a test is named, which lowers all of these by an amount that no dry run tells.
    pub is_filtered: bool,
    /// False where a day may pass BigQuery's limit, or the whole may not fit on the disk.
    pub fits: bool,
}

impl FetchSize {
    pub fn sentence(&self) -> String {
        let (about, fewer) = if self.is_filtered {
            ("At most", " Naming jobs or tests makes it less.")
        } else {
            ("About", "")
        };
        format!(
            "{about} {}: {} to download, and {} of disk.{fewer}",
            count(self.rows as usize, "row"),
            size(self.download_bytes),
            size(self.disk_bytes)
        )
    }
}

fn size(bytes: u64) -> String {
    quantity(bytes as f64, "B")
}

/// To two digits, which is as sure as it is.
fn rounded(rows: u64) -> u64 {
    let unit = 10_u64.pow(rows.max(10).ilog10() - 1);
    (rows + unit / 2) / unit * unit
}

impl Workbench {
    /// With a warning if it may not fit. None unless rows of tests are fetched and BigQuery can tell how many.
    pub(super) fn fetch_size(
        &self,
        name: &str,
        source: &Source,
        jobs: &[Portion],
        estimates: &[Estimate],
        work: &Work,
    ) -> Result<Option<(FetchSize, Option<String>)>> {
        let of_tests = jobs.iter().zip(estimates).filter(|(job, _)| job.table == CiTable::Junit);
        let scans: Option<Vec<_>> = of_tests.map(|(job, own)| Some((job, own.bytes()?))).collect();
        let scans = scans.unwrap_or_default();
        // One job's rows stand for all, in proportion to the bytes.
        let Some(&(sample, most)) = scans.iter().max_by_key(|(_, bytes)| *bytes) else {
            return Ok(None);
        };
        let Some(RowCount { sql, bindings, row_bytes }) = row_count(sample) else {
            return Ok(None);
        };
        let counted = BigQuery(self.connect(name, source, work)?).dry_run(
            bound("count", &sql, &bindings, name, source),
            true,
            work,
        );
        work.check()?;
        let Some(counted) = counted.ok().and_then(|estimate| estimate.bytes()) else {
            return Ok(None);
        };
        let width = (most / (counted / row_bytes).max(1)).max(MIN_ROW_BYTES);

        let as_json = |&(job, bytes): &(&Portion, u64)| {
            bytes.saturating_add(
                (bytes / width).saturating_mul(job.columns().len() as u64 * JSON_BYTES_A_VALUE),
            )
        };
        let total = |sizes: &mut dyn Iterator<Item = u64>| sizes.fold(0, u64::saturating_add);
        let mut downloads: Vec<_> = scans.iter().map(as_json).collect();
        downloads.sort_unstable();
        let bytes = total(&mut scans.iter().map(|(_, bytes)| *bytes));
        // A day lies on the disk as JSON until it is whole.
        let unpacked = total(&mut downloads.iter().rev().take(JOBS_AT_ONCE).copied());
        let disk_bytes = unpacked.saturating_add(bytes / COMPRESSION);
        let is_filtered =
            scans.iter().all(|(job, _)| job.only[1..].iter().any(|only| !only.is_empty()));
        let free = fs4::available_space(self.workspace.data_folder()).unwrap_or(u64::MAX);
        let obstacle = if is_filtered {
            None
        } else if most > MAX_RESULT_BYTES {
            Some(format!(
                "one day is {}, and BigQuery returns at most {} after compression",
                size(most),
                size(MAX_RESULT_BYTES)
            ))
        } else {
            (disk_bytes > free).then(|| format!("the disk has {} free", size(free)))
        };
        let fetch_size = FetchSize {
            rows: rounded(bytes / width),
            download_bytes: total(&mut downloads.into_iter()),
            disk_bytes,
            is_filtered,
            fits: obstacle.is_none(),
        };
        let warning = obstacle.map(|obstacle| {
            format!(
                "the rows may not fit: {obstacle}. Fetch daily counts (--detail counts), \
                 which BigQuery reduces before the download, or name a job or a test"
            )
        });
        Ok(Some((fetch_size, warning)))
    }
}
