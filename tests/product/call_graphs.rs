//! Profiles with callers but no stacks, binary profiles in folders, and those that need converting.

use std::fs;

use serde_json::{Value, json};

use crate::{
    corpus::corpus,
    workspace::{Workspace, column},
};

/// `lookup` costs 100 for `cart`, and this much for `pay`.
pub fn callgrind(for_pay: u32) -> String {
    let call = |callee: &str, cost: u32| format!("cfn={callee}\ncalls=1 1\n1 {cost}\n");
    [
        format!("events: Ir\nfn=main\n1 800\n{}{}", call("cart", 110), call("pay", for_pay + 10)),
        format!("fn=cart\n1 10\n{}", call("lookup", 100)),
        format!("fn=pay\n1 10\n{}", call("lookup", for_pay)),
        format!("fn=lookup\n1 {}\n", 100 + for_pay),
    ]
    .concat()
}

fn lines(workspace: &Workspace, sql: &str) -> Value {
    column(
        &workspace.sql(&format!("SELECT concat_ws(' ', *COLUMNS(*)) AS line FROM ({sql})")),
        "line",
    )
}

#[test]
fn a_call_graph_is_stored_as_costs_and_calls_and_never_as_stacks() {
    let workspace = Workspace::new();
    workspace.write("callgrind.out", callgrind(50));
    workspace.line("import callgrind.out --label old").exits(0).says("no call stacks");
    assert_eq!(workspace.value("SELECT max(len(frames)) FROM profile_stacks"), 1);
    let sql =
        "SELECT function, self_value::INT, total_value::INT FROM profile_functions ORDER BY 1";
    assert_eq!(
        lines(&workspace, sql),
        json!(["cart 10 110", "lookup 150 150", "main 800 970", "pay 10 60"])
    );
    let sql = "SELECT caller, value::INT FROM profile_calls WHERE callee = 'lookup' ORDER BY 1";
    assert_eq!(lines(&workspace, sql), json!(["cart 100", "pay 50"]));

    workspace.line("runs rm old").exits(0);
    workspace.write("old.folded", "main;pay 5\n");
    workspace.line("import old.folded").exits(0);
    assert_eq!(workspace.value("SELECT count(*) FROM profile_calls"), 0);
}

#[test]
fn a_regression_without_stacks_names_its_caller_and_no_path() {
    let workspace = Workspace::new();
    for (name, cost) in [("old", 50), ("new", 400)] {
        workspace.write(format!("{name}.out"), callgrind(cost));
        workspace.line(&format!("import {name}.out --label {name}")).exits(0);
    }
    for sides in ["old new", "old.out new.out"] {
        let report = workspace.json(&format!("compare {sides} --flame diff.svg"));
        let finding = &report["findings"][0];
        assert_eq!([&finding["subject"], &finding["change"]], ["lookup", "regression"]);
        let evidence = finding["evidence"].to_string();
        assert!(
            evidence.contains("calls from pay") && !evidence.contains("grew most under"),
            "{evidence}"
        );
        assert!(report["notes"].to_string().contains("no call stacks"), "{report}");
        assert!(workspace.read("diff.svg").contains("no call stacks"));
    }
}

#[test]
fn without_callers_a_new_function_is_not_taken_for_a_renamed_one() {
    let workspace = Workspace::new();
    workspace.write("old.out", "events: Ir\nfn=main\n1 600\nfn=parse\n1 400\n");
    workspace.write("new.out", "events: Ir\nfn=main\n1 600\nfn=sleep\n1 400\n");
    let finding = &workspace.json("compare old.out new.out")["findings"][0];
    assert_eq!([&finding["subject"], &finding["change"]], ["sleep", "regression"]);
}

