//! The search on simulated machines, with fixed seeds.

use driftbook_model::ErrorKind;
use driftbook_runner::bisect::{Conclusion, Entry, Graph, Kind, Obstacle};

use super::world::{Drift, Machine, Score, World, culprits, number, one_step};

fn with(mut world: World, change: impl FnOnce(&mut World)) -> World {
    change(&mut world);
    world
}

fn conclusion(mut world: World) -> Conclusion {
    world.bisect().expect("a conclusion")
}

fn candidates(conclusion: &Conclusion) -> Vec<usize> {
    conclusion.candidates.iter().map(|commit| number(commit)).collect()
}

fn machines() -> impl Iterator<Item = Option<Machine>> {
    let noisy = Machine::NOISY;
    let others = [
        Machine { drift: Drift::Wave(30.0), ..noisy },
        Machine { drift: Drift::Ramp, spikes: (1.0, 4.0), ..noisy },
        Machine { drift: Drift::Jumps, ..noisy },
        Machine { drift: Drift::Walk, ..noisy },
        Machine { spikes: (0.08, 0.15), ..noisy },
    ];
    [None].into_iter().chain(others.map(Some))
}

#[test]
fn a_step_of_10_percent_among_64_commits_is_named_95_times_in_100() {
    for machine in machines() {
        let score = Score::of(100, |seed| with(one_step(seed), |own| own.machine = machine));
        assert!(score.right >= 95 && score.wrong <= 1, "{machine:?} {score:?}");
        assert!(score.mean_executions <= 150.0, "{machine:?} {score:?}");
    }
}

#[test]
fn no_one_is_blamed_where_nothing_changed() {
    for machine in machines() {
        for seed in 0..100 {
            let found = conclusion(with(World::new(64, &[], seed), |own| own.machine = machine));
            assert!(!found.is_reproduced, "{machine:?} {seed} {found:?}");
            assert!(found.culprits.is_empty() && found.candidates.is_empty());
        }
    }
}

#[test]
fn a_second_step_is_found_and_each_has_its_own_size() {
    let steps = |seed| [(5 + seed as usize % 20, 0.1), (30 + seed as usize % 31, 0.2)];
    let score = Score::of(40, |seed| World::new(64, &steps(seed), seed));
    assert!(score.right >= 38 && score.wrong == 0, "{score:?}");

    let found = conclusion(World::new(64, &[(20, 0.3), (21, 0.1), (64, 0.15)], 1));
    assert_eq!(culprits(&found), [20, 21, 64]);
    for (culprit, size) in found.culprits.iter().zip([0.3, 0.1, 0.15]) {
        assert!((culprit.difference.estimate.size.exp_m1() - size).abs() < 0.04, "{culprit:?}");
    }
}

#[test]
fn commits_that_do_not_build_are_stepped_round() {
    let broken =
        |step| with(World::new(64, &[(step, 0.1)], 3), |own| own.broken = (28..=36).collect());
    assert_eq!(culprits(&conclusion(broken(40))), [40]);
    for step in [28, 33, 37] {
        let found = conclusion(broken(step));
        assert_eq!((culprits(&found), found.obstacle), (vec![], Some(Obstacle::Unusable)));
        assert_eq!(candidates(&found), Vec::from_iter(28..=37));
    }
}

/// 1 to 4 are on the main line, 5 to 9 on a branch from 2, and 10 merges that.
fn merged(step: usize) -> World {
    with(World::new(12, &[(step, 0.15)], 5), |own| {
        own.parents[5] = vec![2];
        own.parents[10] = vec![4, 9];
    })
}

#[test]
fn a_merge_is_entered_and_is_named_only_for_a_change_of_its_own() {
    for step in [3, 5, 7, 9, 10, 11] {
        assert_eq!(culprits(&conclusion(merged(step))), [step]);
    }
    let found = conclusion(with(merged(9), |own| own.broken = vec![9]));
    assert_eq!((culprits(&found), candidates(&found)), (vec![], vec![9, 10]));
    assert_eq!(culprits(&conclusion(with(merged(6), |own| own.broken = vec![9]))), [6]);
}

#[test]
fn the_main_line_leads_to_a_base_that_was_merged_in_or_else_to_the_fork() {
    let graph = |base, commits: &[(&str, &[&str])]| {
        let owned = commits.iter().map(|(id, parents)| {
            (id.to_string(), parents.iter().map(|parent| parent.to_string()).collect())
        });
        Graph::new(base, owned.collect()).main_line().join(" ")
    };
    assert_eq!(graph("b", &[("x", &["o"]), ("m", &["x", "b"]), ("n", &["m"])]), "b m n");
    assert_eq!(graph("b", &[("x", &["o"]), ("y", &["x"])]), "o x y");
}

#[test]
fn a_failing_and_a_flaky_test_are_traced_to_their_commit() {
    for (before, added) in [(0.0, 1.0), (0.0, 0.3), (0.05, 0.5)] {
        let score = Score::of(20, |seed| {
            let steps = [(0, before), (1 + (seed as usize * 37) % 64, added)];
            with(World::new(64, &steps, seed), |own| own.kind = Kind::Failure)
        });
        assert!(score.right >= 19 && score.wrong == 0, "{before} {added} {score:?}");
    }
    let always_flaky = with(World::new(64, &[(0, 0.3)], 1), |own| own.kind = Kind::Failure);
    assert!(!conclusion(always_flaky).is_reproduced);
}

#[test]
fn an_improvement_is_found_where_nothing_got_worse() {
    assert_eq!(culprits(&conclusion(World::new(64, &[(17, -0.2)], 2))), [17]);
}

#[test]
fn a_slow_rise_blames_no_commit() {
    let steps = Vec::from_iter((1..=64).map(|commit| (commit, 0.002)));
    let found = conclusion(World::new(64, &steps, 4));
    assert_eq!((culprits(&found), found.obstacle), (vec![], Some(Obstacle::NoClearStep)));
    assert_eq!(found.candidates.len(), 64);
}

#[test]
fn when_the_time_is_up_the_candidates_hold_the_step() {
    for limit in [0, 10, 40, 55] {
        let mut world = with(World::new(64, &[(23, 0.1)], 6), |own| own.time_limit = limit);
        let found = world.bisect().expect("a conclusion");
        assert_eq!((culprits(&found), found.obstacle), (vec![], Some(Obstacle::OutOfTime)));
        assert!(candidates(&found).contains(&23) && world.executions <= limit + 3, "{found:?}");
    }
}

#[test]
fn a_cancelled_search_goes_on_where_it_stopped() {
    let mut world = with(World::new(64, &[(23, 0.1)], 7), |own| own.cancel_at = 41);
    assert_eq!(world.bisect().map_err(|error| error.kind).err(), Some(ErrorKind::Cancelled));
    world.cancel_at = usize::MAX;
    let at_the_ends = |world: &World| {
        let ends = ["0", "64"].map(String::from);
        let is_of_ends =
            |entry: &&_| matches!(entry, Entry::Pair { commits, .. } if *commits == ends);
        world.kept.iter().filter(is_of_ends).count()
    };
    let before = at_the_ends(&world);
    assert_eq!(culprits(&world.bisect().expect("a conclusion")), [23]);
    assert_eq!(at_the_ends(&world), before);
}
