//! One thread's events as spans, and its spans as stacks.

use crate::{Fault, open_frames::OpenFrames};

/// In microseconds. Producers round a start and a duration apart, so a child can end this long after its parent.
const TICK: f64 = 1.0;

pub enum Phase {
    Begin(u32),
    End,
    /// It lasted past the end of the trace.
    Unended(u32),
    Complete {
        function: u32,
        duration: f64,
    },
}

pub struct Event {
    pub at: f64,
    pub phase: Phase,
}

/// What did not nest as the format asks.
#[derive(Default)]
pub struct Flaws {
    pub never_ended: usize,
    pub never_begun: usize,
    pub overlapping: usize,
}

struct Span {
    function: u32,
    start: f64,
    end: f64,
}

/// Parents before their children. `events` are in the file's order, and `trace_end` ends what is still open.
fn spans(mut events: Vec<Event>, trace_end: f64, flaws: &mut Flaws) -> Vec<Span> {
    let is_complete = |event: &Event| matches!(event.phase, Phase::Complete { .. });
    // Only the order tells a parent from a child of the same times. Most tracers write a span as it ends, parents last.
    if !events.iter().filter(|event| is_complete(event)).is_sorted_by_key(|event| event.at) {
        let (complete, paired): (Vec<_>, Vec<_>) = events.into_iter().partition(is_complete);
        events = paired.into_iter().chain(complete.into_iter().rev()).collect();
    }
    events.sort_by(|one, other| one.at.total_cmp(&other.at));
    let (mut spans, mut begun) = (Vec::<Span>::new(), Vec::new());
    for Event { at, phase } in events {
        match phase {
            Phase::Complete { function, duration } => {
                spans.push(Span { function, start: at, end: at + duration })
            }
            Phase::Begin(function) => {
                begun.push(spans.len());
                spans.push(Span { function, start: at, end: trace_end });
            }
            Phase::Unended(function) => {
                flaws.never_ended += 1;
                spans.push(Span { function, start: at, end: trace_end });
            }
            Phase::End => match begun.pop() {
                Some(span) => spans[span].end = at,
                None => flaws.never_begun += 1,
            },
        }
    }
    flaws.never_ended += begun.len();
    spans.retain(|span| span.end > span.start);
    spans.sort_by(|one, other| {
        one.start.total_cmp(&other.start).then(other.end.total_cmp(&one.end))
    });
    spans
}

/// A span that outlasts the one in which it starts is no child of it, and cuts it short.
pub fn replay(
    events: Vec<Event>,
    trace_end: f64,
    frames: &mut OpenFrames,
    flaws: &mut Flaws,
) -> Result<(), Fault> {
    let mut ends = Vec::<f64>::new();
    for span in spans(events, trace_end, flaws) {
        // With less than half of it inside, a span is the next one, begun a tick early.
        let is_outside = |end: &mut f64| span.end - *end > TICK.min(*end - span.start);
        while let Some(end) = ends.pop_if(is_outside) {
            flaws.overlapping += usize::from(end - span.start > TICK);
            frames.advance(end.min(span.start))?;
            frames.close();
        }
        frames.advance(span.start)?;
        frames.open(span.function);
        ends.push(ends.last().map_or(span.end, |end| end.min(span.end)));
    }
    for end in ends.into_iter().rev() {
        frames.advance(end)?;
        frames.close();
    }
    Ok(())
}
