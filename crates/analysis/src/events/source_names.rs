//! What a function, a benchmark or a test is called in its source, and what kind of file a path is.

const LOCK_FILES: [&str; 8] = [
    "go.sum",
    "go.mod",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "packages.lock.json",
    "Package.resolved",
    "requirements.txt",
];
const DOCUMENT_ENDINGS: [&str; 7] = [".md", ".markdown", ".mdx", ".rst", ".adoc", ".org", ".rdoc"];
const DOCUMENT_NAMES: [&str; 7] =
    ["README", "LICENSE", "COPYING", "NOTICE", "AUTHORS", "CHANGELOG", "CONTRIBUTING"];
/// They start a line that calls a function, and defines none.
const STATEMENTS: [&str; 16] = [
    "if", "elif", "else", "for", "while", "switch", "match", "return", "with", "try", "catch",
    "case", "assert", "await", "defer", "go",
];

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn is_lock_file(path: &str) -> bool {
    LOCK_FILES.contains(&file_name(path))
        || [".lock", ".lockb", ".lockfile"].iter().any(|end| path.ends_with(end))
}

pub fn is_document(path: &str) -> bool {
    let name = file_name(path);
    let is_in_manual =
        path.split('/').rev().skip(1).any(|folder| ["doc", "docs"].contains(&folder));
    let is_prose =
        [".txt", ".png", ".jpg", ".gif", ".svg", ".html"].iter().any(|end| name.ends_with(end));
    DOCUMENT_ENDINGS.iter().any(|end| name.ends_with(end))
        || is_in_manual && is_prose
        || DOCUMENT_NAMES
            .iter()
            .any(|own| name.starts_with(own) && (is_prose || !name.contains('.')))
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter| !is_word_letter(letter)).filter(|word| !word.is_empty())
}

/// `lookup` of `shop::Prices<T>::lookup::{{closure}}`, `main.(*Prices).lookup.func1` or `lookup (shop/prices.py)`.
pub fn function_word(name: &str) -> Option<String> {
    let name = crate::profiles::enclosing(name);
    let name = [" (", " - ", " at "]
        .iter()
        .fold(name, |name, mark| name.split(mark).next().unwrap_or(name));
    let mut depth = 0_usize;
    let outside = name.chars().filter(|letter| {
        let was_outside = depth == 0;
        match letter {
            '<' | '(' | '[' | '{' => depth += 1,
            '>' | ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => (),
        }
        was_outside && depth == 0
    });
    let outside: String = outside.collect();
    // What follows a space is a file, or C++'s `const`.
    let symbol =
        outside.split(' ').find(|part| part.contains("::")).or(outside.split(' ').next())?;
    words(symbol).next_back().filter(|_| !name.starts_with('(')).map(String::from)
}

/// Whether this line begins the function's definition, as far as one line can tell in any language.
pub fn defines(line: &str, function: &str) -> bool {
    let is_statement = words(line).next().is_some_and(|first| STATEMENTS.contains(&first));
    !is_statement
        && line.match_indices(function).any(|(at, _)| {
            let (before, after) = (&line[..at], &line[at + function.len()..]);
            let is_whole = !before.ends_with(is_word_letter) && !after.starts_with(is_word_letter);
            let is_called =
                before.contains('=') || before.matches('(').count() > before.matches(')').count();
            let is_named = ["def", "fn", "func", "function"]
                .contains(&words(before).next_back().unwrap_or_default());
            let is_arrow = after.trim_start().starts_with(['=', ':'])
                && (after.contains("=>") || after.contains("function"));
            let opens_block =
                after.starts_with(['(', '<']) && !line.trim_end().ends_with([';', ',']);
            is_whole
                && !is_called
                && (is_named
                    || is_arrow
                    || opens_block
                        && (line.trim_end().ends_with('{')
                            || words(before).next().is_some() && !before.ends_with('.')))
        })
}

/// The part of a benchmark's or a test's name that its source is likeliest to have: without its package or class,
/// and without the parameters that a harness adds.
pub fn text_in_source(subject: &str) -> Option<&str> {
    const MIN_LETTERS: usize = 4;
    let name = subject.rsplit(" › ").next()?;
    let is_declared = |word: &&str| {
        ["test", "bench", "time_"].iter().any(|start| word.to_lowercase().starts_with(start))
    };
    let name = name.split(['[', '(']).next()?;
    let mut declared = words(name)
        .filter(is_declared)
        .filter(|word| !["test", "tests", "bench", "benches", "benchmarks"].contains(word));
    let text = match name.trim().contains(' ') {
        true => name.split('/').max_by_key(|part| part.len()).map(str::trim),
        false => declared.next_back().or_else(|| {
            words(name)
                .filter(|word| word.starts_with(char::is_alphabetic))
                .max_by_key(|word| word.len())
        }),
    };
    text.filter(|text| text.len() >= MIN_LETTERS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_known_by_its_last_word_in_any_language() {
        for name in [
            "shop::Prices<T>::lookup::{{closure}}",
            "<shop::Prices as shop::Table>::lookup",
            "example.com/shop.(*Prices).lookup.func1",
            "lookup (shop/prices.py)",
            "prices.py:Prices.lookup",
            "Prices::lookup(std::string const&) const",
            "com/shop/Prices.lookup",
            "lookup - prices.rb",
            "lookup prices.js",
        ] {
            assert_eq!(function_word(name).as_deref(), Some("lookup"), "{name}");
        }
        assert_eq!(function_word("(anonymous) prices.js"), None);
    }

    #[test]
    fn a_definition_is_told_from_a_call() {
        for line in [
            "pub fn lookup<T>(",
            "func (p *Prices) lookup(id int) int {",
            "    def lookup(self, id):",
            "  lookup(id) {",
            "const lookup = (id) => {",
            "int Prices::lookup(int id)",
        ] {
            assert!(defines(line, "lookup"), "{line}");
        }
        for line in [
            "if lookup(id) {",
            "let price = lookup(id)",
            "lookup(id);",
            "lookup(id)",
            "fn lookup_all() {",
            "sum(lookup(id))",
            "self.lookup(id)",
        ] {
            assert!(!defines(line, "lookup"), "{line}");
        }
    }

    #[test]
    fn a_name_loses_what_its_harness_added() {
        for (subject, text) in [
            ("example.com/shop.BenchmarkCheckout/large_cart-8", "BenchmarkCheckout"),
            ("tests.test_cart › test_total[3-items]", "test_total"),
            ("tests/test_cart.py::test_total", "test_total"),
            ("checkout/large_cart/1000", "large_cart"),
            ("cart › adds up the prices", "adds up the prices"),
        ] {
            assert_eq!(text_in_source(subject), Some(text));
        }
    }
}
