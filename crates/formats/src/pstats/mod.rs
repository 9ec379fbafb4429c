//! What Python's `cProfile` and `profile` save, and its `pstats` reads.

mod marshal;

use driftbook_model::{SampleType, Signal};
use marshal::{Object, REFERABLE};

use crate::{
    Content, Fault, Format, MAX_BYTES, Match, Parsed, call_graph::CallGraphBuilder, excerpt,
    limits::Room,
};

pub const FORMAT: Format = Format {
    name: "pstats",
    title: "Python's pstats",
    signal: Signal::Profile,
    recognise: |content| Match::when(starts_profile(content.bytes)),
    parse,
};

/// A dictionary whose first key is three values, the first of them a text.
pub fn starts_profile(bytes: &[u8]) -> bool {
    let kinds: Vec<_> = bytes.iter().take(7).map(|byte| byte & !REFERABLE).collect();
    matches!(
        kinds[..],
        [b'{', b')', 3, text, ..] | [b'{', b'(', 3, 0, 0, 0, text] if b"stuaAzZ".contains(&text)
    )
}

/// As `pstats` prints it.
fn name(key: &Object) -> Option<String> {
    let Object::Tuple(key) = key else { return None };
    let [Object::Text(file), Object::Number(line), function] = &key[..] else { return None };
    let function = match function {
        Object::Text(name) => String::from_utf8_lossy(name),
        Object::Code(name) => format!("<code object {}>", String::from_utf8_lossy(name)).into(),
        _ => return None,
    };
    let bracketed = function.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    Some(match (*file, bracketed) {
        (b"~", Some(built_in)) => format!("{{{built_in}}}"),
        (b"~", None) => function.to_string(),
        _ => format!("{}:{line}({function})", String::from_utf8_lossy(file)),
    })
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let Object::Dict(functions) = marshal::read(content.bytes)? else {
        return Err(Fault::new("it holds no table of functions"));
    };
    let types = [SampleType::new("time", "seconds"), SampleType::new("calls", "count")];
    let (mut graph, mut room) = (CallGraphBuilder::new(types.into_iter())?, Room::of(MAX_BYTES));
    let mut name = |key: &Object| {
        let name = name(key).ok_or_else(|| Fault::new("a function has no file, line and name"))?;
        // One long text can be part of every name.
        room.take(name.len() as u64).map(|()| name)
    };
    for (key, figures) in functions.iter() {
        use Object::{Dict, Number, Tuple};
        let own_name = name(key)?;
        let damaged = || Fault::new(format!("the figures of {} are damaged", excerpt(&own_name)));
        let Tuple(figures) = figures else { return Err(damaged()) };
        let [_, Number(calls), Number(own), Number(total), Dict(callers)] = &figures[..] else {
            return Err(damaged());
        };
        let function = graph.function(&own_name)?;
        graph.add_own(function, &[*own, *calls]);
        graph.add_total(function, &[*total, *calls]);
        for (caller, figures) in callers.iter() {
            let values = match figures {
                // `profile` counts a caller's calls, and does not time them.
                Number(calls) => [None, Some(*calls)],
                Tuple(figures) => match figures[..] {
                    [Number(calls), _, _, Number(total)] => [Some(total), Some(calls)],
                    _ => return Err(damaged()),
                },
                _ => return Err(damaged()),
            };
            let caller = graph.function(&name(caller)?)?;
            graph.add_call([caller, function], values)?;
        }
    }
    graph.finish()
}
