//! A chart of a result's columns.

mod data;
mod drawing;

use data::{Choice, Data};
use driftbook_model::{Column, Result, Row, units::count};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[ts(rename = "ChartKind")]
pub enum Mark {
    Line,
    Bar,
    Scatter,
    Histogram,
    Heatmap,
}

/// What is left out is guessed from the columns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ChartSpec {
    /// The name of a cell.
    pub of: String,
    pub mark: Option<Mark>,
    pub x: Option<String>,
    /// The numbers. In a heat map they are the colour.
    pub y: Option<String>,
    /// A series for each of its values, or the rows of a heat map. Empty for none.
    pub by: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DrawnChart {
    /// With every guess filled in.
    pub spec: ChartSpec,
    pub columns: Vec<String>,
    pub svg: String,
    /// What was averaged or left out.
    pub notes: Vec<String>,
}

pub fn draw_chart(spec: &ChartSpec, columns: &[Column], rows: &[Row]) -> Result<DrawnChart> {
    let mut data = Data { columns, rows, notes: Vec::new() };
    let Choice { mark, x, y, by } = data.guess(spec)?;
    let plot = match y {
        Some(y) => data.plot(mark, x, y, by),
        None => data.histogram(x),
    };
    let empty = rows.iter().filter(|row| data.value(row, y.unwrap_or(x)).is_none()).count();
    data.notes
        .extend((empty > 0).then(|| format!("Left out, with no number: {}.", count(empty, "row"))));
    let name = |column: Option<usize>| column.map(|column| columns[column].name.clone());
    Ok(DrawnChart {
        spec: ChartSpec {
            of: spec.of.clone(),
            mark: Some(mark),
            x: name(Some(x)),
            y: name(y),
            by: name(by),
        },
        columns: columns.iter().map(|column| column.name.clone()).collect(),
        svg: plot.finish(),
        notes: data.notes,
    })
}
