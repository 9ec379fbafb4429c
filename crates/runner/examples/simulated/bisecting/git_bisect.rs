//! The real `git bisect run`, with a script that asks the simulated machine and compares with a threshold.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use driftbook_analysis::stats::median;
use tempfile::TempDir;

use super::world::{World, number};

/// It prints the commit's number, and exits as it is told.
const SCRIPT: &str = r#"git log -1 --format="measure %s" BISECT_HEAD; read status; exit "$status""#;

/// A repository whose commits have their numbers as subjects.
pub struct GitBisect {
    folder: TempDir,
    commits: usize,
}

impl GitBisect {
    pub fn new(commits: usize) -> Self {
        let own = Self { folder: TempDir::new().expect("a folder"), commits };
        own.output(&["init", "--quiet"]);
        for commit in 0..=commits {
            own.output(&["commit", "--allow-empty", "--message", &commit.to_string()]);
        }
        own
    }

    fn git(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Simulation", "-c", "user.email=simulation@example.com"]);
        git.args(arguments).current_dir(&self.folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
        git
    }

    fn output(&self, arguments: &[&str]) -> String {
        let output = self.git(arguments).output().expect("git");
        assert!(output.status.success(), "git {arguments:?}: {output:?}");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    /// The commit that it blames. The threshold lies halfway between the two ends.
    pub fn run(&self, world: &mut World, runs: usize) -> usize {
        let mut time = |commit| {
            world.built.insert(commit);
            median(&Vec::from_iter((0..runs).map(|_| world.value(commit))))
        };
        let threshold = time(0).midpoint(time(self.commits));
        self.output(&[
            "bisect",
            "start",
            "--no-checkout",
            "HEAD",
            &format!("HEAD~{}", self.commits),
        ]);
        let mut command = self.git(&["bisect", "run", "sh", "-c", SCRIPT]);
        let mut git = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("git");
        let (mut answers, lines) = git.stdin.take().zip(git.stdout.take()).expect("its pipes");
        for line in BufReader::new(lines).lines().map_while(Result::ok) {
            if let Some(commit) = line.strip_prefix("measure ") {
                let is_bad = time(number(commit)) > threshold;
                writeln!(answers, "{}", u8::from(is_bad)).expect("an answer");
            }
        }
        assert!(git.wait().expect("git").success());
        let blamed = number(&self.output(&["log", "-1", "--format=%s", "refs/bisect/bad"]));
        self.output(&["bisect", "reset"]);
        blamed
    }
}
