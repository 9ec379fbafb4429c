//! A differential flame graph as SVG, and as HTML that zooms. Neither holds a script.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::escaped;

const WIDTH: f64 = 1200.0;
const ROW: usize = 18;
const LETTER_WIDTH: f64 = 6.6;
const GREW: &str = "#e8603c";
const SHRANK: &str = "#4a90e2";
const WITHIN_NOISE: &str = "#e3e5ea";

pub struct DrawnFrame<'a> {
    pub depth: usize,
    /// As fractions of the width.
    pub left: f64,
    pub width: f64,
    pub name: &'a str,
    pub detail: String,
    /// The change in points. None within noise.
    pub delta: Option<f64>,
}

/// A frame as a result keeps it, so that it zooms without the store.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct KeptFrame {
    pub depth: usize,
    /// As fractions of the width.
    pub left: f64,
    pub width: f64,
    pub name: String,
    pub detail: String,
    /// The change in points. None within noise.
    pub delta: Option<f64>,
}

fn largest(deltas: impl Iterator<Item = Option<f64>>) -> f64 {
    deltas.flatten().fold(1.0, |largest, delta| largest.max(delta.abs()))
}

/// A colour and its opacity. A change as large as `largest` has the strongest.
fn paint(delta: Option<f64>, largest: f64) -> (&'static str, f64) {
    delta.map_or((WITHIN_NOISE, 1.0), |delta| {
        (if delta > 0.0 { GREW } else { SHRANK }, 0.25 + 0.6 * delta.abs() / largest)
    })
}

fn change(delta: Option<f64>) -> String {
    delta.map(|delta| format!(" {delta:+.1} pt")).unwrap_or_default()
}

/// Each frame is a radio button around which the style sheet widens the graph. `group` is their name.
pub fn flame_html(group: &str, frames: &[KeptFrame]) -> String {
    // A browser flattens what is nested much deeper.
    const MAX_DEPTH: usize = 200;
    let largest = largest(frames.iter().map(|frame| frame.delta));
    let mut sorted: Vec<_> = frames.iter().filter(|frame| frame.depth < MAX_DEPTH).collect();
    let cut = if sorted.len() < frames.len() { " The deepest frames are left out." } else { "" };
    sorted.sort_by(|one, other| one.left.total_cmp(&other.left).then(one.depth.cmp(&other.depth)));
    let (mut html, mut open) = (String::new(), Vec::<f64>::new());
    for KeptFrame { depth, width, name, detail, delta, .. } in sorted {
        html += &"</div>".repeat(open.len().saturating_sub(*depth));
        open.truncate(*depth);
        let (share, (colour, opacity)) =
            (100.0 * width / open.last().unwrap_or(&1.0), paint(*delta, largest));
        html += &format!(
            "<div style=\"width:{:.2}%\"><label title=\"{}\" style=\"background:{colour}{:02x}\">\
             <input type=\"radio\" name=\"{group}\"/>{}{}</label>",
            (share * 100.0).floor() / 100.0,
            escaped(&format!("{name}: {detail}")).replace('"', "&quot;"),
            (opacity * 255.0) as u8,
            escaped(name),
            change(*delta),
        );
        open.push(*width);
    }
    format!(
        "<figure class=\"flame\" aria-label=\"Differential flame graph\">{html}{}<figcaption>\
         Vermilion grew, blue shrank, and grey is within noise. Click a frame to zoom.{cut}\
         </figcaption></figure>",
        "</div>".repeat(open.len())
    )
}

pub fn flame_svg(title: &str, frames: &[DrawnFrame]) -> String {
    let height = ROW * (frames.iter().map(|frame| frame.depth).max().unwrap_or(0) + 3);
    let largest = largest(frames.iter().map(|frame| frame.delta));
    let drawn: String = frames.iter().map(|frame| frame.svg(largest)).collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" \
         font-family=\"monospace\" font-size=\"11\" fill=\"#1b2130\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
         <text x=\"3\" y=\"18\">{}. Vermilion grew, blue shrank, and grey is within noise.</text>\n\
         {drawn}</svg>\n",
        escaped(title),
    )
}

impl DrawnFrame<'_> {
    fn svg(&self, largest: f64) -> String {
        let (x, y, width) = (self.left * WIDTH, ROW * (self.depth + 2), self.width * WIDTH);
        let ((fill, opacity), change) = (paint(self.delta, largest), change(self.delta));
        let letters = ((width - 6.0) / LETTER_WIDTH).max(0.0) as usize;
        let label: String = self.name.chars().chain(change.chars()).take(letters).collect();
        format!(
            "<g><title>{}: {}</title>\
             <rect x=\"{x:.1}\" y=\"{y}\" width=\"{:.1}\" height=\"{}\" \
             fill=\"{fill}\" fill-opacity=\"{opacity:.2}\"/>\
             <text x=\"{:.1}\" y=\"{}\">{}</text></g>\n",
            escaped(self.name),
            escaped(&self.detail),
            (width - 1.0).max(0.5),
            ROW - 1,
            x + 3.0,
            y + 13,
            escaped(&label),
        )
    }
}
