//! The health of tests: flakes, causes, owners, quarantine and CI time.
