//! A row against master's history.

use crate::perf_ci::ChangePoint;
use driftbook_model::{Evidence, Section, Time, short_commit, units::number};

use super::{
    RowEvidence,
    evidence::{Part, only},
    missing,
    rules::Facts,
};

use driftbook_analysis::stats::quantile;

const TITLE: &str = "History";
const RECENT_POINTS: usize = 30;
/// Fewer points have no spread to speak of.
const MIN_POINTS: usize = 3;
/// A change on master this many days either side of the run may be what the PR shows.
const CLOSE_DAYS: i64 = 3;
const MAX_CHANGE_POINTS: usize = 3;

pub struct Spread {
    period: String,
    points: usize,
    pub p05: f64,
    p25: f64,
    pub p50: f64,
    p75: f64,
    pub p95: f64,
}

impl Spread {
    /// Percentiles are interpolated linearly.
    fn of(points: &[(Time, f64)]) -> Option<Self> {
        let (first, last) = (
            points.first()?.0.day(),
            points.last().filter(|_| points.len() >= MIN_POINTS)?.0.day(),
        );
        let mut values: Vec<_> = points.iter().map(|point| point.1).collect();
        let [p05, p25, p50, p75, p95] =
            [0.05, 0.25, 0.5, 0.75, 0.95].map(|share| quantile(&mut values, share));
        Some(Self {
            period: format!("{first} to {last}"),
            points: values.len(),
            p05,
            p25,
            p50,
            p75,
            p95,
        })
    }

    pub fn recent(points: &[(Time, f64)]) -> Option<Self> {
        Self::of(&points[points.len().saturating_sub(RECENT_POINTS)..])
    }
}

fn described(change: &ChangePoint) -> String {
    let day = change.time.map(|time| time.day().to_string()).unwrap_or_default();
    [day.as_str(), &change.direction, short_commit(&change.commit)]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

fn compared(change: &ChangePoint) -> String {
    let figure =
        |name: &str, value: Option<f64>| value.map(|value| format!("{name} {}", number(value)));
    let facts = [
        figure("magnitude", change.magnitude),
        figure("disparity", change.disparity),
        (!change.trust.is_empty()).then(|| format!("trust {}", change.trust)),
    ];
    Vec::from_iter([described(change)].into_iter().chain(facts.into_iter().flatten())).join(", ")
}

pub fn weigh(case: &RowEvidence, facts: &mut Facts) -> Part {
    let (evidence, mut section) = against_spread(case, facts);
    let periods = case.history.iter().flat_map(|history| &history.period_comparisons);
    let periods: Vec<_> = periods.map(compared).collect();
    if !periods.is_empty() {
        section
            .sentences
            .push(format!("Large changes between master's periods: {}.", periods.join("; ")));
    }
    (evidence, section)
}

fn against_spread(case: &RowEvidence, facts: &mut Facts) -> Part {
    let history = match &case.history {
        Ok(history) => history,
        Err(why) => return only(TITLE, missing("history", "history", why)),
    };
    let (Some(all), Some(recent), Some(new)) =
        (Spread::of(&history.points), Spread::recent(&history.points), case.row.new)
    else {
        return only(
            TITLE,
            missing(
                "history",
                "history",
                &format!(
                    "it takes the row's new value and {MIN_POINTS} points, and there are {}",
                    history.points.len()
                ),
            ),
        );
    };
    let shown = |value| case.shown(Some(value));
    let (is_beyond, edge) = if facts.is_slower {
        (new > recent.p95, format!("above the recent p95 of {}", shown(recent.p95)))
    } else {
        (new < recent.p05, format!("below the recent p05 of {}", shown(recent.p05)))
    };
    facts.is_beyond_spread = Some(is_beyond);
    let mut evidence = vec![Evidence::weighed(
        "history",
        is_beyond,
        format!("{} is {}{edge}", shown(new), if is_beyond { "" } else { "not " }),
    )];
    let is_close = |change: &&ChangePoint| {
        change
            .time
            .zip(case.run.time)
            .is_some_and(|(change, run)| run.day().days_since(change.day()).abs() <= CLOSE_DAYS)
    };
    evidence.extend(history.change_points.iter().rfind(is_close).map(|change| {
        Evidence::weakens(
            "master_change_point",
            format!(
                "Master changed close by ({}), and the PR may only inherit that",
                described(change)
            ),
        )
    }));

    let line = |name: &str, spread: &Spread| {
        let values = [spread.p05, spread.p25, spread.p50, spread.p75, spread.p95].map(shown);
        [format!("{name} {}", spread.points), spread.period.clone()]
            .into_iter()
            .chain(values)
            .collect()
    };
    let multiples = |name: &str, value: Option<f64>| {
        let value = value.filter(|_| recent.p50 > 0.0)?;
        Some(format!(
            "The {name} value is {}× the recent p50 and {}× the recent p95.",
            number(value / recent.p50),
            number(value / recent.p95)
        ))
    };
    let latest: Vec<_> =
        history.change_points.iter().rev().take(MAX_CHANGE_POINTS).map(described).collect();
    let changes = if latest.is_empty() {
        "Master has no change point.".into()
    } else {
        format!("Master's latest change points: {}.", latest.join("; "))
    };
    let sentences = [multiples("old", case.row.old), multiples("new", Some(new)), Some(changes)]
        .into_iter()
        .flatten()
        .collect();
    (
        evidence,
        Section::new(
            TITLE,
            &["Points", "Period", "p05", "p25", "p50", "p75", "p95"],
            vec![line("All", &all), line("Last", &recent)],
            sentences,
        ),
    )
}
