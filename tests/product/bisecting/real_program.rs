//! A real program, with Go's benchmark harness and its CPU profiler.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::{commits, events::import_every_fourth};
use crate::{
    measuring::{commit, repository},
    workspace::Ran,
};

const HARNESS: &str = r#"package shop

import "testing"

var sink int

func BenchmarkCheckout(b *testing.B) {
	for round := 0; round < b.N; round++ {
		sink += Checkout()
	}
}
"#;

const SHOP: &str = r#"package shop

var ids = make([]int, 4000)

func init() {
	for at := range ids {
		ids[at] = at
	}
}

//go:noinline
func lookupPrice(id int) int {
	LOOKUP
}

//go:noinline
func renderReceipt() (hash int) {
	for step := 0; step < 100000; step++ {
		hash = hash*31 + step
	}
	return
}

func Checkout() (total int) {
	for _, id := range ids {
		total += lookupPrice(id)
	}
	return total + renderReceipt()
}
"#;

const INDEXED: &str = "return ids[id] % 97";
const SCANNING: &str = "at := 0; for ids[at] != id { at++ }; return at % 97";

const BUILD: &str = "CGO_ENABLED=0 go test -c -vet=off -o shop.test";
const COMMAND: &str = "./shop.test -test.bench . -test.benchtime 20x";
const PROFILER: &str =
    "./shop.test -test.bench . -test.benchtime 0.3s -test.cpuprofile $DRIFTBOOK_PROFILE";

#[test]
fn one_command_leads_from_a_finding_to_the_commit_the_function_and_a_report() {
    let workspace = repository();
    symlink(workspace.program("go").get_program(), workspace.home().join("go")).unwrap();
    workspace.write(".gitignore", ".driftbook\nshop.test\n");
    workspace.write("go.mod", "module example.com/shop\n\ngo 1.19\n");
    workspace.write("shop_test.go", HARNESS);
    let shell = |script: &str| {
        Ran::from(workspace.program("sh").args(["-c", script]).output().unwrap()).exits(0).out
    };
    let hashes = Vec::from_iter((0..53).map(|index| {
        let source = SHOP.replace("LOOKUP", if index < 26 { INDEXED } else { SCANNING });
        commit(&workspace, "shop.go", &source)
    }));
    import_every_fourth(&workspace, &hashes, |index| {
        workspace.git(&["checkout", &hashes[index], "--", "shop.go"]);
        if [0, 28].contains(&index) {
            shell(BUILD);
        }
        shell(&format!("{COMMAND} -test.count 5"))
    });

    let findings = workspace.findings();
    let finding =
        findings.as_array().unwrap().iter().find(|own| own["delta"].as_f64() > Some(300.0));
    let id = finding.unwrap_or_else(|| panic!("{findings}"))["id"].as_str().unwrap();
    let options = ["--build", BUILD, "--profile", PROFILER, "--format", "md", "--", COMMAND];
    let report = workspace.run(&[&["bisect", id], &options[..]].concat()).exits(0).out;
    let short = &hashes[26][..7];
    for part in
        [&format!("Bisecting found {short}"), "lookupPrice.", "| Culprit |", "| What moved |"]
    {
        assert!(report.contains(part), "{part} is not in\n{report}");
    }

    let events = workspace.json("findings list")["events"].take();
    let has_it =
        |event: &&serde_json::Value| event["findings"].as_array().unwrap().contains(&json!(id));
    let event = events.as_array().unwrap().iter().find(has_it).unwrap();
    assert_eq!(commits(event, "commits"), json!([hashes[26]]));
    for words in ["summary", "cause_text"].map(|key| event[key].as_str().unwrap()) {
        assert!(words.contains(short) && words.contains("lookupPrice"), "{words}");
    }

    workspace.run(&["notebook", "new", "Slow checkout", "--finding", id]).exits(0);
    workspace.line("notebook export slow-checkout --to report.md").exits(0);
    let exported = workspace.read("report.md");
    for part in [short, "## Bisection", "lookupPrice", COMMAND, "flame graph"] {
        assert!(exported.contains(part), "{part} is not in\n{exported}");
    }
}
