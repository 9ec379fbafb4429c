//! All that is particular to ZStack's profiling service: its verdicts, baselines and trends. It gives no whole
//! profile, so none is made of them.

mod check;
mod client;
mod functions;
mod plain;
mod reply;

pub use check::Check;
pub use client::ZStack;
pub use functions::Listing;
pub use plain::{CheckItem, RegressionCheck, plain_check};
