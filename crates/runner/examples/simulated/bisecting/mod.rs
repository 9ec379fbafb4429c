//! `bisect` on the simulated machine, beside the real `git bisect run` with a threshold.

mod git_bisect;
#[cfg(test)]
mod tests;
// The table uses fewer kinds of machine than the tests do.
#[cfg_attr(not(test), allow(dead_code))]
mod world;

use git_bisect::GitBisect;
use world::{Score, World, one_step};

const TRIALS: u64 = 1000;
/// Each trial starts dozens of processes.
const TRIALS_OF_GIT: u64 = 100;

fn row(name: &str, trials: u64, [step, unchanged]: [Score; 2]) {
    let [right, wrong, blamed] =
        [step.right, step.wrong, unchanged.wrong].map(|count| 100.0 * count as f64 / trials as f64);
    let (executions, builds) = (step.mean_executions, step.mean_builds);
    println!(
        "| {name} | {right:.1}% | {wrong:.1}% | {executions:.0} | {builds:.1} | {blamed:.1}% |"
    );
}

pub fn print() {
    let worlds: [fn(u64) -> World; 2] = [one_step, |seed| World::new(64, &[], seed)];
    println!(
        "| A 10% step among 64 commits, simulated | Names it | Blames another | Mean executions | Mean builds | Blames one where nothing changed |"
    );
    println!("| --- | --: | --: | --: | --: | --: |");
    row("`driftbook bisect`", TRIALS, worlds.map(|world| Score::of(TRIALS, world)));
    let git = GitBisect::new(64);
    for (name, runs) in [("one run", 1), ("median of 15 runs", 15)] {
        let scores = worlds.map(|world| {
            let mut score = Score::default();
            for mut world in (0..TRIALS_OF_GIT).map(world) {
                let blamed = git.run(&mut world, runs);
                score.add(&world, &[blamed], TRIALS_OF_GIT);
            }
            score
        });
        row(&format!("`git bisect run`, {name}"), TRIALS_OF_GIT, scores);
    }
}
