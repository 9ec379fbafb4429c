//! Charts as SVG that holds no script, and in which any text stays text.
//!
//! Colours are attributes, so a file looks right anywhere. Each has a class too, by which the window sets its own.

mod columns;
mod flame_graph;
mod heat_map;
mod history;
mod labels;

use std::fmt::Write;

pub use columns::{ChartSpec, DrawnChart, Mark, draw_chart};
use driftbook_model::{Tick, ticks};
pub use flame_graph::{DrawnFrame, flame_svg};
pub use heat_map::{draw_heat_map, heat_map_svg};
pub use history::{finding_svg, test_trend_svg, trend_svg};

const WIDTH: f64 = 860.0;
const HEIGHT: f64 = 280.0;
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

fn escaped(text: &str) -> String {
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
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" font-family=\"Inter Variable, system-ui, sans-serif\" font-size=\"11\">\n\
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

/// A frame with two axes. What is drawn in it is given in their units.
struct Plot {
    x: Axis,
    y: Axis,
    left: f64,
    body: String,
}

impl Plot {
    const TOP: f64 = 44.0;
    const BOTTOM: f64 = HEIGHT - 28.0;
    const RIGHT: f64 = WIDTH - 36.0;

    fn new(title: &str, x: Axis, y: Axis) -> Self {
        let longest = y.ticks.iter().map(|tick| tick.label.chars().count()).max().unwrap_or(0);
        let mut plot =
            Self { left: 20.0 + LETTER_WIDTH * longest as f64, x, y, body: String::new() };
        plot.text((12.0, 18.0), "start", INK, &clipped(title, 125));
        for Tick { value, label } in plot.y.ticks.clone() {
            plot.line(&[(plot.x.low, value), (plot.x.high, value)], RULE, "");
            plot.text((plot.left - 6.0, plot.at((0.0, value)).1 + 4.0), "end", MUTED, &label);
        }
        for Tick { value, label } in plot.x.ticks.clone() {
            plot.text((plot.at((value, 0.0)).0, Self::BOTTOM + 17.0), "middle", MUTED, &label);
        }
        plot
    }

    fn at(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (
            self.left + self.x.share(x) * (Self::RIGHT - self.left),
            Self::BOTTOM - self.y.share(y) * (Self::BOTTOM - Self::TOP),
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
        self.text((self.at((x, 0.0)).0, Self::TOP - 6.0), "middle", paint, words);
    }

    fn finish(self) -> String {
        document(HEIGHT, &self.body)
    }
}
