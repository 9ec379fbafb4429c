//! Results that are frozen. A cell names its pin in the file, and the pin lies under `results/pins/`.

use std::{fmt::Display, path::PathBuf};

use driftbook_model::{Digest, Error, ErrorKind, Remedy, Result, Time, Work, units::count};
use driftbook_notebook::{Cell, Investigation, test_trend_svg, trend_svg};
use serde::Serialize;
use ts_rs::TS;

use super::{CellResult, Shown, reading::Reading};
use crate::{Answer, OpenInvestigation, Workbench, query::Target, workspace::files};

/// How a cell's result now differs from its pinned one.
#[derive(Clone, Debug, Serialize, TS)]
pub struct PinChange {
    pub cell: String,
    pub is_same: bool,
    pub summary: String,
    /// Of a table: the rows that went and those that came.
    pub rows: Option<Answer>,
    /// Of anything else: the lines of its report that did, each after `-` or `+`.
    pub lines: Vec<String>,
    /// Why it could not be run again.
    pub failure: Option<Error>,
}

pub(super) fn pin_id(json: &str) -> String {
    Digest::of("pin").and(json).id()
}

fn without_pins(investigation: &Investigation, is_picked: impl Fn(usize) -> bool) -> Investigation {
    let mut unpinned = investigation.clone();
    for (_, cell) in unpinned.cells.iter_mut().enumerate().filter(|(index, _)| is_picked(*index)) {
        *cell = cell.clone().with_option("pin", None);
    }
    unpinned
}

/// Running the investigation would pass over a pinned cell.
fn advised(error: Error) -> Error {
    match error.kind {
        ErrorKind::Approval => error.help(Remedy::PriceCell),
        _ => error,
    }
}

