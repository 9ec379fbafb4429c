//! What a request that came with a clone may reach and spend.

use serde_json::json;

use super::{add_github, append_settings, site, two_kept_queries};
use crate::workspace::{Workspace, column};

#[test]
fn a_clone_spends_nothing_and_reaches_no_new_host_until_its_requests_are_approved() {
    let ((bigquery, mut author), (url, site)) = (two_kept_queries(), site(2));
    let actions = add_github(&mut author, 4);
    author.line(&format!("import {url} --remember")).exits(0);
    author.line("fetch gh --remember").exits(0);
    let mut clone = Workspace::new();
    clone.variables = author.variables.clone();
    for file in ["driftbook.toml", "queries/one.sql", "queries/two.sql"] {
        clone.write(file, author.read(file));
    }
    let requests = || {
        let others = (site.lock().unwrap().requests, actions.lock().unwrap().downloads);
        (bigquery.state().requests.len(), others)
    };
    let before = requests();
    for line in ["sync --dry-run", "sync", "sync --max-cost 5"] {
        clone.line(line).exits(3).says(&url).says("driftbook sync approve one");
    }
    assert_eq!(requests(), before);

    // Approving a request does not send credentials to its host, and trusting a host allows only what is free.
    clone.line("sync approve one nightly-csv").exits(0).says("Approved one: query one");
    clone.line("sync").exits(3).says("not approved for your credentials");
    clone.line("source login ci --trust").exits(0);
    clone.line("source login gh --trust").exits(0);
    let steps = clone.line("sync --format json").exits(3).json()["steps"].take();
    assert_eq!(column(&steps, "state"), json!(["done", "done", "done", "waiting"]));
    assert_eq!(bigquery.billed_jobs(), 3);

    let before = site.lock().unwrap().requests;
    clone.write("driftbook.toml", clone.read("driftbook.toml").replace("nightly.csv", "other.csv"));
    clone.line("sync").exits(3).says("driftbook sync approve nightly-csv");
    assert_eq!(site.lock().unwrap().requests, before);
}

#[test]
fn the_settings_can_neither_agree_to_a_price_nor_name_a_local_file() {
    let (_bigquery, workspace) = two_kept_queries();
    append_settings(
        &workspace,
        "[sync.dear]\nkind = \"fetch\"\nsource = \"ci\"\noptions = { max_cost = 99 }\n\
         [sync.file]\nkind = \"import\"\nurl = \"queries/one.sql\"",
    );
    workspace.line("sync approve dear").exits(2).says("unknown field `max_cost`");
    workspace.line("sync approve file").exits(2).says("only a web address");
}
