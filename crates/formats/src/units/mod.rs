//! Every unit that a file spells is read here. Series are keyed by the names and units that come out.

mod go;
mod metric;
mod scale;
mod typed;

pub use metric::Metric;
pub use scale::split_duration;
pub use typed::{names_a_rate, plain, split};