#[test]
fn binary_recordings_are_found_in_folders_and_archives() {
    let workspace = Workspace::new();
    let sample = |name| fs::read(format!("crates/formats/tests/samples/profiles/{name}")).unwrap();
    workspace.write("out/java.gz", sample("shop.jfr.gz"));
    workspace.write("out/python", sample("shop.pstats"));
    for (program, arguments) in [("gzip", "-d out/java.gz"), ("tar", "cf out.tar out")] {
        assert!(workspace.program(program).args(arguments.split(' ')).status().unwrap().success());
    }
    for path in ["out", "out.tar"] {
        workspace.line(&format!("import {path} --label all")).exits(0);
        assert_eq!(
            lines(&workspace, "SELECT format FROM runs ORDER BY 1"),
            json!(["jfr", "pstats"])
        );
        workspace.line("runs rm all").exits(0);
    }
}

#[test]
fn a_raw_recording_gets_the_command_that_converts_it() {
    let workspace = Workspace::new();
    workspace.write("out/my perf.data", [&b"PERFILE2"[..], &[0; 20_000]].concat());
    let command = "perf script -i 'out/my perf.data' > profile.txt";
    workspace.run(&["import", "out/my perf.data"]).exits(2).says(command);
    workspace.run(&["compare", "out", "out"]).exits(2).says(command);
    workspace.line("import out").says(command);
    workspace.write("out/profile.txt", "main;pay 5\n");
    workspace.line("import out").exits(0).says(command);
    assert_eq!(workspace.count_runs(), 1);
}

/// Checks the whole cost, and each function's self and total cost.
fn assert_corpus_costs(file: &str, whole: f64, functions: &[(&str, f64, f64)]) {
    let workspace = Workspace::new();
    workspace.run(&["import", corpus("more-formats").join(file).to_str().unwrap()]).exits(0);
    let assert_sum = |column: &str, pattern: &str, expected: f64| {
        let found = workspace.value(&format!(
            "SELECT sum({column}) FROM profile_functions WHERE is_default AND function LIKE '{pattern}'"
        ));
        assert!(
            (found.as_f64().unwrap() / expected - 1.0).abs() < 1e-9,
            "{column} of {pattern}: {found}"
        );
    };
    assert_sum("self_value", "%", whole);
    for (name, own, total) in functions {
        assert_sum("self_value", name, *own);
        assert_sum("total_value", name, *total);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_callgrind_has_the_costs_that_callgrind_annotate_prints() {
    let functions =
        [("main", 15.0, 877_823.0), ("core::mem::swap::h8d5cd2518659f0bb", 33_792.0, 49_152.0)];
    assert_corpus_costs("callgrind.out", 1_224_501.0, &functions);
}

/// Python 3.9 read it. Later versions cannot, because of the code object in it.
#[test]
#[ignore = "needs the corpus"]
fn corpus_pstats_has_the_times_that_python_reads() {
    let functions =
        [(":0(print)", 0.0349891, 0.0349891), ("main.py:14(do_it_harder)", 0.0055058, 0.0428317)];
    assert_corpus_costs("cprofile.pstats", 0.04761, &functions);
}

/// The totals are Clang's own sums, to a microsecond. The self times come from giving each microsecond to the
/// shortest span that covers it.
#[test]
#[ignore = "needs the corpus"]
fn corpus_trace_has_clangs_own_totals() {
    let functions = [
        ("Frontend", 12_811.0, 314_033.0),
        ("Source", 236_025.0, 274_522.0),
        ("Backend", 479.0, 35_279.0),
    ];
    assert_corpus_costs("chrome-trace-clang.json", 357_771.0, &functions);
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_speedscope_with_frames_closed_out_of_order_is_read() {
    let workspace = Workspace::new();
    workspace
        .run(&["import", corpus("faults/speedscope-close-order/p.json").to_str().unwrap()])
        .exits(0);
    let sql = "SELECT stack, value::INT FROM profile_stacks ORDER BY 1";
    assert_eq!(lines(&workspace, sql), json!(["main 2", "main;work 2", "main;work;wait 6"]));
}
