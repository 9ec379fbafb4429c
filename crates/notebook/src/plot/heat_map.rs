//! A suite's heat map.

use std::{collections::BTreeMap, fmt::Write};

use driftbook_model::{HeatMap, HeatMarkKind};

use super::{
    BETTER, ChartSpec, DrawnChart, INK, LETTER_WIDTH, MUTED, Mark, NEUTRAL, Paint, WIDTH, WORSE,
    clipped, document, text_at,
};

const TOP: f64 = 62.0;
const RIGHT: f64 = WIDTH - 12.0;
const ROW_HEIGHT: f64 = 13.0;
const LINE_HEIGHT: f64 = 15.0;
/// By shade.
const OPACITIES: [f64; HeatMap::MAX_SHADE as usize + 1] =
    [0.1, 0.12, 0.2, 0.32, 0.46, 0.62, 0.8, 1.0];

fn title(map: &HeatMap) -> String {
    let place: String = map.place.iter().map(|(key, value)| format!(", {key}={value}")).collect();
    format!("the suite's {}{place}", map.metric)
}

/// One path for each shade, so that the file stays small. A missing value is a thin dash.
fn cells(map: &HeatMap, x: impl Fn(usize) -> f64) -> String {
    let mut paths = BTreeMap::<Option<i8>, String>::new();
    for (index, row) in map.rows.iter().enumerate() {
        let shades: Vec<_> = row.cells.iter().map(|cell| cell.map(|(_, shade)| shade)).collect();
        let mut column = 0;
        for equal in shades.chunk_by(|one, other| one == other) {
            let (left, right) = (x(column), x(column + equal.len()));
            let height = if equal[0].is_some() { ROW_HEIGHT - 1.0 } else { 1.0 };
            let top = TOP + ROW_HEIGHT * index as f64 + ((ROW_HEIGHT - height) / 2.0).floor();
            let path = paths.entry(equal[0]).or_default();
            write!(path, "M{left:.1} {top}H{right:.1}v{height}H{left:.1}z").ok();
            column += equal.len();
        }
    }
    let path = |(shade, path): (Option<i8>, String)| {
        let Paint(class, colour) = match shade {
            Some(1..) => WORSE,
            Some(..=-1) => BETTER,
            _ => NEUTRAL,
        };
        let opacity = shade.and_then(|shade| OPACITIES.get(usize::from(shade.unsigned_abs())));
        let opacity = opacity.unwrap_or(&0.4);
        format!(
            "<path d=\"{path}\" class=\"fill {class}\" fill=\"{colour}\" fill-opacity=\"{opacity}\"/>\n"
        )
    };
    paths.into_iter().map(path).collect()
}

pub fn heat_map_svg(map: &HeatMap) -> String {
    let longest = map.rows.iter().map(|row| row.label.chars().count()).max().unwrap_or(0);
    let left = 18.0 + LETTER_WIDTH * longest as f64;
    let x = |column: usize| left + (RIGHT - left) * column as f64 / map.columns.len().max(1) as f64;
    let bottom = TOP + ROW_HEIGHT * map.rows.len() as f64;

    let mut body =
        text_at((12.0, 18.0), "start", INK, &clipped(&format!("Heat map of {}", title(map)), 95));
    body += &text_at((12.0, 34.0), "start", MUTED, &map.caption);
    for (right, paint, words) in
        [(150.0, BETTER, "■ better"), (90.0, WORSE, "■ worse"), (0.0, MUTED, "– not measured")]
    {
        body += &text_at((RIGHT - right, 18.0), "end", paint, words);
    }
    for (index, row) in map.rows.iter().enumerate() {
        let paint = if row.is_emphasised { INK } else { MUTED };
        let weight = if row.is_emphasised { 600 } else { 400 };
        let at = (left - 6.0, TOP + ROW_HEIGHT * index as f64 + 10.0);
        write!(body, r#"<g font-weight="{weight}">{}</g>"#, text_at(at, "end", paint, &row.label))
            .ok();
    }
    body += &cells(map, x);
    let mut labelled = Vec::<f64>::new();
    for mark in &map.marks {
        let (paint, dashes) = match mark.kind {
            HeatMarkKind::Event => (INK, "none"),
            HeatMarkKind::Machine => (MUTED, "3 3"),
        };
        let (at, top, Paint(class, colour)) = (x(mark.column), TOP - 4.0, paint);
        writeln!(body, r#"<polyline points="{at:.1},{top} {at:.1},{bottom}" class="stroke {class}" stroke="{colour}" stroke-dasharray="{dashes}"/>"#).ok();
        if labelled.iter().all(|other| (other - at).abs() > 80.0) {
            body += &text_at((at.min(RIGHT - 30.0), TOP - 8.0), "middle", paint, &mark.label);
            labelled.push(at);
        }
    }
    let dated = map.columns.iter().enumerate().step_by(map.columns.len().div_ceil(6).max(1));
    for (column, own) in dated.filter(|(column, _)| x(*column) < RIGHT - 60.0) {
        let day = format!("▏{}", own.run.time.day());
        body += &text_at((x(column), bottom + LINE_HEIGHT), "start", MUTED, &day);
    }
    let mut height = bottom + LINE_HEIGHT;
    for note in &map.notes {
        height += LINE_HEIGHT;
        body += &text_at((12.0, height + 4.0), "start", MUTED, note);
    }
    document(height + 14.0, &body)
}

/// As a cell's result.
pub fn draw_heat_map(map: &HeatMap) -> DrawnChart {
    DrawnChart {
        spec: ChartSpec { of: title(map), mark: Some(Mark::Heatmap), ..ChartSpec::default() },
        columns: Vec::new(),
        svg: heat_map_svg(map),
        narrow_svg: None,
        notes: Vec::new(),
    }
}
