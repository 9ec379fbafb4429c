//! A job's result, a page at a time. One page is downloaded while the one before it is read, and a download that
//! broke goes on after the last row that it kept.

use std::{
    mem,
    sync::mpsc::{self, Receiver, SyncSender},
    thread,
    time::Duration,
};

use driftbook_model::{Charge, Error, RecordSink, Result, Work};
use serde::Deserialize;
use serde_json::Value;

use super::{
    BigQuery, Fault, number,
    rows::{Row, Schema},
};
use crate::http::{Reply, unreachable};

const PAGE_ROWS: &str = "50000";
/// So many pages in a row that bring nothing, and promise more, will never end.
const MAX_EMPTY_PAGES: usize = 20;
pub(super) const PAID: &str =
    "the job is paid for. Asking again goes on with the download, and does not pay twice";

/// What a page says of the next.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Lead {
    job_complete: Option<bool>,
    page_token: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Page {
    schema: Value,
    total_rows: Value,
    rows: Option<Vec<Row>>,
}

/// BigQuery writes the token before the rows, so the next request need not wait until those are parsed.
fn early_lead(reply: &mut Reply) -> Option<Lead> {
    let start = reply.start();
    let before = start[..start.find("\"rows\"")?].trim_end().strip_suffix(',')?;
    let lead: Lead = serde_json::from_str(&format!("{before}}}")).ok()?;
    lead.page_token.is_some().then_some(lead)
}

/// How many rows are held, and how many the result has.
#[derive(Clone, Copy)]
struct Tally {
    received: u64,
    total: Option<u64>,
}

impl Tally {
    fn is_whole(self) -> bool {
        self.total.is_none_or(|total| total == self.received)
    }
}

fn incomplete(Tally { received, total }: Tally) -> Error {
    unreachable(format!(
        "BigQuery sent {received} rows of {}, so none were kept",
        total.unwrap_or(0)
    ))
    .help(PAID)
}

impl BigQuery {
    /// The inner error is BigQuery's own.
    pub(super) fn download(
        &self,
        charge: &Charge,
        sink: &mut dyn RecordSink,
        work: &Work,
    ) -> Result<Result<(), Fault>> {
        let mut start = sink.resume(&charge.job_id)?;
        loop {
            let tally = match self.download_from(start, charge, sink, work)? {
                Ok(tally) if !tally.is_whole() => tally,
                outcome => return Ok(outcome.map(drop)),
            };
            // Nothing tells which rows are missing or repeated.
            sink.restart()?;
            if mem::take(&mut start) == 0 {
                return Err(incomplete(tally));
            }
        }
    }

    fn download_from(
        &self,
        start: u64,
        charge: &Charge,
        sink: &mut dyn RecordSink,
        work: &Work,
    ) -> Result<Result<Tally, Fault>> {
        thread::scope(|scope| {
            let (sender, pages) = mpsc::sync_channel(0);
            let fetching = scope.spawn(move || self.fetch_pages(start, charge, &sender, work));
            let tally = self.read_pages(start, pages, sink, work)?;
            let fetched = fetching.join().map_err(|_| Error::other("the download failed"))?;
            Ok(fetched.map_err(|error| error.help(PAID))?.map(|()| tally))
        })
    }

    fn read_pages(
        &self,
        start: u64,
        pages: Receiver<Reply>,
        sink: &mut dyn RecordSink,
        work: &Work,
    ) -> Result<Tally> {
        let (mut known, mut total, mut received, mut empty) = (None, None, start, 0);
        for mut reply in pages {
            let page: Page = self.parsed(&mut reply).map_err(|error| error.help(PAID))?;
            drop(reply);
            let schema = match &mut known {
                Some(schema) => schema,
                None => {
                    let schema = known.insert(Schema::of(&page.schema)?);
                    sink.fields(schema.fields());
                    schema
                }
            };
            let rows = page.rows.unwrap_or_default();
            total = number(&page.total_rows).or(total);
            received += rows.len() as u64;
            empty = if rows.is_empty() { empty + 1 } else { 0 };
            if empty > MAX_EMPTY_PAGES {
                return Err(incomplete(Tally { received, total }));
            } else if total.is_some_and(|total| received > total) {
                break;
            }
            rows.into_iter().try_for_each(|row| sink.record(schema.values(row)?))?;
            let announced = total.unwrap_or(received);
            work.advanced("Downloading rows", received as usize, announced as usize);
        }
        Ok(Tally { received, total })
    }

    fn fetch_pages(
        &self,
        start: u64,
        charge: &Charge,
        pages: &SyncSender<Reply>,
        work: &Work,
    ) -> Result<Result<(), Fault>> {
        let (mut token, start) = (None::<String>, (start > 0).then(|| start.to_string()));
        loop {
            let query = [
                ("location", charge.location.as_deref()),
                ("maxResults", Some(PAGE_ROWS)),
                ("formatOptions.useInt64Timestamp", Some("true")),
                ("startIndex", start.as_deref().filter(|_| token.is_none())),
                ("pageToken", token.as_deref()),
            ];
            let path = [self.project(), "queries", &charge.job_id];
            let mut reply = match self.request(&path, &query, None, work)? {
                Ok(reply) => reply,
                Err(fault) => return Ok(Err(fault)),
            };
            let lead = early_lead(&mut reply).map_or_else(|| self.parsed(&mut reply), Ok)?;
            if lead.job_complete == Some(false) {
                self.0.http.pause(Duration::from_millis(200), work)?;
                continue;
            }
            let next = lead.page_token.filter(|next| !next.is_empty());
            if next.is_some() && next == token {
                return Err(unreachable("BigQuery sent one page twice, so no rows were kept"));
            }
            // The reader stops only for a fault, which it reports.
            if pages.send(reply).is_err() || next.is_none() {
                return Ok(Ok(()));
            }
            token = next;
        }
    }
}
