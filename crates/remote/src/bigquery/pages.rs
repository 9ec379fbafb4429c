//! A job's result, a page at a time. One page is downloaded while the one before it is read.

use std::{
    sync::mpsc::{self, SyncSender},
    thread,
    time::Duration,
};

use driftbook_model::{Charge, Error, RecordSink, Result, Work};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{BigQuery, Fault, number, rows::Schema};
use crate::http::unreachable;

const PAGE_ROWS: &str = "50000";
/// So many pages in a row that bring nothing, and promise more, will never end.
const MOST_EMPTY_PAGES: usize = 20;
pub(super) const PAID: &str =
    "the job is paid for. Asking again downloads its result, and does not pay twice";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Page {
    job_complete: Option<bool>,
    schema: Value,
    total_rows: Value,
    page_token: Option<String>,
    rows: Option<Vec<Box<RawValue>>>,
}

impl BigQuery {
    /// The inner error is BigQuery's own.
    pub(super) fn download(
        &self,
        charge: &Charge,
        sink: &mut dyn RecordSink,
        work: &Work,
    ) -> Result<Result<(), Fault>> {
        thread::scope(|scope| {
            let (sender, pages) = mpsc::sync_channel(0);
            let fetching = scope.spawn(move || self.fetch_pages(charge, &sender, work));
            let mut known = None;
            for page in pages {
                let schema = match &mut known {
                    Some(schema) => schema,
                    None => {
                        let schema = known.insert(Schema::of(&page.schema)?);
                        sink.fields(schema.fields());
                        schema
                    }
                };
                for row in page.rows.into_iter().flatten() {
                    sink.record(schema.values(&row)?)?;
                }
            }
            fetching.join().map_err(|_| Error::other("the download failed").help(PAID))?
        })
    }

    fn fetch_pages(
        &self,
        charge: &Charge,
        pages: &SyncSender<Page>,
        work: &Work,
    ) -> Result<Result<(), Fault>> {
        let (mut token, mut total, mut received, mut empty) = (None::<String>, None, 0, 0);
        loop {
            let query = [
                ("location", charge.location.as_deref()),
                ("maxResults", Some(PAGE_ROWS)),
                ("formatOptions.useInt64Timestamp", Some("true")),
                ("pageToken", token.as_deref()),
            ];
            let answer =
                self.call(&[self.project(), "queries", &charge.job_id], &query, None, work);
            let mut page: Page = match answer.map_err(|error| error.help(PAID))? {
                Ok(page) => page,
                Err(fault) => return Ok(Err(fault)),
            };
            if page.job_complete == Some(false) {
                self.0.http.pause(Duration::from_millis(200), work)?;
                continue;
            }
            let rows = page.rows.as_ref().map_or(0, Vec::len) as u64;
            total = number(&page.total_rows).or(total);
            (received, empty) = (received + rows, if rows == 0 { empty + 1 } else { 0 });
            let next = page.page_token.take().filter(|next| !next.is_empty());
            let is_stuck = next.is_some()
                && (next == token
                    || empty > MOST_EMPTY_PAGES
                    || total.is_some_and(|total| received > total));
            if is_stuck || (next.is_none() && total.is_some_and(|total| total != received)) {
                let message = format!(
                    "BigQuery sent {received} rows of {}, so none were kept",
                    total.unwrap_or(0)
                );
                return Err(unreachable(message).help(PAID));
            }
            work.advanced(
                "Downloading rows",
                received as usize,
                total.unwrap_or(received) as usize,
            );
            // The reader stops only for an error, which it reports.
            if pages.send(page).is_err() || next.is_none() {
                return Ok(Ok(()));
            }
            token = next;
        }
    }
}
