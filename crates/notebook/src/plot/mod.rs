//! Charts as SVG that holds no script, and in which any text stays text.
//!
//! Colours are attributes, so a file looks right anywhere. Each has a class too, by which the window sets its own.

mod columns;
mod flame_graph;
mod heat_map;
mod history;
mod labels;

use std::fmt::Write;

pub use columns::{ChartSpec, DrawnChart, Mark, draw_chart, draw_chart_with};
use driftbook_model::{Tick, ticks};
pub(crate) use flame_graph::flame_html;
pub use flame_graph::{DrawnFrame, KeptFrame, flame_svg};
pub use heat_map::{draw_heat_map, heat_map_svg};
pub use history::{finding_svg, test_trend_svg, trend_svg};

const WIDTH: f64 = 860.0;
const LINE_HEIGHT: f64 = 17.0;
const LETTER_WIDTH: f64 = 6.4;

/// A class, and its colour on white.
#[derive(Clone, Copy)]
struct Paint(&'static str, &'static str);

const INK: Paint = Paint("ink", "#1b2130");
const MUTED: Paint = Paint("muted", "#5d6678");
const NEUTRAL: Paint = Paint("neutral", "#858ea0");
const RULE: Paint = Paint("band", "#e6e8ec");
const WORSE: Paint = Paint("worse", "#c2391a");
const BETTER: Paint = Paint("better", "#1763bd");

pub(crate) fn escaped(text: &str) -> String {
    let allowed = text.chars().map(|letter| {
        if letter.is_control()
            || driftbook_model::text::is_hidden(letter)
            || matches!(letter, '\u{fffe}' | '\u{ffff}')
        {
            '\u{fffd}'
        } else {
            letter
        }
    });
    allowed.collect::<String>().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn clipped(text: &str, letters: usize) -> String {
    if text.chars().count() <= letters {
        text.into()
    } else {
        text.chars().take(letters.saturating_sub(1)).chain(['…']).collect()
    }
}

/// The place is in pixels.
fn text_at((x, y): (f64, f64), anchor: &str, Paint(class, colour): Paint, text: &str) -> String {
    format!(
        "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" class=\"fill {class}\" fill=\"{colour}\">{}</text>\n",
        escaped(text)
    )
}

fn document(height: f64, body: &str) -> String {
    sized_document(WIDTH, height, body)
}

fn sized_document(width: f64, height: f64, body: &str) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-family=\"Inter Variable, system-ui, sans-serif\" font-size=\"11\">\n\
         <rect width=\"100%\" height=\"100%\" class=\"fill paper\" fill=\"#fff\"/>\n{body}</svg>\n"
    )
}

struct Axis {
    low: f64,
    high: f64,
    ticks: Vec<Tick>,
}

impl Axis {
    /// From a round value below them all to one above.
    fn enclosing(values: impl Iterator<Item = f64>, unit: &str) -> Self {
        let (low, high) = values
            .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let ticks = if low <= high { ticks(low, high, unit) } else { ticks(0.0, 1.0, unit) };
        Self { low: ticks[0].value, high: ticks[ticks.len() - 1].value, ticks }
    }

    /// A place for each of `count` things, of which at most `most` are named.
    fn places(count: usize, most: usize, label: impl Fn(usize) -> String) -> Self {
        let ticks = (0..count)
            .step_by(count.div_ceil(most).max(1))
            .map(|place| Tick { value: place as f64, label: label(place) });
        Self { low: -0.5, high: count.max(1) as f64 - 0.5, ticks: ticks.collect() }
    }

    fn share(&self, value: f64) -> f64 {
        Some((value - self.low) / (self.high - self.low))
            .filter(|share| share.is_finite())
            .unwrap_or(0.5)
    }
}

fn width_of(text: &str) -> f64 {
    LETTER_WIDTH * text.chars().count() as f64
}

/// The size of a plot, and the words around it.
struct Layout<'a> {
    width: f64,
    /// Between the ends of the upright axis.
    inner_height: f64,
    title: &'a str,
    below: &'a str,
    beside: &'a str,
    legend: Vec<(Paint, String)>,
    /// The numbers run from left to right.
    is_horizontal: bool,
}

impl<'a> Layout<'a> {
    fn new(title: &'a str) -> Self {
        Self {
            width: WIDTH,
            inner_height: 208.0,
            title,
            below: "",
            beside: "",
            legend: Vec::new(),
            is_horizontal: false,
        }
    }
}

/// A frame with two axes. What is drawn in it is given in their units.
struct Plot {
    x: Axis,
    y: Axis,
    size: (f64, f64),
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    body: String,
}

impl Plot {
    fn new(title: &str, x: Axis, y: Axis) -> Self {
        Self::laid_out(&Layout::new(title), x, y)
    }

