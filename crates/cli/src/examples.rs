//! The examples that end each command's help.

use clap::Command;

/// A line is shown by the command that it runs, and the first of each subcommand also by the one above it.
const EXAMPLES: &str = "
init perf
init --ci github
demo -w demo
open -w demo
import results/ --commit 9f3c1ab --branch main
import https://example.com/dev/bench/data.js
imports --format csv
undo 5be1
history push origin#driftbook-history
history push /mnt/team/history
history pull --since -90d --branch main
history pull s3://perf/history
runs list --format csv
runs picture 5d41402a > flame.html
runs rm nightly
compare old.txt new.txt --fail-on warning
compare main~3..main
compare new.json --history main --format md
measure main . --fail-on warning -- go test -run NONE -bench .
measure v1.2 main --build 'cargo build --release' --max-time 5m -- target/release/app input.txt
measure main HEAD --recipe parser
ci results/ --fail-on warning --comment
ci bench.json --job arm64 --remote s3://bucket/history --strict
bisect 3fa8 --recipe parser --format md
bisect v1.2..main --benchmark Parse -- go test -run NONE -bench Parse
bisect main~40..main --test test_login --output report.xml -- pytest --junitxml=report.xml
recipe list
recipe approve parser
recipe revoke parser
scan --branch main --fail-on critical
trend large_cart --svg trend.svg
trend --heat-map suite.svg --branch main
rule 'Search/*' --min-effect 5 --better lower
review 104350 --format md
findings list --signal test --severity critical
findings --since -7d --owner @shop/payments
findings show 3fa8 --format md
findings triage 3fa8 expected --note 'the price of the new check'
quarantine add test_login --reason 'races with the cache' --link https://example.com/42 --until 14d
quarantine list --for pytest
quarantine rm test_login
tables list --format json
tables add teams.csv
export parquet/
export parquet/ --only test_results,runs
sql 'SELECT benchmark, median(value) FROM benchmark_samples GROUP BY ALL'
query list flaky
query show ci/worst-jobs
query cost ci/most-flaky-tests -p release=4.22
query run ci/worst-jobs -p platform=aws -p since=-3d
query run ci/worst-jobs --offline --allow-stale
query copy ci/worst-jobs worst-on-gcp -p platform=gcp
query edit worst-on-gcp
query edit worst-on-gcp --from new.sql
query rename worst-on-gcp team/worst-on-gcp
query rm team/worst-on-gcp
query restore team/worst-on-gcp
query history --format csv
source list --format json
source add bigquery ci --project my-billing-project
source add github gh --repo OWNER/NAME
source test ci
source login gh < token.txt
source remove ci
fetch ci --since -7d --release 4.22 --dry-run
fetch gh --branch main --since -30d
fetch gh --branch main --remember
sync forget gh
sync approve ci weekly-ci-health
sync --dry-run
sync --max-cost 2
status --format json
mirror --format csv
spend --monthly-budget 50
cache list --format csv
cache space
cache rm --older-than 30d --source ci
cache rm --downloads --older-than 90d
doctor --check
notebook new 'Checkout slowdown' --finding 3fa8
notebook list checkout
notebook run weekly-ci-health --max-cost 2
notebook export checkout-slowdown --to report.md
notebook pin checkout-slowdown
notebook unpin checkout-slowdown
notebook diff checkout-slowdown
notebook pack checkout-slowdown --to checkout.driftbook
notebook unpack checkout.driftbook
notebook rename checkout-slowdown checkout-in-may
notebook rename-cell checkout-slowdown by_commit nightly
notebook copy checkout-slowdown
notebook rm checkout-slowdown
notebook restore checkout-slowdown
completions bash > ~/.local/share/bash-completion/completions/driftbook
manual ~/.local/share/man/man1
";

const FIRST_STEPS: [&str; 3] = ["compare old.txt new.txt", "import results/", "scan"];

fn of(path: &str) -> impl Iterator<Item = &'static str> {
    let start = format!("{path} ");
    EXAMPLES.lines().filter(move |line| format!("{line} ").starts_with(&start))
}

/// `path` is the words that lead to the command.
fn with_own(command: Command, path: &str) -> Command {
    let below = |own: &Command| format!("{path} {}", own.get_name()).trim_start().to_owned();
    let lines: Vec<_> = match (path, command.has_subcommands()) {
        ("", _) => FIRST_STEPS.into(),
        (_, true) => command.get_subcommands().filter_map(|own| of(&below(own)).next()).collect(),
        (_, false) => of(path).collect(),
    };
    let title = if lines.len() == 1 { "Example" } else { "Examples" };
    let lines: String = lines.iter().map(|line| format!("\n  driftbook {line}")).collect();
    command.after_help(format!("{title}:{lines}")).mut_subcommands(|own| {
        let path = below(&own);
        with_own(own, &path)
    })
}

pub fn with_examples(root: Command) -> Command {
    with_own(root, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(command: &Command) {
        let (name, help) = (command.get_name(), command.get_after_help().unwrap().to_string());
        assert!(help.lines().count() > 1, "{name} has no example");
        for line in help.lines().skip(1) {
            let words = shlex::split(line.split(['<', '>']).next().unwrap()).unwrap();
            if let Err(cause) = crate::usage().try_get_matches_from(words) {
                panic!("{line}: {cause}");
            }
        }
        for argument in command.get_arguments() {
            assert!(argument.get_help().is_some(), "{name} does not explain {argument:?}");
        }
        command.get_subcommands().for_each(check);
    }

    #[test]
    fn every_command_has_an_example_that_it_accepts_and_explains_its_arguments() {
        check(&crate::usage());
    }
}
