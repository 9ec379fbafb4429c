#![allow(clippy::unwrap_used)]

use std::{env, fs, path::Path};

#[test]
fn typescript_types_match_the_rust_ones() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../ui/api/types.ts");
    let current = driftbook_workbench::api::typescript();
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(&path, &current).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == current,
        "stale: run UPDATE_TYPES=1 ./x test typescript"
    );
}
