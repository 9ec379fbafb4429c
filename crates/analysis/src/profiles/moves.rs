//! Tells code that only moved from code that got slower.

use indexmap::IndexSet;

use super::{names::enclosing, pool::Pool};

/// The other function must lose at least this much of what the one gains, or the reverse.
const OFFSET: f64 = 0.75;

/// How the function's change is made up for by another's, in words.
pub fn explanation(
    function: usize,
    base: &Pool,
    new: &Pool,
    names: &IndexSet<String>,
    by_share: bool,
) -> Option<String> {
    let level = |pool: &Pool, function| {
        if by_share { pool.share(function) } else { pool.per_run(function) }
    };
    let change = |function| level(new, function) - level(base, function);
    let offsets =
        |other: &usize| (OFFSET..=1.0 / OFFSET).contains(&(-change(*other) / change(function)));
    (0..names.len()).filter(offsets).find_map(|other| {
        let (from, to) = if change(function) > 0.0 { (other, function) } else { (function, other) };
        let (is_gone, is_new, old_name, new_name) =
            (new.cost(from) == 0.0, base.cost(to) == 0.0, &names[from], &names[to]);
        let caller = |pool: &Pool, function| pool.main_caller(function);
        if enclosing(old_name) == enclosing(new_name) {
            Some(format!("{old_name} and {new_name} are parts of one function, whose cost held"))
        } else if is_gone && caller(base, from) == Some(to) {
            Some(format!("{old_name} was inlined into {new_name}"))
        } else if is_new && caller(new, to) == Some(from) {
            Some(format!("{new_name} is no longer inlined into {old_name}, or was split from it"))
        } else {
            // Without stacks, no known caller does not mean that both are roots.
            let is_placed = || base.has_stacks() && new.has_stacks() || caller(new, to).is_some();
            (is_gone && is_new && is_placed() && caller(base, from) == caller(new, to)).then(|| {
                format!("{old_name} was renamed or replaced by {new_name}, at the same cost")
            })
        }
    })
}