    fn laid_out(layout: &Layout, x: Axis, y: Axis) -> Self {
        let Layout { width, inner_height, title, below, beside, .. } = *layout;
        let fitted = |text| clipped(text, ((width - 24.0) / LETTER_WIDTH) as usize);
        let mut body = text_at((12.0, 18.0), "start", INK, &fitted(title));
        let above = (!beside.is_empty()).then(|| (MUTED, fitted(beside)));
        let (mut left, mut line) = (12.0, 35.0);
        for (paint, words) in above.iter().chain(&layout.legend) {
            if left > 12.0 && left + width_of(words) > width {
                (left, line) = (12.0, line + LINE_HEIGHT);
            }
            body += &text_at((left, line), "start", *paint, words);
            left += width_of(words) + 16.0;
        }
        let top = line + if left > 12.0 { 15.0 } else { 9.0 };
        let bottom = top + inner_height;
        let height = bottom + 28.0 + if below.is_empty() { 0.0 } else { LINE_HEIGHT };
        let left = 20.0 + y.ticks.iter().map(|tick| width_of(&tick.label)).fold(0.0, f64::max);
        let right = width - 36.0;
        let mut plot = Self { x, y, size: (width, height), left, right, top, bottom, body };
        plot.draw_axes(layout.is_horizontal);
        if !below.is_empty() {
            plot.text(((left + right) / 2.0, height - 10.0), "middle", MUTED, &fitted(below));
        }
        plot
    }

    /// A label that would run into the one before it is left out.
    fn draw_axes(&mut self, is_horizontal: bool) {
        let (across, up) = (self.x.ticks.clone(), self.y.ticks.clone());
        for &Tick { value, .. } in if is_horizontal { &across } else { &up } {
            let ends = match is_horizontal {
                true => [(value, self.y.low), (value, self.y.high)],
                false => [(self.x.low, value), (self.x.high, value)],
            };
            self.line(&ends, RULE, "");
        }
        for Tick { value, label } in up {
            self.text((self.left - 6.0, self.at((0.0, value)).1 + 4.0), "end", MUTED, &label);
        }
        let mut free_from = f64::MIN;
        for Tick { value, label } in across {
            let half = width_of(&label) / 2.0;
            let middle = self.at((value, 0.0)).0.min(self.size.0 - half).max(half);
            if middle - half >= free_from {
                self.text((middle, self.bottom + LINE_HEIGHT), "middle", MUTED, &label);
                free_from = middle + half + LETTER_WIDTH / 2.0;
            }
        }
    }

    fn at(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (
            self.left + self.x.share(x) * (self.right - self.left),
            self.bottom - self.y.share(y) * (self.bottom - self.top),
        )
    }

    /// The place is in pixels.
    fn text(&mut self, at: (f64, f64), anchor: &str, paint: Paint, text: &str) {
        self.body += &text_at(at, anchor, paint, text);
    }

    fn path(&self, points: &[(f64, f64)]) -> String {
        points
            .iter()
            .map(|point| self.at(*point))
            .map(|(x, y)| format!("{x:.1},{y:.1}"))
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn line(&mut self, points: &[(f64, f64)], Paint(class, colour): Paint, more: &str) {
        let points = self.path(points);
        writeln!(self.body, r#"<polyline points="{points}" fill="none" class="stroke {class}" stroke="{colour}" {more}/>"#).ok();
    }

    fn area(
        &mut self,
        corners: &[(f64, f64)],
        Paint(class, colour): Paint,
        opacity: f64,
        tip: &str,
    ) {
        let points = self.path(corners);
        writeln!(self.body, r#"<polygon points="{points}" class="fill {class}" fill="{colour}" fill-opacity="{opacity:.2}"><title>{}</title></polygon>"#, escaped(tip)).ok();
    }

    fn block(
        &mut self,
        [left, right]: [f64; 2],
        [bottom, top]: [f64; 2],
        paint: Paint,
        opacity: f64,
        tip: &str,
    ) {
        self.area(
            &[(left, bottom), (right, bottom), (right, top), (left, top)],
            paint,
            opacity,
            tip,
        );
    }

    fn dot(&mut self, point: (f64, f64), Paint(class, colour): Paint, tip: &str) {
        let (x, y) = self.at(point);
        writeln!(self.body, r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.2" class="fill {class}" fill="{colour}"><title>{}</title></circle>"#, escaped(tip)).ok();
    }

    fn ring(&mut self, point: (f64, f64), Paint(class, colour): Paint, tip: &str) {
        let (x, y) = self.at(point);
        writeln!(self.body, r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.2" fill="none" class="stroke {class}" stroke="{colour}" stroke-opacity="0.6"><title>{}</title></circle>"#, escaped(tip)).ok();
    }

    /// A line across the frame, with words above it.
    fn mark(&mut self, x: f64, paint: Paint, words: &str) {
        self.line(&[(x, self.y.low), (x, self.y.high)], paint, r#"stroke-dasharray="3 3""#);
        self.text((self.at((x, 0.0)).0, self.top - 6.0), "middle", paint, words);
    }

    fn finish(self) -> String {
        sized_document(self.size.0, self.size.1, &self.body)
    }
}
