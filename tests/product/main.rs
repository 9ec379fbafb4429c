//! The whole product, as people and scripts use it. It is one binary, since each takes long to link.
#![allow(clippy::unwrap_used)]

mod comparing;
mod corpus;
mod importing;
mod investigating;
mod querying;
mod samples;
#[cfg(all(target_os = "linux", feature = "desktop"))]
mod window;
mod workspace;