impl Reading<'_> {
    /// With its table kept for good. Gives its id, and its text.
    pub(super) fn frozen(&self, mut result: CellResult) -> Result<(String, String)> {
        if let Shown::Table { answer } = &mut result.shown {
            (answer.result, answer.table) =
                (self.workbench.workspace.results().pin(&answer.result)?, None);
        }
        let json = serde_json::to_string(&CellResult { is_pinned: true, ..result })
            .map_err(Error::other)?;
        Ok((pin_id(&json), json))
    }

    /// Of a cell that has no pin.
    fn pin(&self, index: usize) -> Result<String> {
        let result = self.result(index)?;
        if let Some(why) = &result.stale {
            return Err(Error::input(format!("a stale result is not pinned. {why}")));
        }
        self.keep_pin(result)
    }

    fn keep_pin(&self, result: CellResult) -> Result<String> {
        let (id, json) = self.frozen(result)?;
        files::create_unless_present(&self.workbench.pin_path(&id)?, &json).map(|_| id)
    }

    /// The cell with this name or number.
    pub(super) fn labelled(&self, label: &str) -> Result<usize> {
        let is_it = |index: &usize| {
            self.label(*index).eq_ignore_ascii_case(label) || (index + 1).to_string() == label
        };
        let labels: Vec<_> = self.runnable().map(|index| self.label(index)).collect();
        self.runnable().find(is_it).ok_or_else(|| {
            Error::input(format!("there is no cell {label} with a result"))
                .help(format!("there are {}", labels.join(", ")))
        })
    }

    /// Each is a name or a number. None is all for which `is_wanted` holds.
    fn picked(&self, labels: &[String], is_wanted: impl Fn(usize) -> bool) -> Result<Vec<usize>> {
        if labels.is_empty() {
            Ok(self.runnable().filter(|index| is_wanted(*index)).collect())
        } else {
            labels.iter().map(|label| self.labelled(label)).collect()
        }
    }

    /// Where the id of the pin that a cell last lost is noted.
    fn unpinned_path(&self, open: &OpenInvestigation, index: usize) -> PathBuf {
        let file = open.path.canonicalize().unwrap_or(open.path.clone());
        let name = self.cells[index].name().map_or_else(|| self.question(index), String::from);
        let id = Digest::of("unpinned").and(file.as_os_str().as_encoded_bytes()).and(name).id();
        self.workbench.pins_folder().join(id).with_extension("unpinned")
    }

    /// A source behind the cell whose cached answer is no newer than this, and so can show no change.
    fn not_asked_since(&self, index: usize, time: Time) -> Result<Option<String>> {
        for cell in self.with_upstream(index) {
            if let Ok((_, prepared)) = self.prepared(cell)
                && let Target::Source { name, .. } = prepared.target
                && self.live(cell)?.time <= time
            {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    fn pinned_among(&self, labels: &[String]) -> Result<Vec<usize>> {
        self.picked(labels, |index| self.cells[index].option("pin").is_some())
    }

    fn change(&self, index: usize) -> Result<PinChange> {
        let pinned = self.cells[index]
            .option("pin")
            .map(|pin| self.workbench.pinned(pin))
            .transpose()?
            .flatten();
        let pinned =
            pinned.ok_or_else(|| Error::input("it has no pinned result in this workspace"))?;
        let (now, since) = (self.live(index)?, format!("since {} UTC", pinned.time.to_minute()));
        if let Some(why) = &now.stale {
            return Err(Error::input(format!(
                "there is no current result to hold against the pinned one. {why}"
            )));
        }
        let (mut rows, mut lines) = (None, Vec::new());
        let (gone, came, noun) = match (&pinned.shown, &now.shown) {
            (Shown::Table { answer: old }, Shown::Table { answer: new })
                if old.columns == new.columns =>
            {
                let (result, gone, came) = self.workbench.workspace.results().difference(
                    &old.result,
                    &new.result,
                    self.work,
                )?;
                rows =
                    Some(self.workbench.answer(result, now.time, "pinned against now".into())?)
                        .filter(|answer| answer.rows > 0);
                (gone, came, "row")
            }
            _ => {
                let [old, new] = [&pinned, &now].map(|result| self.outline(result));
                let (old, new) = (old?, new?);
                let only = |own: &[String], other: &[String], sign: &str| {
                    own.iter()
                        .filter(|line| !other.contains(line))
                        .map(|line| format!("{sign} {line}"))
                        .collect::<Vec<_>>()
                };
                let (gone, came) = (only(&old, &new, "-"), only(&new, &old, "+"));
                lines = [gone.as_slice(), &came].concat();
                (gone.len(), came.len(), "line")
            }
        };
        let summary = match gone + came {
            0 => format!("Nothing has changed {since}"),
            _ => format!("{} went and {came} came {since}", count(gone, noun)),
        };
        let unasked = self.not_asked_since(index, pinned.time)?.map(|source| {
            format!(", but {source} has not been asked again. A refresh does that, at its price")
        });
        Ok(PinChange {
            cell: self.label(index),
            is_same: gone + came == 0,
            summary: summary + &unasked.unwrap_or_default() + ".",
            rows,
            lines,
            failure: None,
        })
    }
}

impl Workbench {
    pub(super) fn pin_path(&self, id: &str) -> Result<PathBuf> {
        files::named(&self.pins_folder(), id, "json")
    }

    fn pins_folder(&self) -> PathBuf {
        self.workspace.data_folder().join("results").join("pins")
    }

    pub(crate) fn broken_pins(&self) -> Vec<Error> {
        let ids = files::list(&self.pins_folder(), "json").into_iter();
        ids.filter_map(|(id, _)| self.pinned(&id).err()).collect()
    }

    /// None where this workspace lacks it, as a clone does.
    pub(super) fn pinned(&self, id: &str) -> Result<Option<CellResult>> {
        let path = self.pin_path(id)?;
        let damaged = |cause: &dyn Display| {
            Error::input(format!("{} is damaged: {cause}", path.display()))
                .help("remove that file, and then pin the cell or unpack its bundle again")
        };
        let Some(json) = files::read(&path)? else { return Ok(None) };
        let pinned: CellResult = serde_json::from_str(&json).map_err(|cause| damaged(&cause))?;
        match &pinned.shown {
            Shown::Table { answer } if self.workspace.results().size(&answer.result).is_none() => {
                Err(damaged(&format!("its rows, in {}.parquet, are gone", answer.result)))
            }
            _ => Ok(Some(pinned)),
        }
    }

    pub(crate) fn pinned_trend_svg(&self, id: &str) -> Result<String> {
        match self.pinned(id)?.map(|pinned| pinned.shown) {
            Some(Shown::Trend { trend }) => Ok(trend_svg(&trend)),
            Some(Shown::TestTrend { trend }) => Ok(test_trend_svg(&trend)),
            _ => Err(Error::input("this workspace has no such pinned trend")),
        }
    }

    /// For cells that ask the same as before in other words. Each pin that `was_current` is so again.
    pub(super) fn carry_pins(
        &self,
        reworded: &mut Investigation,
        was_current: &dyn Fn(usize, &CellResult) -> bool,
        work: &Work,
    ) -> Result<()> {
        let before = reworded.clone();
        let reading = Reading::new(self, &before, work);
        for (index, cell) in reworded.cells.iter_mut().enumerate() {
            let Some(Ok(Some(pinned))) = cell.option("pin").map(|id| self.pinned(id)) else {
                continue;
            };
            let question = reading.question(index);
            if pinned.question != question && was_current(index, &pinned) {
                let id = reading.keep_pin(CellResult { question, ..pinned })?;
                *cell = cell.clone().with_option("pin", Some(&id));
            }
        }
        Ok(())
    }

    /// Freezes what the cell shows now, and gives the id that its `pin=` is to have.
    pub fn pin_cell(
        &self,
        investigation: &Investigation,
        index: &usize,
        work: &Work,
    ) -> Result<String> {
        let unpinned = without_pins(investigation, |other| other == *index);
        let reading = Reading::new(self, &unpinned, work);
        reading.pin(reading.checked(*index)?)
    }

    /// The cells that it reads count as they are now, and not as they were pinned.
    pub fn pin_change(
        &self,
        investigation: &Investigation,
        index: &usize,
        work: &Work,
    ) -> Result<PinChange> {
        let now = without_pins(investigation, |other| other != *index);
        let mut reading = Reading::new(self, &now, work);
        reading.anew.push(*index);
        reading.change(reading.checked(*index)?)
    }

    /// Pins or unpins these cells in the file, or all that are not so yet. Gives their names.
    pub fn set_pins(
        &self,
        open: &OpenInvestigation,
        labels: &[String],
        is_pinned: bool,
        work: &Work,
    ) -> Result<Vec<String>> {
        let reading = Reading::new(self, &open.investigation, work);
        let picked = reading
            .picked(labels, |index| reading.cells[index].option("pin").is_some() != is_pinned)?;
        // A cell that is pinned anew must not read the old pin of another that is.
        let unpinned = without_pins(&open.investigation, |index| picked.contains(&index));
        let (live, mut changed) = (Reading::new(self, &unpinned, work), unpinned.clone());
        for &index in &picked {
            if is_pinned {
                let pin = live.pin(index);
                let pin =
                    pin.map_err(|error| error.within(format!("cell {}", live.label(index))))?;
                changed.cells[index] = changed.cells[index].clone().with_option("pin", Some(&pin));
            } else if let Some(pin) = reading.cells[index].option("pin") {
                files::replace(&reading.unpinned_path(open, index), pin)?;
            }
        }
        self.write_investigation(&open.path, &changed, Some(&open.revision))?;
        Ok(picked.into_iter().map(|index| reading.label(index)).collect())
    }

    /// Gives these cells, or all without a pin, the one that [`Self::set_pins`] last took from them. Gives their names.
    pub fn restore_pins(
        &self,
        open: &OpenInvestigation,
        labels: &[String],
        work: &Work,
    ) -> Result<Vec<String>> {
        let reading = Reading::new(self, &open.investigation, work);
        let (mut changed, mut restored) = (open.investigation.clone(), Vec::new());
        for index in reading.picked(labels, |index| reading.cells[index].option("pin").is_none())? {
            if let Some(pin) = files::read(&reading.unpinned_path(open, index))? {
                changed.cells[index] = changed.cells[index].clone().with_option("pin", Some(&pin));
                restored.push(reading.label(index));
            } else if !labels.is_empty() {
                return Err(Error::input(format!(
                    "cell {} was never unpinned",
                    reading.label(index)
                )));
            }
        }
        self.write_investigation(&open.path, &changed, Some(&open.revision))?;
        Ok(restored)
    }

    /// What it takes to run these cells again, or all that are pinned: they and those that they read, unpinned.
    pub fn behind_pins(
        &self,
        investigation: &Investigation,
        labels: &[String],
        work: &Work,
    ) -> Result<Investigation> {
        let (reading, mut behind) =
            (Reading::new(self, investigation, work), investigation.clone());
        let picked = reading.pinned_among(labels)?.into_iter();
        let needed: Vec<_> = picked.flat_map(|index| reading.with_upstream(index)).collect();
        for (index, cell) in behind.cells.iter_mut().enumerate() {
            *cell = match needed.contains(&index) {
                true => cell.clone().with_option("pin", None),
                false => Cell::Prose { text: String::new() },
            };
        }
        Ok(behind)
    }

    /// For these cells, or all that are pinned.
    pub fn pin_changes(
        &self,
        investigation: &Investigation,
        labels: &[String],
        work: &Work,
    ) -> Result<Vec<PinChange>> {
        let reading = Reading::new(self, investigation, work);
        (reading.pinned_among(labels)?.into_iter())
            .map(|index| match self.pin_change(investigation, &index, work) {
                Err(error) if error.kind != ErrorKind::Cancelled => Ok(PinChange {
                    cell: reading.label(index),
                    is_same: false,
                    summary: "It cannot be run again here.".into(),
                    rows: None,
                    lines: Vec::new(),
                    failure: Some(advised(error).within(format!("cell {}", reading.label(index)))),
                }),
                change => change,
            })
            .collect()
    }
}
