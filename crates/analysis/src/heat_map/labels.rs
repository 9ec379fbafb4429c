//! Long names, shortened so that what tells each from its neighbours stays.

/// It bounds the work on a name of very many words.
const MAX_DROPPED: usize = 16;

/// A name in pieces, each ending at a separator or before a capital.
fn words(name: &str) -> Vec<&str> {
    let (mut words, mut start, mut previous) = (Vec::new(), 0, None::<char>);
    for (at, letter) in name.char_indices() {
        let starts_word = previous.is_some_and(|previous| {
            !previous.is_alphanumeric() && letter.is_alphanumeric()
                || previous.is_lowercase() && letter.is_uppercase()
        });
        if starts_word {
            words.push(&name[start..at]);
            start = at;
        }
        previous = Some(letter);
    }
    words.push(&name[start..]);
    words
}

/// Each run of dropped words is one ellipsis.
fn joined(words: &[Option<&str>]) -> String {
    let runs = words.chunk_by(|one, other| one.is_none() && other.is_none());
    runs.map(|run| run[0].unwrap_or("…")).collect()
}

/// Whether a label could stand for this name.
fn fits(kept: &[Option<&str>], name: &[&str]) -> bool {
    match kept {
        [] => name.is_empty(),
        [Some(word), rest @ ..] => name.first() == Some(word) && fits(rest, &name[1..]),
        [None, None, ..] => fits(&kept[1..], name),
        [None, rest @ ..] => (1..=name.len()).any(|skipped| fits(rest, &name[skipped..])),
    }
}

fn shorten(own: &[&str], all: &[Vec<&str>], letters: usize) -> String {
    let others = || all.iter().filter(|other| *other != own);
    let common = |other: &Vec<&str>| own.iter().zip(other).take_while(|(a, b)| a == b).count();
    let shared = others().map(common).max().unwrap_or(0).min(own.len() - 1);
    let mut kept: Vec<_> = own.iter().copied().map(Some).collect();
    // First what another name starts with too, and then the end.
    for word in (1..shared).chain((shared + 1..own.len()).rev()).take(MAX_DROPPED) {
        if joined(&kept).chars().count() <= letters {
            break;
        }
        kept[word] = None;
        if others().any(|other| fits(&kept, other)) {
            kept[word] = Some(own[word]);
        }
    }
    let label: Vec<_> = joined(&kept).chars().collect();
    if label.len() <= letters {
        return label.into_iter().collect();
    }
    let (head, tail) = (letters / 3, letters - letters / 3 - 1);
    label[..head].iter().chain(&['…']).chain(&label[label.len() - tail..]).collect()
}

/// None is longer than `letters`. A word stays where the label could otherwise mean another name.
pub fn shortened(names: &[String], letters: usize) -> Vec<String> {
    let all: Vec<_> = names.iter().map(|name| words(name)).collect();
    all.iter().map(|own| shorten(own, &all, letters)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn short<const N: usize>(names: [&str; N]) -> Vec<String> {
        shortened(&names.map(String::from), 20)
    }

    #[test]
    fn what_neighbours_share_goes_first() {
        assert_eq!(
            short(["http2_parallel_x10_req_10kb", "http2_parallel_x10_req_10mb", "sort"]),
            ["http2_…x10_req_10kb", "http2_…x10_req_10mb", "sort"]
        );
    }

    #[test]
    fn a_difference_in_the_middle_stays() {
        assert_eq!(
            short(["parse/large/with_all_the_options", "parse/small/with_all_the_options"]),
            ["parse/large/with_…", "parse/small/with_…"]
        );
    }

    #[test]
    fn what_tells_two_families_apart_stays_too() {
        let names = [
            "ifft parts/avx loop/1",
            "ifft parts/avx loop/2",
            "ifft parts/simd loop/1",
            "ifft parts/simd loop/2",
        ];
        assert_eq!(
            short(names),
            ["ifft …avx loop/1", "ifft …avx loop/2", "ifft …simd loop/1", "ifft …simd loop/2"]
        );
    }

    #[test]
    fn one_long_word_keeps_both_ends() {
        assert_eq!(short([&format!("{}1", "é".repeat(40)), ""])[0], "éééééé…éééééééééééé1");
    }
}
