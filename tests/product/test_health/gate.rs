use serde_json::json;

use super::{Run, case, fields, import, report, retried};
use crate::workspace::Workspace;

#[test]
fn the_gate_weighs_a_failure_by_the_whole_record_and_a_saved_comparison_says_the_same_later() {
    const TESTS: u64 = 30;
    let workspace = Workspace::new();
    // In the newest 40 runs, only `flaky` is unsteady. Before, each of the others but `steady` timed out once.
    let cases = |day: u64, failing: &[(&str, &str)]| {
        let names =
            (0..TESTS).map(|test| format!("t{test}")).chain(["flaky".into(), "steady".into()]);
        let own = |name: String| match failing.iter().find(|(own, _)| *own == name) {
            None if name == "flaky" && day % 30 < 13 => {
                retried("", &name, 1.0, "token 1234 is late")
            }
            None if day % 2 == 1 && name == format!("t{}", day / 2) => {
                case("", &name, 1.0, Some("timed out"))
            }
            failure => case("", &name, 1.0, failure.map(|(_, message)| *message)),
        };
        Vec::from_iter(names.map(own))
    };
    import(&workspace, (0..100).map(|day| Run::daily("unit", day, cases(day, &[]))));
    let gate = |failing: &[(&str, &str)], runs: usize, status: i32| {
        let folder = format!("new{runs}");
        (0..runs).for_each(|run| {
            _ = workspace.write(
                format!("{folder}/{run}.xml"),
                report(cases(200, failing)) + &" ".repeat(run),
            )
        });
        let ran = workspace
            .line(&format!("compare {folder} --history main --fail-on critical --format json"))
            .exits(status)
            .json();
        assert_eq!(ran["base"]["runs"], 100);
        fields(&ran["findings"], "change confidence")
    };
    let (doubted, real) = (json!([["inconclusive", "low"]]), json!([["regression", "medium"]]));
    assert_eq!(gate(&[("flaky", "token 9876 is late")], 1, 0), doubted);
    assert_eq!(gate(&[("t3", "timed out")], 1, 0), doubted);
    assert_eq!(gate(&[("steady", "timed out")], 1, 0), doubted);
    assert_eq!(gate(&[("t3", "wrong total")], 1, 1), real);
    assert_eq!(gate(&[("t3", "timed out")], 2, 1), json!([["regression", "high"]]));

    gate(&[("t3", "timed out")], 1, 0);
    workspace.line("compare new1 --history main --save").exits(0);
    workspace.write("driftbook.toml", "[thresholds]\nmin_effect = 3\n");
    assert_eq!(
        workspace.value("SELECT change FROM findings WHERE subject = 'shop › t3'"),
        "inconclusive"
    );
}
