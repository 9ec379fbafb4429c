//! The course of a search: reproduce, narrow, confirm, enter a merge, and look at what is left.

use driftbook_model::Result;

use super::{
    Bench, Conclusion, Culprit, Difference, Entry, Estimate, Goal, Graph, Kind, Obstacle, Record,
    Stage, Status,
    differences::evidence,
    posterior::Posterior,
    reproduce::{self, Care, Verdict},
};

/// A commit that equals its parent passes for different at most once in so many tries.
const MIN_CONFIRMATION: f64 = 200.0;
/// From this probability on, a commit is measured against its parent. To be named, it needs the second.
const LIKELY: f64 = 0.8;
const SURE: f64 = 0.98;
/// Narrowing gives up after so many times the pairs that one step would need.
const PATIENCE: f64 = 4.0;
/// A commit that has given no result so many times in a row is stepped round.
const MAX_TRIES: usize = 3;
/// What reproducing or confirming a clear change takes.
const USUAL_PAIRS: usize = 11;

/// Goes on from `record`, which is empty for a new search.
pub fn search(
    graph: &Graph,
    goal: Goal,
    record: Record,
    bench: &mut impl Bench,
) -> Result<Conclusion> {
    let (random, found) = (fastrand::Rng::with_seed(goal.seed), Conclusion::default());
    let mut search = Search { graph, goal, record, bench, random, found };
    search.run()?;
    let mut found = search.found;
    found.culprits.sort_by_key(|culprit| graph.position(&culprit.commit));
    found.culprits.dedup_by(|one, other| one.commit == other.commit);
    found.candidates.sort_by_key(|commit| graph.position(commit));
    found.candidates.dedup();
    Ok(found)
}

struct Search<'a, B> {
    graph: &'a Graph,
    goal: Goal,
    record: Record,
    bench: &'a mut B,
    random: fastrand::Rng,
    found: Conclusion,
}

/// The numbers are positions on a line.
enum Narrowed {
    /// Two usable neighbours, and their confirmed difference.
    Step([usize; 2], Difference),
    Open([usize; 2], Obstacle),
    /// With more pairs, the ends no longer differ.
    Vanished,
}

fn ends<'a>(line: &[&'a str]) -> [&'a str; 2] {
    [line[0], line[line.len() - 1]]
}

/// Whether its size is known to 2%, or to a twelfth of itself, or more pairs are not worth their time.
fn is_precise(step: &Difference) -> bool {
    let Estimate { size, error, pairs } = step.estimate;
    error <= (size.abs() / 12.0).max(0.02) || step.kind == Kind::Failure || pairs >= 2 * USUAL_PAIRS
}

/// How many pairs halve the commits that are left.
fn pairs_to_halve(change: &Difference) -> f64 {
    let ratio = change.estimate.size / change.estimate.noise().max(f64::MIN_POSITIVE);
    1.2 + 5.5 / ratio.powi(2).max(0.2)
}

