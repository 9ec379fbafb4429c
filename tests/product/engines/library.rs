use serde_json::json;

use super::emulator;
use crate::workspace::column;

/// Each query's rows for 1 and 2 May, counted from the runs in `load_openshift.py`.
///
/// Only builds 1, 2, 3, 5 and 6 count for tests. In them `a` passes, flakes, fails, fails and passes, and
/// `b` passes, is skipped, passes, fails and flakes. For jobs, `aws` has builds 1 to 4 and `gcp` 5, 6 and 12.
const EXPECTED: &[(&str, &str)] = &[
    (
        "results -p test=a -p platform=gcp",
        "2026-05-02,gcp,5,5.xml,e2e,a,id-a,fail,https://ci.invalid/5 | 2026-05-02,gcp,6,6.xml,e2e,a,id-a,pass,https://ci.invalid/6",
    ),
    (
        "runs -p job=gcp",
        "2026-05-01 23:00:00,gcp,5,failure,false,false,gcp,minor,4.21,https://ci.invalid/5 | \
         2026-05-02 03:00:00,gcp,6,success,true,false,gcp,minor,4.21,https://ci.invalid/6 | \
         2026-05-02 08:00:00,gcp,12,error,false,true,gcp,minor,4.21,https://ci.invalid/12",
    ),
    ("test-summary -p test=a", "5,2,2,1,40.0,60.0"),
    ("test-summary -p test_id=id-a", "5,2,2,1,40.0,60.0"),
    ("test-summary -p test_like=%b -p job_like=g%", "2,0,1,1,0.0,50.0"),
    ("test-summary -p test=a -p release=", "7,2,4,1,28.57,42.86"),
    ("test-summary -p test=a -p job_type=postsubmit", "2,1,1,0,50.0,50.0"),
    ("test-summary -p test=a -p variants=Network=ovn,Upgrade=none", "3,1,1,1,33.33,66.67"),
    ("test-summary -p test=a -p variants=Network=ovn,Upgrade=minor", "0,0,0,0,,"),
    ("job-pass-rates -p job_type=periodic", "aws,4,2,50.0,1,66.67"),
    ("job-pass-rates -p variants=Platform=gcp,Upgrade=minor", "gcp,3,1,33.33,1,50.0"),
    ("job-pass-rates -p release= -p job_like=%d", "old,1,0,0.0,0,0.0 | unregistered,1,0,0.0,0,0.0"),
    ("test-summary -p test=absent", "0,0,0,0,,"),
    ("test-by-day -p test=a", "2026-05-01,2,1,0,1,50.0,100.0 | 2026-05-02,3,1,2,0,33.33,33.33"),
    ("test-by-job -p test=b", "gcp,2,0,1,1,0.0,50.0 | aws,2,2,0,0,100.0,100.0"),
    (
        "test-by-variant -p test=a -p variant=Network",
        ",2,1,1,0,50.0,50.0 | ovn,3,1,1,1,33.33,66.67",
    ),
    ("most-failing-tests", "a,e2e,5,2,2,1,40.0,60.0 | b,e2e,4,2,1,1,50.0,75.0"),
    ("most-flaky-tests -p min_runs=5", "a,e2e,5,2,2,1,40.0,60.0"),
    ("jobs-running-test -p test=a", "aws,3,2026-05-02 | gcp,2,2026-05-02"),
    ("test-failed-runs -p test=a -p top=1", "2026-05-02,gcp,5,https://ci.invalid/5"),
    ("failure-messages -p test=a", "timed out after N s,2,2,https://ci.invalid/5"),
    ("job-pass-rates", "aws,4,2,50.0,1,66.67 | gcp,3,1,33.33,1,50.0"),
    ("pass-rate-by-variant -p variant=Upgrade", "minor,3,1,33.33,1,50.0 | none,4,2,50.0,1,66.67"),
    ("worst-jobs -p value=aws", "aws,aws,4,2,50.0,1,66.67"),
    (
        "failed-runs",
        "2026-05-02 01:00:00,aws,3,failure,https://ci.invalid/3 | 2026-05-01 23:00:00,gcp,5,failure,https://ci.invalid/5",
    ),
    ("upgrade-failures", "4.21,gcp,2,1,50.0"),
    ("infra-failures", "aws,aws,4,1,https://ci.invalid/4 | gcp,gcp,3,1,https://ci.invalid/12"),
    (
        "variant-values",
        "Aggregation,aggregated,1 | Aggregation,none,1 | FromRelease,4.21,1 | Network,ovn,1 | Platform,aws,4 | Platform,gcp,1 | \
         Release,4.2,1 | Release,4.22,4 | Upgrade,minor,1 | Upgrade,none,1",
    ),
];

#[test]
#[ignore = "needs ./x test --all"]
fn every_library_query_gives_the_counted_rows_on_the_emulator_and_on_the_mirror() {
    let (workspace, _emulator) = emulator();
    // The emulator cannot price a query, so each needs a yes.
    let days = "--since 2026-05-01 --until 2026-05-02 --max-cost 1";
    workspace.line(&format!("fetch ci {days} --detail messages")).exits(0);
    workspace.line(&format!("fetch ci {days} --detail counts")).exits(0);

    let range = " -p since=2026-05-01 -p until=2026-05-02";
    for &(query, expected) in EXPECTED {
        let range = if query == "variant-values" { "" } else { range };
        let [remote, local] = ["ci --max-cost 1", "local --offline"].map(|place| {
            let csv = workspace
                .line(&format!("query run ci/{query}{range} --format csv --on {place}"))
                .exits(0)
                .out;
            let mut lines: Vec<_> = csv.lines().map(String::from).collect();
            // These two promise no order.
            if query.starts_with("results") || query.starts_with("runs") {
                lines[1..].sort();
            }
            lines
        });
        assert_eq!((remote[1..].join(" | ").as_str(), &local), (expected, &remote), "{query}");
    }
    for name in column(&workspace.json("query list ci/"), "name").as_array().unwrap() {
        assert!(
            name == "ci/daily-counts"
                || EXPECTED
                    .iter()
                    .any(|(query, _)| *name == format!("ci/{}", query.split(' ').next().unwrap())),
            "{name}"
        );
    }

    let counted = workspace
        .line(&format!("query run ci/daily-counts -p test=a{range} --format csv"))
        .exits(0)
        .out;
    assert_eq!(
        counted,
        "day,runs,passes,failures,flakes\r\n2026-05-01,2,1,0,1\r\n2026-05-02,3,1,2,0\r\n"
    );
    let without_release = "SELECT (SELECT count(*) FROM ci_analysis_us.junit WHERE release IS NULL) AS tries,
                                  (SELECT sum(failures) FROM ci_analysis_us.junit_daily WHERE release IS NULL) AS failures";
    assert_eq!(workspace.sql(without_release), json!([{"tries": 1, "failures": 1}]));
}
