//! Folded stacks: `root;caller;leaf 12`. The differential form ends each line in two counts.

use std::mem;

use driftbook_model::{Measurements, ProfileBuilder, SampleType, Signal, Tags};

use crate::{Content, Fault, Format, Match, Parsed, excerpt, finite_number, limits};

pub const FORMAT: Format = Format {
    name: "folded",
    title: "folded stacks",
    signal: Signal::Profile,
    recognise,
    parse: |content| parse(content, &["samples"]),
};

pub const DIFF_FORMAT: Format = Format {
    name: "folded-diff",
    title: "differential folded stacks",
    signal: Signal::Profile,
    recognise: recognise_diff,
    parse: |content| {
        let mut parsed = parse(content, &["before", "after"])?;
        parsed.warnings.push(
            "every line ends in two numbers, read as counts before and after; \
             if the first belongs to the name, use --as folded"
                .into(),
        );
        Ok(parsed)
    },
};

fn stack_lines<'a>(content: &'a Content) -> impl Iterator<Item = (usize, &'a str)> {
    let is_comment = |line: &str| line == "#" || line.starts_with("# ");
    content.lines().filter(move |(_, line)| !line.is_empty() && !is_comment(line))
}

/// Splits off the last count. A line that is only a count has an empty stack.
fn split_count(line: &str) -> Option<(&str, f64)> {
    let (stack, count) = line.rsplit_once([' ', '\t']).unwrap_or(("", line));
    Some((stack.trim_end(), finite_number(count)?))
}

/// Judges by the first lines, most of which must fit, so that a damaged file is still known.
fn recognise(content: &Content) -> Match {
    let lines: Vec<_> = stack_lines(content).take(200).collect();
    // A row of a table can also end in a number, but has many more between its separators.
    let is_row = |stack: &str| {
        [';', '\t', ','].into_iter().any(|separator| {
            let numbers = stack
                .split(separator)
                .filter(|field| finite_number(&field.replace(',', ".")).is_some())
                .count();
            numbers >= 3 && 2 * numbers > stack.split(separator).count() && stack.contains('.')
        })
    };
    let stacks: Vec<_> = lines
        .iter()
        .filter_map(|(_, line)| split_count(line))
        .filter(|(stack, _)| !is_row(stack))
        .collect();
    // Prose and logs put a space after a semicolon, and tables end a row's last field with one.
    let has_callers =
        |stack: &str| stack.contains(';') && !stack.ends_with(';') && !stack.contains("; ");
    let deep = stacks.iter().filter(|(stack, _)| has_callers(stack)).count();
    if deep > 0 && stacks.len() * 2 >= lines.len() && deep * 4 >= stacks.len() {
        Match::Certain
    } else if stacks.len() == lines.len() && stacks.iter().any(|(stack, _)| !stack.is_empty()) {
        Match::Possible
    } else {
        Match::No
    }
}

/// A name may end in a number, so only a file in which every line has two counts is differential.
fn recognise_diff(content: &Content) -> Match {
    let has_two = |line| split_count(line).and_then(|(rest, _)| split_count(rest)).is_some();
    if stack_lines(content).all(|(_, line)| has_two(line)) { recognise(content) } else { Match::No }
}

fn parse(content: &Content, counts: &[&str]) -> Result<Parsed, Fault> {
    let types = counts.iter().map(|name| SampleType::new(name, "count"));
    let mut profile = ProfileBuilder::new(types.collect());
    let mut values = vec![0.0; counts.len()];
    let mut stack = Stack::default();
    for (number, line) in stack_lines(content) {
        let mut rest = line;
        for value in values.iter_mut().rev() {
            (rest, *value) = split_count(rest).ok_or_else(|| {
                Fault::on_line(number, format_args!("{} does not end in a count", excerpt(line)))
                    .help("a line reads: root;caller;leaf 12; mend it, or start it with \"# \"")
            })?;
        }
        stack.read(rest, |frame| profile.function(frame));
        limits::check_depth(stack.functions.len())
            .map_err(|past| Fault::on_line(number, past.cause))?;
        profile.add(&stack.functions, Tags::new(), &values);
    }
    let profile = profile.finish(counts.len() - 1);
    if profile.samples.is_empty() {
        return Err(Fault::new("it holds no stack"));
    }
    let is_flat = stack_lines(content).all(|(_, line)| !line.contains(';'));
    let doubt = is_flat.then(|| {
        "read as folded stacks because each line ends in a number, though no line has a caller"
            .into()
    });
    Ok(Parsed::single(Measurements::Profile(profile), None, doubt.into_iter().collect()))
}

