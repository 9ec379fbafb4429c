//! Asking the sources that cells wait for, under one price.

use driftbook_model::{Error, ErrorKind, Result, Work};
use driftbook_notebook::{Cell, Investigation};
use driftbook_remote::{Estimate, Price};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::reading::Reading;
use crate::{
    Ask, Confirm, Workbench,
    query::{Paid, Prepared, Target},
};

/// Which cells are to ask their source.
#[derive(Clone, Copy, Debug, Default, Deserialize, TS)]
pub struct RemoteCells {
    /// Without it, all that are not pinned.
    pub only: Option<usize>,
    /// Also those whose answer is cached.
    pub refresh: bool,
    /// The most dollars that the user agrees to, for all together.
    pub max_cost: Option<f64>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct NotebookPrice {
    pub total: Price,
    /// Each cell that would be asked, with its own price and its warnings.
    pub cells: Vec<String>,
}

struct Waiting {
    ask: Ask,
    prepared: Prepared,
    key: String,
    /// It has an estimate, and so will have an approval.
    is_paid: bool,
}

pub(super) fn not_run(source: &str, is_offline: bool) -> Error {
    let kind = if is_offline { ErrorKind::Unreachable } else { ErrorKind::Approval };
    Error::new(kind, format!("it has not been run on {source} with these parameters"))
        .help("run it first: that shows its price, and an export never pays")
}

impl Reading<'_> {
    pub(super) fn is_pinned(&self, index: usize) -> bool {
        let pin = self.cells[index].option("pin");
        pin.is_some_and(|pin| matches!(self.workbench.pinned(pin), Ok(Some(_))))
    }

    /// The SQL and query cells that are not pinned.
    pub(super) fn asking(&self) -> impl Iterator<Item = usize> {
        self.runnable().filter(|index| {
            matches!(self.cells[*index], Cell::Sql { .. } | Cell::Query { .. })
                && !self.is_pinned(*index)
        })
    }

    /// A cell that cannot be put into a question is passed over, and says why where it shows.
    fn waiting(
        &self,
        wanted: &RemoteCells,
    ) -> Result<(Vec<Waiting>, Vec<Estimate>, NotebookPrice)> {
        let (workbench, mut all, mut cells, mut estimates) =
            (self.workbench, Vec::<Waiting>::new(), Vec::new(), Vec::new());
        for index in self.runnable().filter(|index| wanted.only.is_none_or(|only| only == *index)) {
            let Ok((ask, prepared)) = self.prepared(index) else { continue };
            let ask = Ask { refresh: wanted.refresh, ..ask };
            let Target::Source { name, source } = &prepared.target else { continue };
            let key = prepared.bound(name, source).key;
            let is_cached = !wanted.refresh
                && (workbench.cached(&key, self.work)?.is_some()
                    || workbench.allows_stale
                        && workbench.earlier(&ask, &prepared, self.work)?.is_some());
            if is_cached
                || self.is_pinned(index) && wanted.only.is_none()
                || all.iter().any(|other| other.key == key)
            {
                continue;
            }
            let (preview, estimate) =
                workbench.preview_source(name, source, &prepared, &ask, self.work)?;
            if let Some(obstacle) = preview.obstacle {
                return Err(obstacle.within(format!("cell {}", self.label(index))));
            }
            let remarks: String =
                preview.remarks.iter().map(|remark| format!(" ({})", remark.message)).collect();
            cells.push(format!(
                "{} on {name}: {}{remarks}",
                self.label(index),
                preview.price.headline
            ));
            all.push(Waiting { ask, prepared, key, is_paid: estimate.is_some() });
            estimates.extend(estimate);
        }
        let total = if estimates.is_empty() {
            Price::free("Free", "")
        } else {
            workbench.policy()?.price(&estimates)
        };
        Ok((all, estimates, NotebookPrice { total, cells }))
    }
}

impl Workbench {
    /// What each cell that is not pinned asks.
    pub(crate) fn cell_questions(
        &self,
        investigation: &Investigation,
        work: &Work,
    ) -> Result<Vec<(Ask, Prepared)>> {
        let reading = Reading::new(self, investigation, work);
        let question = |index| {
            reading
                .prepared(index)
                .map_err(|error| error.within(format!("cell {}", reading.label(index))))
        };
        reading.asking().map(question).collect()
    }

    /// For each cell that has only an earlier answer, its name and the days that this covers.
    pub fn earlier_cells(&self, investigation: &Investigation, work: &Work) -> Result<Vec<String>> {
        let (reading, mut cells) = (Reading::new(self, investigation, work), Vec::new());
        for index in reading.asking() {
            let Ok((ask, prepared)) = reading.prepared(index) else { continue };
            let earlier = self.earlier(&ask, &prepared, work)?;
            cells.extend(
                earlier.map(|own| format!("Cell {}: {}", reading.label(index), own.sentence)),
            );
        }
        Ok(cells)
    }

    /// It bills nothing.
    pub fn price_cells(
        &self,
        investigation: &Investigation,
        wanted: &RemoteCells,
        work: &Work,
    ) -> Result<NotebookPrice> {
        Ok(Reading::new(self, investigation, work).waiting(wanted)?.2)
    }

    pub fn ask_cells(
        &self,
        investigation: &Investigation,
        wanted: &RemoteCells,
        work: &Work,
    ) -> Result<()> {
        self.ask_cells_confirming(investigation, wanted, &|_| None, work)
    }

    /// The gate is passed once, for the total, so many cheap cells need the same yes as one dear one.
    pub fn ask_cells_confirming(
        &self,
        investigation: &Investigation,
        wanted: &RemoteCells,
        confirm: Confirm<NotebookPrice>,
        work: &Work,
    ) -> Result<()> {
        let (waiting, estimates, price) =
            Reading::new(self, investigation, work).waiting(wanted)?;
        if waiting.is_empty() {
            return Ok(());
        }
        let consent = confirm(&price).or(wanted.max_cost);
        let spent = self
            .workspace
            .catalog(work)?
            .spent(&waiting.iter().map(|own| own.key.as_str()).collect::<Vec<_>>())?;
        let mut approvals = if estimates.is_empty() {
            Vec::new()
        } else {
            self.policy()?.approve(estimates, consent, spent)?
        }
        .into_iter();
        for Waiting { ask, prepared, key, is_paid } in waiting {
            match (&prepared.target, is_paid.then(|| approvals.next()).flatten()) {
                (Target::Source { name, source }, Some(approval)) => {
                    let paid = Paid {
                        workbench: self,
                        name,
                        source,
                        table: prepared.table_name(&key),
                        query: prepared.bound(name, source),
                    };
                    let _turn = self.workspace.take_turn(&key, work)?;
                    if (wanted.refresh || self.cached(&key, work)?.is_none())
                        && paid.adopt(work)?.is_none()
                    {
                        paid.pay(approval, work)?;
                    }
                }
                _ => drop(self.ask(&Ask { max_cost: Some(0.0), ..ask }, work)?),
            }
        }
        Ok(())
    }
}
