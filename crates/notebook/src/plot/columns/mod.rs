//! A chart of a result's columns.

mod data;
mod drawing;
mod points;

use data::{Choice, Data};
use driftbook_model::{Column, Result, Row, units::count};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use ts_rs::TS;

use self::drawing::{Drawing, Style};
use super::WIDTH;
use crate::{ColumnFormats, NumberFormat};

/// About what a notebook's cell has in a window of 900 pixels.
const NARROW_WIDTH: f64 = 480.0;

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
    // Those below are left out of its JSON unless they are set, since a pin has a digest of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub horizontal: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub stacked: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub x_label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub y_label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub x_format: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub y_format: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DrawnChart {
    /// With every guess filled in.
    pub spec: ChartSpec,
    pub columns: Vec<String>,
    pub svg: String,
    /// The same for a narrow place, where the words of `svg` would be too small.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub narrow_svg: Option<String>,
    /// What was averaged or left out.
    pub notes: Vec<String>,
}

pub fn draw_chart(spec: &ChartSpec, columns: &[Column], rows: &[Row]) -> Result<DrawnChart> {
    draw_chart_with(spec, columns, rows, &ColumnFormats::default())
}

/// An axis without a format of its own has its column's.
pub fn draw_chart_with(
    spec: &ChartSpec,
    columns: &[Column],
    rows: &[Row],
    formats: &ColumnFormats,
) -> Result<DrawnChart> {
    let mut data = Data { columns, rows, notes: Vec::new() };
    let Choice { mark, x, y, by } = data.guess(spec)?;
    let format = |own: &Option<String>, column: usize| {
        own.as_deref().map_or_else(|| formats.of(&columns[column]), NumberFormat::new)
    };
    let guessed_title =
        format!("{} by {}", y.map_or("Rows", |y| &columns[y].name), columns[x].name);
    let style = Style {
        spec,
        title: spec.title.as_ref().unwrap_or(&guessed_title),
        x_format: format(&spec.x_format, x),
        y_format: y.map(|y| format(&spec.y_format, y)).unwrap_or_default(),
    };
    let points = y.map(|y| data.points(mark, x, y, by));
    let [svg, narrow_svg] = [WIDTH, NARROW_WIDTH].map(|width| match &points {
        Some(points) => Drawing { mark, points, style: &style, width }.plot().finish(),
        None => style.histogram(rows.iter().filter_map(|row| data.value(row, x)).collect(), width),
    });
    let empty = rows.iter().filter(|row| data.value(row, y.unwrap_or(x)).is_none()).count();
    data.notes
        .extend((empty > 0).then(|| format!("Left out, with no number: {}.", count(empty, "row"))));
    data.notes.extend(rows.is_empty().then(|| "There are no rows to draw.".into()));
    let name = |column: Option<usize>| column.map(|column| columns[column].name.clone());
    Ok(DrawnChart {
        spec: ChartSpec {
            mark: Some(mark),
            x: name(Some(x)),
            y: name(y),
            by: name(by),
            ..spec.clone()
        },
        columns: columns.iter().map(|column| column.name.clone()).collect(),
        svg,
        narrow_svg: Some(narrow_svg),
        notes: data.notes,
    })
}