/// The stack of the last line. Collapsers sort their lines, so most of it is that of the next line too.
#[derive(Default)]
struct Stack<'a> {
    text: &'a str,
    functions: Vec<u32>,
    /// Where the text goes on after each of the first frames, as far as none needed a look past its end.
    rests: Vec<usize>,
}

impl<'a> Stack<'a> {
    fn read(&mut self, text: &'a str, mut function: impl FnMut(&'a str) -> u32) {
        let last = mem::replace(&mut self.text, text);
        let shared = self.rests.partition_point(|&end| text.get(..end) == Some(&last[..end]));
        self.rests.truncate(shared);
        self.functions.truncate(shared);
        let mut start = self.rests.last().copied().unwrap_or(0);
        while start < text.len() && self.functions.len() <= limits::MAX_DEPTH {
            let (length, is_settled) = frame_end(&text[start..]);
            if length > 0 {
                if is_settled && self.rests.len() == self.functions.len() {
                    self.rests.push(start + length + 1);
                }
                self.functions.push(function(&text[start..start + length]));
            }
            start += length + 1;
        }
    }
}

/// A semicolon ends a frame, unless it stands in brackets that close, as in Rust's `[T; 4]`.
/// An opening bracket alone does not hold it: Java names an array type `[B`.
/// Also says whether a semicolon ends it whatever follows.
fn frame_end(stack: &str) -> (usize, bool) {
    match memchr::memchr2(b';', b'[', stack.as_bytes()) {
        Some(first) if stack.as_bytes()[first] == b';' => return (first, true),
        Some(_) => (),
        None => return (stack.len(), false),
    }
    let mut depth = 0_usize;
    let mut inside_from = None;
    for (position, byte) in stack.bytes().enumerate() {
        match byte {
            b'[' => depth += 1,
            b']' => depth = depth.saturating_sub(1),
            b';' if depth == 0 => return (position, true),
            // One pair of brackets holds one semicolon, so a second means that it never closed.
            b';' => match inside_from {
                Some((start, outer)) if depth >= outer => return (start, false),
                _ => inside_from = Some((position, depth)),
            },
            _ => {}
        }
        inside_from = inside_from.filter(|(_, outer)| depth >= *outer);
    }
    (inside_from.map_or(stack.len(), |(start, _)| start), false)
}

#[cfg(test)]
mod tests {
    use driftbook_model::NumberedSet;

    use super::Stack;

    /// The frames of the last line.
    fn last_of<'a>(lines: &[&'a str]) -> Vec<&'a str> {
        let (mut stack, mut names) = (Stack::default(), NumberedSet::default());
        lines.iter().for_each(|line| stack.read(line, |frame| names.insert_full(frame).0 as u32));
        stack.functions.iter().map(|function| names[*function as usize]).collect()
    }

    #[test]
    fn a_line_reads_the_same_whatever_came_before_it() {
        let pieces = ["", "a", ";", "[", "]", "é;"];
        let line =
            |number: usize| (0..4).map(|place| pieces[number / 6_usize.pow(place) % 6]).collect();
        let lines: Vec<String> = (0..6_usize.pow(4)).map(line).collect();
        for (before, line) in
            lines.iter().step_by(7).flat_map(|before| lines.iter().map(move |line| (before, line)))
        {
            assert_eq!(last_of(&[before, line]), last_of(&[line]), "{line} after {before}");
        }
    }

    #[test]
    fn a_semicolon_stays_in_a_frame_only_between_brackets_that_close() {
        let split = |stack| last_of(&[stack]);
        assert_eq!(split("a;<[T; _]>::f;b_[k]"), ["a", "<[T; _]>::f", "b_[k]"]);
        assert_eq!(split("a;f<[[u8; 4]; 2]>;b"), ["a", "f<[[u8; 4]; 2]>", "b"]);
        assert_eq!(split("a;copy([BI);b;c_[k]"), ["a", "copy([BI)", "b", "c_[k]"]);
        assert_eq!(split("copy([BI);b_[j]"), ["copy([BI)", "b_[j]"]);
    }
}
