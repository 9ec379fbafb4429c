use serde_json::json;

use super::{Run, case, fields, import};
use crate::{
    cells::{cell, write_notes},
    workspace::{Workspace, column},
};

#[test]
fn a_table_reads_the_same_however_a_spreadsheet_saved_it() {
    let workspace = Workspace::new();
    let utf16 = |text: &str| {
        Vec::from_iter([0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes))
    };
    let files: [(&str, Vec<u8>); 5] = [
        ("plain.csv", "team,code,cost,due,release,is_new\nCafé,007,1234.5,2026-05-18,4.20,true\n#2,,3,,4.3,false\n".into()),
        ("Saved by Excel.CSV", b"Our teams;;;;;\r\n;;;;;\r\nteam;code;cost;due;release;is_new\r\nCaf\xe9;007;1.234,5;18.05.2026;4.20;TRUE\r\n;;;;;\r\n#2;;3;;4.3;FALSE\r\n".into()),
        ("wide.tsv", utf16("team\tcode\tcost\tdue\trelease\tis_new\nCafé\t007\t\"1,234.5\"\t5/18/2026\t4.20\ttrue\n#2\t\t3\tn/a\t4.3\tfalse")),
        ("lines.jsonl", r##"{"team": "Café", "code": "007", "cost": 1234.5, "due": "2026-05-18", "release": "4.20", "is_new": true}
            {"team": "#2", "cost": 3, "release": "4.3", "is_new": false}"##.into()),
        ("~$plain.csv", "a spreadsheet's lock".into()),
    ];
    files.iter().for_each(|(name, bytes)| _ = workspace.write(format!("tables/{name}"), bytes));
    workspace.line("export out --only tables.plain").exits(0);
    workspace
        .line("tables add out/tables.plain.parquet --name packed")
        .exits(0)
        .says("cost DOUBLE, due DATE");
    let names = column(&workspace.json("tables"), "name");
    assert_eq!(
        names,
        json!([
            "tables.lines",
            "tables.packed",
            "tables.plain",
            "tables.saved_by_excel",
            "tables.wide"
        ])
    );
    for name in names
        .as_array()
        .unwrap()
        .iter()
        .map(|name| name.as_str().unwrap())
        .chain(["tables.\"Saved by Excel\""])
    {
        assert_eq!(
            fields(&workspace.sql(&format!("FROM {name}")), "team code cost due release is_new"),
            json!([
                ["Café", "007", 1234.5, "2026-05-18", "4.20", true],
                ["#2", null, 3.0, null, "4.3", false]
            ]),
            "{name}"
        );
    }
}

#[test]
fn a_doubt_keeps_a_column_as_text_and_a_broken_table_stops_only_what_reads_it() {
    let workspace = Workspace::new();
    workspace.write("tables/due.csv", "test,day\nadds,01/02/2026\n");
    workspace.write("tables/broken.csv", "a,b\n1,2\n3,4\n5,6,7\n");
    workspace.run(&["sql", "FROM tables.due"]).exits(0).says("due.csv, line 2, column \"day\": \"01/02/2026\" could be 2026-02-01 or 2026-01-02, so the column is text");
    workspace.write("driftbook.toml", "[tables.due]\ndates = \"mdy\"\n");
    assert_eq!(workspace.value("SELECT month(day) FROM tables.due"), 1);
    workspace
        .run(&["sql", "FROM tables.broken"])
        .exits(2)
        .says("broken.csv, line 4: it has 3 values under 2 column names");

    workspace.write(
        "tables/sums.csv",
        "job,cost,share\n,(USD),\na,1,0.2\nb,2,#DIV/0!\nc,3,0.4\nTotal,6,\n",
    );
    workspace
        .run(&["sql", "FROM tables.sums"])
        .says("sums.csv, line 2: it gives units, and was left out")
        .says("sums.csv, line 6: it sums up the rows above it, and was left out")
        .says(
            "sums.csv, line 4, column \"share\": \"#DIV/0!\" is no number, so the column is text",
        );
    assert_eq!(workspace.value("SELECT sum(cost)::INT FROM tables.sums"), 6);

    workspace.write("teams.csv", "test,team\nadds,cart\npays,bank\n");
    workspace.line("import teams.csv").exits(2).says("driftbook tables add teams.csv");
    workspace.line("tables add teams.csv --name due").exits(2).says("tables.due is there already");
    workspace.line("tables add teams.csv").exits(0);
    assert_eq!(
        workspace.value("SELECT team FROM tables.teams JOIN tables.due USING (test)"),
        "cart"
    );
}

#[test]
fn a_bundle_has_the_tables_that_it_reads_and_replaces_none_of_the_receivers() {
    let sender = Workspace::new();
    sender.write("tables/Due Days.csv", "test,day\nadds,01/02/2026\n");
    sender.write("tables/salaries.csv", "who,pay\na,1\n");
    sender.write("driftbook.toml", "[tables.due_days]\ndates = \"dmy\"\n");
    let sql = "SELECT monthname(due_days.day) AS month FROM tables.due_days";
    write_notes(&sender, &[cell("sql name=a", sql)]);
    let month = |workspace: &Workspace, name: &str| {
        workspace.line(&format!("notebook run {name}")).exits(0).out
    };
    assert!(month(&sender, "notes").contains("| February |"));
    sender.line("notebook pack notes").exits(0);
    let bundle = sender.root().join("notes.driftbook");
    let unpack = ["notebook", "unpack", bundle.to_str().unwrap()];

    let (fresh, other) = (Workspace::new(), Workspace::new());
    other.write("tables/due_days.csv", "test,day\nadds,2026-07-01\n");
    for _ in 0..2 {
        fresh.run(&unpack).exits(0);
        other.run(&unpack).exits(0).says("Its cells read tables.due_days_2.");
    }
    assert_eq!(column(&fresh.json("tables"), "name"), json!(["tables.due_days"]));
    assert_eq!(other.json("tables").as_array().unwrap().len(), 2);
    assert_eq!(other.value("SELECT month(day) FROM tables.due_days"), 7);
    for receiver in [&fresh, &other] {
        receiver.line("notebook unpin notes").exits(0);
        assert!(month(receiver, "notes").contains("| February |"));
    }
    sender.write("tables/Due Days.csv", "test,day\nadds,01/03/2026\n");
    assert!(month(&sender, "notes").contains("| March |"));
}

#[test]
fn every_view_leaves_as_parquet_with_its_triage() {
    let workspace = Workspace::new();
    import(
        &workspace,
        (0..37).map(|day| {
            Run::daily("unit", day, [case("", "adds", 1.0, (day >= 30).then_some("no"))])
        }),
    );
    let id = workspace.findings()[0]["id"].as_str().unwrap().to_owned();
    workspace.line(&format!("findings triage {id} expected")).exits(0);
    let written = column(&workspace.json("export tables"), "name");
    assert_eq!(
        written
            .as_array()
            .unwrap()
            .iter()
            .filter(|name| ["findings", "events", "ci_jobs", "test_failures"]
                .iter()
                .any(|own| name == own))
            .count(),
        4
    );
    assert_eq!(workspace.value("SELECT triage FROM tables.findings"), "expected");
    assert_eq!(
        workspace.sql("FROM tables.test_failures ORDER BY ALL"),
        workspace.sql("FROM test_failures ORDER BY ALL")
    );
    workspace.line("export out --only nothing").exits(2).says("named nothing");
}
