//! Relative days move on at midnight. What is held for the days before is still of use, if it is marked as such.

use driftbook_model::{Binding, Bindings, Day, Parameter, Result, Time, ValueType, Work};
use driftbook_openshift::{HeldSlice, Holdings, portions};
use driftbook_remote::Source;
use driftbook_store::Cached;
use serde::Serialize;
use ts_rs::TS;

use super::{Answer, Ask, Prepared, Target, parsed, prepared::bound_on, values_of};
use crate::Workbench;

/// How far back the mirror is searched for days that it holds whole.
const MAX_DAYS_BACK: i64 = 120;

/// The newest answer that is held, where today's is not.
#[derive(Clone, Debug, Serialize, TS)]
pub struct EarlierAnswer {
    pub answer: Answer,
    /// The days that it covers, and its age.
    pub sentence: String,
}

pub(crate) struct Earlier {
    pub held: HeldIn,
    /// When it came from the source.
    pub time: Time,
    pub sentence: String,
}

pub(crate) enum HeldIn {
    Cache(Cached),
    /// The question, with the days that the mirror holds.
    Mirror(Box<Prepared>),
}

fn is_day(kind: ValueType) -> bool {
    matches!(kind, ValueType::Date | ValueType::Datetime)
}

fn day_of(binding: &Binding) -> Option<Day> {
    binding.value().get(..10).filter(|_| is_day(binding.kind))?.parse().ok()
}

fn days(bindings: &Bindings) -> Vec<Day> {
    bindings.values().filter_map(day_of).collect()
}

/// As `It covers 2026-05-11 to 2026-05-17.`
fn coverage(bindings: &Bindings) -> String {
    let dated: Vec<_> = bindings.iter().filter(|(_, own)| is_day(own.kind)).collect();
    match (&dated[..], bindings.get("since"), bindings.get("until")) {
        ([], ..) => String::new(),
        ([_, _], Some(since), Some(until)) if is_day(since.kind) && is_day(until.kind) => {
            format!(" It covers {since} to {until}.")
        }
        _ => {
            let values = dated.iter().map(|(name, value)| format!("{name} = {value}"));
            format!(" It is for {}.", Vec::from_iter(values).join(" and "))
        }
    }
}

impl Prepared {
    /// Those of its date parameters.
    pub fn days(&self) -> Vec<Day> {
        days(&self.bindings)
    }

    /// Each parameter that is given as a relative day, with what that meant on `today`.
    fn moving_days(&self, today: Day) -> Vec<(&Parameter, Day)> {
        let used = self.query.parameters.iter().filter(|own| self.bindings.contains_key(&own.name));
        let dates = used.filter(|own| is_day(own.kind) && !own.is_list);
        let day = |own: &Parameter| {
            let text = values_of(&self.given, own).pop().or(own.default.as_deref())?;
            Day::relative(text, today)
        };
        dates.filter_map(|own| Some((own, day(own)?))).collect()
    }

    /// The values to give, in place of relative days, to ask what was asked on `today`.
    pub fn days_on(&self, today: Day) -> Vec<(String, String)> {
        let days = self.moving_days(today).into_iter();
        days.map(|(own, day)| (own.name.clone(), day.to_string())).collect()
    }

    fn bindings_on(&self, today: Day) -> Result<Bindings> {
        let mut bindings = self.bindings.clone();
        for (own, day) in self.moving_days(today) {
            bindings.insert(own.name.clone(), own.bind(&[&day.to_string()], today)?);
        }
        Ok(bindings)
    }

    /// The values of a cached answer, if it is to this very question but for the relative days.
    fn bindings_of(&self, cached: &Cached, source: &Source) -> Option<Bindings> {
        let mut bindings = self.bindings.clone();
        for (own, _) in self.moving_days(Day::today()) {
            let (_, value) = cached.parameters.iter().find(|(name, _)| *name == own.name)?;
            bindings.insert(own.name.clone(), Binding::one(own.kind, value));
        }
        // Midnight may have come between making the key and sending the job.
        let is_its_key =
            |day| bound_on(day, "", &self.sql, &bindings, &cached.source, source).key == cached.key;
        let day = cached.ran_at.day();
        (is_its_key(day) || is_its_key(day.plus(-1))).then_some(bindings)
    }
}

fn holds(holdings: &Holdings, sql: &str, bindings: &Bindings) -> bool {
    let wanted = parsed(sql, bindings).and_then(|query| portions(&query));
    wanted.and_then(|wanted| holdings.vouch_for(&wanted)).is_ok()
}

impl Workbench {
    /// One that takes the newest held answer where today's is not held, in queries, reports and exports.
    #[must_use]
    pub fn allowing_stale(&self) -> Self {
        Self { allows_stale: true, ..self.clone() }
    }

