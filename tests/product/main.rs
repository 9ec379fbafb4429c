//! The whole product, as people and scripts use it. It is one binary, since each takes long to link.
#![allow(clippy::unwrap_used)]

mod architecture;
mod archiving;
mod artifacts;
mod benchmark_tools;
mod bisecting;
mod call_graphs;
mod cells;
mod ci_history;
mod ci_job;
mod ci_library;
mod commits;
mod comparing;
mod contract;
mod corpus;
mod current_findings;
mod cut_answers;
mod docs;
mod duckdb_rules;
mod engines;
mod events;
mod former_names;
mod gitlab;
mod heat_maps;
mod identity;
mod importing;
mod investigating;
mod killing;
mod measuring;
mod mending;
mod mirroring;
mod misreads;
mod mistaken_histories;
mod modules;
mod new_result;
mod noisy_machines;
mod noisy_suite;
mod packing;
mod paid_jobs;
mod paying;
mod processes;
mod profile_formats;
mod profiling;
mod querying;
mod reporting;
mod reviewing;
mod reviewing_again;
mod roles;
mod samples;
mod saved_queries;
mod scanning;
#[cfg(unix)]
mod sharing;
mod signing_in;
mod source_options;
mod stand_in;
mod suspects;
#[cfg(unix)]
mod syncing;
mod terminal;
mod test_health;
mod translating;
mod unruly_services;
#[cfg(all(target_os = "linux", feature = "desktop"))]
mod window;
mod workspace;
