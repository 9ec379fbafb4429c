//! A differential flame graph as SVG. It holds no script.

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

pub fn flame_svg(title: &str, frames: &[DrawnFrame]) -> String {
    let height = ROW * (frames.iter().map(|frame| frame.depth).max().unwrap_or(0) + 3);
    let largest = frames
        .iter()
        .filter_map(|frame| frame.delta)
        .fold(1.0, |largest: f64, delta| largest.max(delta.abs()));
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
    /// A change as large as `largest` has the strongest colour.
    fn svg(&self, largest: f64) -> String {
        let (x, y, width) = (self.left * WIDTH, ROW * (self.depth + 2), self.width * WIDTH);
        let (fill, opacity) = self.delta.map_or((WITHIN_NOISE, 1.0), |delta| {
            (if delta > 0.0 { GREW } else { SHRANK }, 0.25 + 0.6 * delta.abs() / largest)
        });
        let change = self.delta.map(|delta| format!(" {delta:+.1} pt")).unwrap_or_default();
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
