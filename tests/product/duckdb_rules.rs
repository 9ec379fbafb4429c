//! The limits and habits of DuckDB itself, which results and workspaces must not suffer from.

use std::{fs, path::PathBuf};

use serde_json::json;

use crate::{
    processes::{Stopped, eventually},
    workspace::{Ran, Workspace},
};

#[test]
fn every_thread_has_enough_memory_however_many_cores_there_are() {
    let mut workspace = Workspace::new();
    for (cores, threads) in [("1", 1), ("64", 4)] {
        workspace.variables = vec![("SLURM_CPUS_ON_NODE", cores.into())];
        let sql = "SELECT current_setting('threads') AS threads, current_setting('memory_limit') AS memory";
        assert_eq!(workspace.sql(sql), json!([{"threads": threads, "memory": "953.6 MiB"}]));
    }
}

#[test]
fn nested_values_keep_their_hours_and_their_digits() {
    let sql = "SELECT [INTERVAL 2000 HOUR] AS spans, [sum(9007199254740993)] AS sums";
    assert_eq!(
        Workspace::new().sql(sql),
        json!([{"spans": ["2000:00:00"], "sums": [9_007_199_254_740_993_u64]}])
    );
}

#[test]
fn a_workspace_works_in_a_folder_with_any_name() {
    let workspace = Workspace::new();
    let folder = "why? it's [50%] #1*";
    workspace.write(format!("{folder}/driftbook.toml"), "");
    workspace.write(format!("{folder}/bench.txt"), "BenchmarkA 1 3 ns/op\n");
    let run = |arguments: &[&str]| {
        let mut command = workspace.command(arguments);
        Ran::from(command.current_dir(workspace.root().join(folder)).output().unwrap()).exits(0)
    };
    run(&["import", "bench.txt"]);
    let values = run(&["sql", "SELECT value FROM benchmark_samples", "--format", "json"]).json();
    assert_eq!(values, json!([{"value": 3e-9}]));
    run(&["doctor"]);
    assert!(workspace.root().join(folder).join(".driftbook/store.duckdb").is_file());
}

fn spill_paths(workspace: &Workspace) -> Vec<PathBuf> {
    let entries = fs::read_dir(workspace.root().join(".driftbook")).unwrap().flatten();
    let own = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("spill-"));
    own.map(|entry| entry.path()).collect()
}

#[test]
fn spill_files_stay_while_their_query_runs_and_go_after_it_is_killed() {
    let workspace = Workspace::new();
    workspace.sql("SELECT 1");
    // It spills 1.2 GB, which compresses to little, and then computes without end.
    let endless =
        "WITH wide AS MATERIALIZED (SELECT repeat('x', 4000) || range AS s FROM range(300000))
                   SELECT sum(hash(s, range)) FROM wide, range(1000000000)";
    let query = Stopped(workspace.start(&["sql", endless]));
    let spilled = || {
        let folders = spill_paths(&workspace).into_iter().flat_map(fs::read_dir);
        folders.flatten().count()
    };
    eventually("the query to spill", || (spilled() > 0).then_some(()));
    workspace.sql("SELECT 1");
    drop(query);
    assert!(spilled() > 0);

    workspace.sql("SELECT 1");
    assert_eq!(spill_paths(&workspace), Vec::<PathBuf>::new());
}
