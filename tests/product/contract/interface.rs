//! Snapshots of the commands, the views and the shapes of JSON, as sets of facts that may only grow.

use std::{collections::BTreeSet, env, fs, path::Path};

use clap::{Arg, Command};
use serde_json::Value;

use super::{PAID, filled_workspace};

type Facts = BTreeSet<String>;

/// `UPDATE_CONTRACT=1` adds new facts to the file. Nothing takes one out.
#[track_caller]
fn hold(name: &str, facts: &Facts) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/contract").join(name);
    let promised: Facts = fs::read_to_string(&path).unwrap().lines().map(String::from).collect();
    let broken: Vec<_> = promised.difference(facts).collect();
    assert!(broken.is_empty(), "{name} promises what no longer holds: {broken:#?}");
    let new: Vec<_> = facts.difference(&promised).collect();
    if env::var_os("UPDATE_CONTRACT").is_some() {
        fs::write(path, facts.iter().map(|fact| format!("{fact}\n")).collect::<String>()).unwrap();
    } else {
        assert!(
            new.is_empty(),
            "to promise these, run UPDATE_CONTRACT=1 ./x test contract: {new:#?}"
        );
    }
}

fn spellings(argument: &Arg) -> Vec<String> {
    let longs =
        argument.get_long().into_iter().chain(argument.get_all_aliases().unwrap_or_default());
    let place = argument.get_index().map(|place| format!("argument {place}"));
    let short = argument.get_short().map(|short| format!("-{short}"));
    longs.map(|long| format!("--{long}")).chain(short).chain(place).collect()
}

fn describe(command: &Command, path: &str, facts: &mut Facts) {
    let required = command.get_arguments().filter(|argument| argument.is_required_set()).count();
    facts.insert(format!("{path}: needs {required}"));
    for argument in command.get_arguments() {
        let is_inherited = argument.is_global_set() && path.contains(' ');
        for spelling in spellings(argument)
            .iter()
            .filter(|own| !is_inherited && !["-h", "--help"].contains(&own.as_str()))
        {
            let takes = argument.get_num_args().filter(|range| range.takes_values());
            facts.insert(format!(
                "{path}: {spelling} takes {}",
                takes.map_or("nothing".into(), |range| range.to_string())
            ));
            for value in argument.get_possible_values().iter().filter(|_| takes.is_some()) {
                facts.insert(format!("{path}: {spelling} may be {}", value.get_name()));
            }
        }
    }
    for below in command.get_subcommands().filter(|below| below.get_name() != "help") {
        let path_of = |name| format!("{path} {name}");
        facts.extend(
            below
                .get_all_aliases()
                .map(|alias| format!("{}: is {}", path_of(alias), below.get_name())),
        );
        describe(below, &path_of(below.get_name()), facts);
    }
}

#[test]
fn commands_and_options_stay() {
    let (mut usage, mut facts) = (driftbook_cli::usage(), Facts::new());
    usage.build();
    describe(&usage, "driftbook", &mut facts);
    facts.extend(
        driftbook_workbench::FORMATS.iter().map(|format| format!("format {}", format.name)),
    );
    hold("commands.txt", &facts);
}

/// A null says nothing of its type.
fn shape(value: &Value, path: &str, facts: &mut Facts) {
    let kind = match value {
        Value::Null => "",
        Value::Bool(_) => " is a boolean",
        Value::Number(_) => " is a number",
        Value::String(_) => " is a string",
        Value::Array(items) => {
            items.iter().for_each(|item| shape(item, &format!("{path}[]"), facts));
            " is an array"
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| shape(field, &format!("{path}.{key}"), facts));
            " is an object"
        }
    };
    facts.insert(format!("{path}{kind}"));
}

#[test]
fn views_saved_queries_and_the_shapes_of_json_and_csv_stay() {
    let workspace = filled_workspace();
    let columns = workspace.sql(
        "SELECT format('{}.{}: column {} is {} {}', table_schema, table_name, lpad(ordinal_position::VARCHAR, 2, '0'), column_name, data_type) AS fact
         FROM information_schema.columns
         WHERE table_schema <> 'internal' AND table_catalog <> 'memory' AND table_name NOT SIMILAR TO '.*_[0-9a-f]{6,}'",
    );
    let texts = |rows: &Value, field: &str| -> Vec<String> {
        rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap().into()).collect()
    };
    let mut views: Facts = texts(&columns, "fact").into_iter().collect();
    for query in workspace.json("query list").as_array().unwrap() {
        let name = query["name"].as_str().unwrap();
        views.insert(format!("query {name}"));
        views.extend(
            texts(&query["parameters"], "name")
                .iter()
                .map(|own| format!("query {name} takes {own}")),
        );
    }
    hold("views.txt", &views);

    let id = texts(&workspace.json("findings")["findings"], "id").remove(0);
    let mut facts = Facts::new();
    for line in COMMANDS.lines().chain([PAID]) {
        let value = workspace.json(&line.replace("ID", &id));
        shape(&value, &format!("{line}: $"), &mut facts);
    }
    for line in [
        "runs",
        "imports",
        "findings",
        "compare old new",
        "trend parse --tag machine=m0",
        "cache",
        "spend",
        "mirror",
    ] {
        let table = workspace.line(&format!("{line} --format csv")).exits(0).out;
        let header = (1..).zip(table.lines().next().unwrap().split(','));
        facts
            .extend(header.map(|(place, name)| format!("{line}: CSV column {place:02} is {name}")));
    }
    hold("output.txt", &facts);
}

const COMMANDS: &str = "init
import old/bench.txt --label again
runs list
runs rm again
imports
undo
compare old new
compare old/cpu.folded new/cpu.folded --report zstack
scan
trend
trend parse --tag machine=m0
trend pay
rule
review 7
findings list --all
findings show ID
findings triage ID acknowledged
sql VALUES(1,0.5,'a',true,[1],{'a':1})
query show shop/paid
query cost shop/paid
query copy shop/paid mine
query rename mine ours
query rm ours
query restore ours
query history
source list
source test ci
source remove counts
fetch ci --release 4.22 --since 2026-04-03 --until 2026-04-03 --dry-run
fetch ci --release 4.22 --since 2026-04-03 --until 2026-04-03
query run shop/paid --remember
sync --dry-run
sync
status
sync approve shop-paid
sync forget shop-paid
mirror
spend
cache list
cache space
cache rm --downloads --source reviews --yes
doctor --check
notebook new Other
notebook list
notebook run notes --dry-run
notebook run notes
notebook export notes --to report.md
notebook diff notes
notebook unpin notes
notebook pack notes
notebook unpack notes.driftbook
notebook rm other
notebook list --removed
quarantine add pay --reason flaky
quarantine list
quarantine rm pay
tables
export parquet --only runs
cache rm --source ci --yes
demo";