impl<B: Bench> Search<'_, B> {
    fn run(&mut self) -> Result<()> {
        let line = self.graph.main_line();
        if line.len() < 2 {
            return Ok(());
        }
        let (commits, goal) = (ends(&line), self.goal);
        let any = |record: &Record| reproduce::verdict_of_any(record, commits, &goal);
        match self.compare(&line, Stage::Reproducing, any)? {
            Ok(Some(change)) => {
                self.found.is_reproduced = self.explain(&line, &change)?;
                self.found.ends = self.record.difference(commits, &change.subject);
                return Ok(());
            }
            Ok(None) => (),
            Err(obstacle) => self.leave_open(commits, obstacle),
        }
        self.found.ends = reproduce::differences(&self.record, commits).into_iter().next();
        Ok(())
    }

    fn leave_open(&mut self, [old, new]: [&str; 2], obstacle: Obstacle) {
        self.found.candidates.extend(self.graph.between(old, new).into_iter().map(String::from));
        if self.found.obstacle != Some(Obstacle::OutOfTime) {
            self.found.obstacle = Some(obstacle);
        }
    }

    fn keep(&mut self, entry: Entry) -> Result<()> {
        self.bench.keep(&entry).map(|()| self.record.add(entry))
    }

    /// Adds a pair to the record, or else that one of its commits is unusable. A result that lacks `subject` is none.
    fn measure(&mut self, commits: [&str; 2], subject: Option<&str>) -> Result<()> {
        for side in [1, 0] {
            if !self.bench.prepare(commits[side], commits[1 - side])? {
                return self.keep(Entry::Unusable(commits[side].into()));
            }
        }
        let mut failures = [0, 0];
        'pair: loop {
            let (first, mut readings) = (self.random.usize(0..2), <[_; 2]>::default());
            for side in [first, 1 - first] {
                let mut own = self.bench.execute(commits[side])?.unwrap_or_default();
                own.retain(|name, _| subject.is_none_or(|subject| subject == name));
                if own.is_empty() {
                    failures[side] += 1;
                    if failures[side] == MAX_TRIES {
                        return self.keep(Entry::Unusable(commits[side].into()));
                    }
                    continue 'pair;
                }
                readings[side] = own;
            }
            return self.keep(Entry::Pair { commits: commits.map(String::from), readings });
        }
    }

    /// Measures the ends of `line` until there is a verdict. It gives their difference, if they have one.
    fn compare(
        &mut self,
        line: &[&str],
        stage: Stage,
        verdict: impl Fn(&Record) -> Verdict,
    ) -> Result<Result<Option<Difference>, Obstacle>> {
        let commits = ends(line);
        let subject = self.found.ends.as_ref().map(|ends| ends.subject.clone());
        loop {
            match verdict(&self.record) {
                Verdict::Differs(change) => return Ok(Ok(Some(change))),
                Verdict::Same => return Ok(Ok(None)),
                Verdict::Open if !commits.iter().all(|own| self.record.is_usable(own)) => {
                    return Ok(Err(Obstacle::Unusable));
                }
                Verdict::Open if self.bench.is_out_of_time() => {
                    return Ok(Err(Obstacle::OutOfTime));
                }
                Verdict::Open => (),
            }
            let own = USUAL_PAIRS.saturating_sub(self.record.pairs(commits).len()).max(2);
            let is_last = stage == Stage::CheckingTheRest;
            let builds_left = if is_last { 0 } else { line.len().ilog2() as usize };
            let pairs_left = own + if is_last { 0 } else { 2 * builds_left + USUAL_PAIRS };
            self.bench.report(&Status { stage: stage.clone(), pairs_left, builds_left });
            self.measure(commits, subject.as_deref())?;
        }
    }

    /// Whether `line` holds a change like `whole`, of at least about `floor`.
    fn compare_part(
        &mut self,
        line: &[&str],
        (whole, floor): (&Difference, f64),
        (stage, care): (Stage, Care),
    ) -> Result<Result<Option<Difference>, Obstacle>> {
        let (commits, wanted) = (ends(line), (whole.estimate.size.signum(), floor));
        self.compare(line, stage, |record| {
            reproduce::verdict(record, commits, &whole.subject, wanted, (care, 1.0))
        })
    }

    /// Finds every step of `change`, which is the difference between the ends of `line`. False if it proves to
    /// have been chance.
    fn explain(&mut self, line: &[&str], change: &Difference) -> Result<bool> {
        self.found.ends.get_or_insert_with(|| change.clone());
        let ([old, new], step) = match self.narrow(line, change)? {
            Narrowed::Step(gap, step) => (gap, step),
            Narrowed::Open(commits, obstacle) => {
                self.leave_open(commits.map(|at| line[at]), obstacle);
                return Ok(true);
            }
            Narrowed::Vanished => return Ok(false),
        };
        if new == old + 1 {
            self.blame(line[old], line[new], &step)?;
        } else {
            self.leave_open([line[old], line[new]], Obstacle::Unusable);
        }

        let (whole, part) = (change.estimate, step.estimate);
        let (size, error) = (whole.size.abs(), whole.error.hypot(part.error));
        let visible = (0.75 * whole.noise()).clamp(size / 8.0, size / 3.0);
        let (rest, floor) = (size - part.size.abs(), self.goal.floor(change.kind).max(visible));
        if rest + error < floor || change.kind == Kind::Failure && rest < floor {
            return Ok(true);
        }
        let is_expected = rest > floor.max(2.0 * error);
        let care = if is_expected { Care::THOROUGH } else { Care::QUICK };
        for side in [&line[new..], &line[..=old]].into_iter().filter(|side| side.len() > 1) {
            match self.compare_part(side, (change, floor), (Stage::CheckingTheRest, care))? {
                Ok(Some(further)) => _ = self.explain(side, &further)?,
                Err(obstacle) if is_expected => self.leave_open(ends(side), obstacle),
                _ => (),
            }
        }
        Ok(true)
    }

    /// Looks for the largest step on `line`.
    fn narrow(&mut self, line: &[&str], first: &Difference) -> Result<Narrowed> {
        let (subject, sign) = (&first.subject, first.estimate.size.signum());
        loop {
            let change = &self.record.difference(ends(line), subject).unwrap_or(first.clone());
            let Estimate { size, error, pairs: at_ends } = change.estimate;
            if at_ends > 2 * USUAL_PAIRS && sign * size < 2.0 * error {
                return Ok(Narrowed::Vanished);
            }
            let usual = ((line.len() as f64).log2() + 5.0) * pairs_to_halve(change);
            let (usual, max_pairs) =
                (usual as usize, (PATIENCE * usual) as usize + 2 * USUAL_PAIRS);
            let posterior = Posterior::of(line, change, &self.record);
            let (gap, probability) = posterior.likeliest();
            let neighbours = gap.map(|at| line[at]);
            let samples = self.record.samples(neighbours, subject);
            if probability >= SURE
                && evidence(&samples, sign) >= MIN_CONFIRMATION
                && let Some(step) = self.record.difference(neighbours, subject)
                && (is_precise(&step) || self.bench.is_out_of_time())
            {
                return Ok(Narrowed::Step(gap, step));
            }
            // A long search may come of a change that looked larger at the ends than it is.
            let is_in_doubt =
                posterior.pairs > usual.min(3 * USUAL_PAIRS) && size.abs() < 8.0 * error;
            let pair = match probability >= LIKELY {
                _ if is_in_doubt && 2 * at_ends < posterior.pairs + USUAL_PAIRS => {
                    [0, line.len() - 1]
                }
                true => gap,
                false => posterior.next_pair(),
            };
            let (pair, bounds) = (pair.map(|at| line[at]), posterior.bounds(0.005));
            if posterior.pairs.max(samples.len()) >= max_pairs {
                // The model does not fit, so its bounds mean nothing.
                return Ok(Narrowed::Open([0, line.len() - 1], Obstacle::NoClearStep));
            } else if !pair.iter().all(|own| self.record.is_usable(own)) {
                return Ok(Narrowed::Open(bounds, Obstacle::Unusable));
            } else if self.bench.is_out_of_time() {
                return Ok(Narrowed::Open(bounds, Obstacle::OutOfTime));
            }
            let [old, new] = posterior.bounds(0.05);
            let builds_left = (new - old).max(1).ilog2() as usize;
            let confirming = USUAL_PAIRS.saturating_sub(samples.len()).max(2);
            let pairs_left = (builds_left as f64 * pairs_to_halve(change)) as usize + confirming;
            let stage = match probability >= LIKELY {
                true => Stage::Confirming(neighbours[1].into()),
                false => Stage::Narrowing(new - old),
            };
            self.bench.report(&Status { stage, pairs_left, builds_left });
            self.measure(pair, Some(subject))?;
        }
    }

    /// Names `commit`, unless it is a merge and what it brought holds the change.
    fn blame(&mut self, parent: &str, commit: &str, step: &Difference) -> Result<()> {
        let (graph, mut is_explained) = (self.graph, false);
        let floor = self.goal.floor(step.kind).max(step.estimate.size.abs() / 3.0);
        for whole in graph.merged_lines(parent, commit) {
            let mut line = &whole[..];
            let compared = loop {
                let how = (Stage::EnteringMerge(commit.into()), Care::THOROUGH);
                match line {
                    [] | [_] => break Err(Obstacle::Unusable),
                    [first, rest @ ..] if !self.record.is_usable(first) => line = rest,
                    [rest @ .., last] if !self.record.is_usable(last) => line = rest,
                    _ => match self.compare_part(line, (step, floor), how)? {
                        Err(Obstacle::Unusable) => (),
                        compared => break compared,
                    },
                }
            };
            match compared {
                Ok(Some(change)) if self.explain(line, &change)? => (),
                Ok(_) if line.len() == whole.len() => continue,
                Ok(_) => {
                    self.leave_open([whole[0], line[0]], Obstacle::Unusable);
                    self.leave_open([ends(line)[1], ends(&whole)[1]], Obstacle::Unusable);
                    self.found.candidates.push(commit.into());
                }
                Err(obstacle) => self.leave_open([parent, commit], obstacle),
            }
            is_explained = true;
        }
        if !is_explained {
            let (commit, parent) = (commit.into(), parent.into());
            self.found.culprits.push(Culprit { commit, parent, difference: step.clone() });
        }
        Ok(())
    }
}
