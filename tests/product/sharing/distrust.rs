//! Remotes with bad files.

use std::{fs, path::Path};

use serde_json::{Value, json};

use super::{beside, content, import};
use crate::workspace::{Workspace, files};

/// Adds a file under the name that its content gives it, and gives its id.
fn add(remote: &str, folder: &str, value: &Value) -> String {
    let bytes = value.to_string().into_bytes();
    let id = &blake3::hash(&bytes).to_hex()[..32];
    let folder =
        Path::new(remote).join(folder).join(if folder == "objects" { &id[..2] } else { "" });
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(format!("{id}.zst")), zstd::encode_all(&bytes[..], 1).unwrap()).unwrap();
    id.into()
}

#[test]
fn a_damaged_file_is_named_the_rest_comes_and_a_push_mends_the_remote() {
    let (one, other) = (Workspace::new(), Workspace::new());
    let remote = beside(&one);
    import(&one, 1, "");
    one.run(&["history", "push", &remote]).exits(0);
    let object = files(&Path::new(&remote).join("objects")).remove(0);
    fs::write(&object, zstd::encode_all(&b"BenchmarkEncode 1 5 ns/op\n"[..], 1).unwrap()).unwrap();
    import(&one, 2, "");
    one.run(&["history", "push", &remote]).exits(0);

    let name = object.file_name().unwrap().to_str().unwrap();
    let pull = || other.run(&["history", "pull", &remote]);
    pull().exits(2).says(&format!("{name} does not match its digest")).says("Pulled 1 run");
    fs::remove_file(&object).unwrap();
    pull().exits(2).says(&format!("{name} is missing"));
    one.run(&["history", "push", &remote]).exits(0);
    pull().exits(0).says("Pulled 1 run");
    assert_eq!(one.json("runs"), other.json("runs"));
}

#[test]
fn records_with_a_true_digest_and_bad_content_are_named_and_leave_the_workspace_whole() {
    let (one, other) = (Workspace::new(), Workspace::new());
    let remote = beside(&one);
    import(&one, 1, "");
    one.run(&["history", "push", &remote]).exits(0);
    let entries = Path::new(&remote).join("entries");
    let good: Value = serde_json::from_str(&content(&files(&entries)[0])).unwrap();
    let stray = json!({"Profile": {
        "sample_types": [{"name": "cpu", "unit": "count"}], "default_type": 0, "functions": [],
        "stacks": [[7]], "labels": [{}], "samples": [],
    }});
    let snapshot =
        json!({"snapshot": {"object": add(&remote, "objects", &json!([[stray, []]])), "index": 0}});
    let faults = [
        ("/version", json!(3), "needs a newer Driftbook"),
        ("/at", json!("2999-01-01T00:00:00Z"), "clock"),
        ("/change", json!("../x"), "not made of letters and digits"),
        ("/actions/0/import/originals/0/object", json!("../../secret"), "is no record of a change"),
        ("/actions/0/import/originals/0/format", json!("novel"), "the format \"novel\""),
        ("/actions/0/import/runs/0/data", snapshot, "does not hold what its record says"),
    ];
    for (place, value, _) in &faults {
        let mut bad = good.clone();
        *bad.pointer_mut(place).unwrap() = value.clone();
        add(&remote, "entries", &bad);
    }
    let huge = zstd::encode_all(&vec![0; 1_000_000][..], 1).unwrap().repeat(257);
    fs::write(entries.join(format!("{:032}.zst", 0)), huge).unwrap();
    fs::write(entries.join("notes.txt"), "").unwrap();

    let pull = other.run(&["history", "pull", &remote]).exits(2).says("over the limit of 256 MB");
    let pull = faults.iter().fold(pull, |pull, (.., words)| pull.says(words));
    pull.says("Pulled 1 run").says("Could not be taken: 7 records");
    assert_eq!(one.json("runs"), other.json("runs"));
    other.line("doctor --check").exits(0);
}