    fn held_slices(&self, work: &Work) -> Result<Vec<HeldSlice>> {
        HeldSlice::all(self.index.read(work)?.held()?)
    }

    pub(crate) fn mirror_answers(&self, prepared: &Prepared, work: &Work) -> Result<bool> {
        Ok(holds(&Holdings::new(self.held_slices(work)?), &prepared.sql, &prepared.bindings))
    }

    /// When the mirror was last added to.
    pub(crate) fn mirror_time(&self, work: &Work) -> Result<Time> {
        Ok(self.held_slices(work)?.iter().map(|own| own.fetched_at).max().unwrap_or(Time::EPOCH))
    }

    /// One with as many days as were asked for comes first, then the latest days, and then the newest.
    fn earlier_in_cache(
        &self,
        prepared: &Prepared,
        name: &str,
        source: &Source,
        work: &Work,
    ) -> Result<Option<Earlier>> {
        let (key, mut all) = (prepared.bound(name, source).key, self.cached_results(work)?);
        all.retain(|own| own.source == name);
        if all.iter().any(|own| own.key == key) {
            return Ok(None);
        }
        let length = |days: &[Day]| Some(days.iter().max()?.days_since(*days.iter().min()?));
        let wanted_length = length(&prepared.days());
        let alike =
            all.into_iter().filter_map(|own| Some((prepared.bindings_of(&own, source)?, own)));
        let best = alike.max_by_key(|(bindings, own)| {
            let days = days(bindings);
            (length(&days) == wanted_length, days.into_iter().max(), own.ran_at)
        });
        Ok(best.map(|(bindings, cached)| Earlier {
            time: cached.ran_at,
            sentence: format!(
                "This is an earlier answer, from {} ({}).{}",
                cached.ran_at.day(),
                cached.ran_at.age(),
                coverage(&bindings)
            ),
            held: HeldIn::Cache(cached),
        }))
    }

    /// The question as it was on the last day for which the mirror holds all that it reads.
    fn earlier_in_mirror(
        &self,
        ask: &Ask,
        prepared: &Prepared,
        work: &Work,
    ) -> Result<Option<Earlier>> {
        let (today, slices) = (Day::today(), self.held_slices(work)?);
        let Some(time) = slices.iter().map(|own| own.fetched_at).max() else { return Ok(None) };
        let holdings = Holdings::new(slices);
        if prepared.moving_days(today).is_empty()
            || holds(&holdings, &prepared.sql, &prepared.bindings)
        {
            return Ok(None);
        }
        for day in (1..=MAX_DAYS_BACK).map(|back| today.plus(-back)) {
            work.check()?;
            let bindings = prepared.bindings_on(day)?;
            if holds(&holdings, &prepared.sql, &bindings) {
                let sentence = format!(
                    "This is an earlier answer, since the mirror lacks some of the days asked for.{}",
                    coverage(&bindings)
                );
                let held = HeldIn::Mirror(Box::new(Prepared { bindings, ..self.prepare(ask)? }));
                return Ok(Some(Earlier { held, time, sentence }));
            }
        }
        Ok(None)
    }

    /// None where today's answer is held, or no earlier one is. Only relative days may differ: the answer for
    /// another test, or for other days than those that were named, is the answer to another question.
    pub(crate) fn earlier(
        &self,
        ask: &Ask,
        prepared: &Prepared,
        work: &Work,
    ) -> Result<Option<Earlier>> {
        match &prepared.target {
            Target::Local => Ok(None),
            Target::Mirror => self.earlier_in_mirror(ask, prepared, work),
            Target::Source { name, source } => self.earlier_in_cache(prepared, name, source, work),
        }
    }

    /// Says which days it covers, where today's answer is not held and an earlier one is. It runs nothing.
    pub fn earlier_days(&self, ask: &Ask, work: &Work) -> Result<Option<String>> {
        Ok(self.earlier(ask, &self.prepare(ask)?, work)?.map(|own| own.sentence))
    }

    /// It is free, and needs no network.
    pub fn earlier_answer(&self, ask: &Ask, work: &Work) -> Result<Option<EarlierAnswer>> {
        let prepared = self.prepare(ask)?;
        let Some(Earlier { held, sentence, .. }) = self.earlier(ask, &prepared, work)? else {
            return Ok(None);
        };
        let answer = match held {
            HeldIn::Cache(cached) => {
                self.cached_answer(format!("{} · cached, free", cached.source), 0.0, cached)?
            }
            HeldIn::Mirror(earlier) => self.ask_locally(&earlier, Vec::new(), work)?,
        };
        let answer = Answer { next: self.follow_ups(&prepared), ..answer };
        Ok(Some(EarlierAnswer { answer, sentence }))
    }
}
