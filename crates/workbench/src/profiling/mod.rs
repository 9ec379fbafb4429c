//! Fetching from profiling services.

mod pyroscope;
mod zstack;

pub use pyroscope::MergeRequest;
pub use zstack::{ZStackAnswer, ZStackRequest};
