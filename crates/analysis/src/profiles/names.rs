//! One name for a function from build to build. The store keeps the raw ones.

use super::locations::without_locations;

const CLONE_SUFFIXES: [&str; 5] = ["llvm", "isra", "part", "constprop", "cold"];

/// Stands for every bare address, since one means nothing in another build.
const ADDRESSES: &str = "[unsymbolised]";

/// Stands for every frame that is only a line, as `L12`.
const LINES: &str = "[line]";

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_hex(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Addresses, modules and other frames that are no function to blame.
pub fn is_unnamed(name: &str) -> bool {
    name.starts_with('[') && name.ends_with(']') && !name.contains(' ') || name == "[no stack]"
}

pub fn normalised(raw: &str) -> String {
    let mut name = ["_[k]", "_[j]", "_[i]", "_[w]", "_[0]", "_[1]"]
        .iter()
        .find_map(|tag| raw.strip_suffix(tag))
        .unwrap_or(raw);
    name =
        name.rsplit_once("+0x").filter(|(_, offset)| is_hex(offset)).map_or(name, |(name, _)| name);
    if name.strip_prefix("0x").is_some_and(is_hex) {
        return ADDRESSES.into();
    } else if name.strip_prefix('L').is_some_and(is_digits) {
        return LINES.into();
    }
    name = name.split(" [clone ").next().unwrap_or(name);
    while let Some(shorter) = without_clone_suffix(name) {
        name = shorter;
    }
    let name = demangled(name);
    let name = name
        .rsplit_once("::h")
        .filter(|(_, hash)| hash.len() == 16 && is_hex(hash))
        .map_or(name.as_str(), |(name, _)| name);
    without_shapes(&without_locations(&without_java_numbers(name)))
}

fn without_clone_suffix(name: &str) -> Option<&str> {
    let (rest, last) = name.rsplit_once('.')?;
    let (rest, word) = if is_digits(last) { rest.rsplit_once('.')? } else { (rest, last) };
    // In Go, `pkg.part` is a function's whole name.
    (CLONE_SUFFIXES.contains(&word)
        && (is_digits(last) || (word == "cold" && rest.starts_with('_'))))
    .then_some(rest)
}

fn demangled(name: &str) -> String {
    // perf takes a legacy Rust name apart, and leaves its escapes.
    let parts = || name.split("::").map(|part| format!("{}{part}", part.len()));
    let rejoined = (name.contains("$LT$") && !name.starts_with("_ZN"))
        .then(|| format!("_ZN{}E", parts().collect::<String>()));
    let is_mangled = ["_ZN", "__ZN", "_R", "__R"].iter().any(|start| name.starts_with(start));
    let rust = rustc_demangle::try_demangle(rejoined.as_deref().unwrap_or(name))
        .ok()
        .filter(|_| is_mangled || rejoined.is_some());
    let cpp = || {
        cpp_demangle::Symbol::new(name)
            .ok()
            .filter(|_| name.starts_with("_Z") || name.starts_with("__Z"))?
            .demangle()
            .ok()
    };
    rust.map(|symbol| format!("{symbol:#}")).or_else(cpp).unwrap_or(name.into())
}

fn without_java_numbers(name: &str) -> String {
    if let Some((class, rest)) = name.split_once("$$Lambda") {
        let after_address = rest.split_once("0x").map_or(rest, |(_, rest)| {
            rest.trim_start_matches(|letter: char| letter.is_ascii_hexdigit())
        });
        let method = after_address
            .trim_start_matches(|letter: char| letter.is_ascii_digit() || "$/".contains(letter));
        return format!("{class}$$Lambda{method}");
    }
    match name.split_once("GeneratedMethodAccessor") {
        Some((package, rest)) => format!(
            "{package}GeneratedMethodAccessor{}",
            rest.trim_start_matches(|letter: char| letter.is_ascii_digit())
        ),
        None => name.into(),
    }
}

fn without_shapes(name: &str) -> String {
    match name.split_once("[go.shape.").zip(name.rsplit_once(']')) {
        Some(((before, _), (_, after))) => format!("{before}[...]{after}"),
        None => name.into(),
    }
}

/// Go interrupts a function by calling `asyncPreempt`, and austin before version 3 gives each line a frame. Their
/// samples are their caller's.
pub fn belongs_to_caller(name: &str) -> bool {
    name == "runtime.asyncPreempt" || name == LINES
}

/// The function that a Go closure is written in. Closures are numbered in the order of the source, so an edit renumbers them.
pub fn enclosing(name: &str) -> &str {
    let bare = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let outer = [".func", "-range", ".gowrap", ".deferwrap", "."]
        .iter()
        .find_map(|mark| bare.strip_suffix(mark));
    outer.filter(|_| bare.len() < name.len()).map_or(name, enclosing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_addresses_and_checkouts_are_dropped_whoever_wrote_them() {
        for (raw, name) in [
            ("lookup (shop/prices.py:12)", "lookup (shop/prices.py)"),
            ("<module> (<string>:1)", "<module> (<string>)"),
            ("0x7f3a12 (libc.so.6)", "[libc.so.6]"),
            ("thread (0x7F3A12): MainThread", "thread: MainThread"),
            ("process 4021:\"python app.py\"", "[process]"),
            ("T0:4021", "[thread]"),
            ("/tmp/a/shop/prices.py:Prices.lookup:12", "prices.py:Prices.lookup"),
            ("load (/tmp/a/shop/__init__.py:3)", "load (shop/__init__.py)"),
            ("prices.py:12 - lookup", "prices.py - lookup"),
            ("prices.py:12(lookup)", "prices.py(lookup)"),
            ("block in lookup - /srv/a/prices.rb:12", "block in lookup - prices.rb"),
            ("JS:*lookup /srv/a/prices.js:12:3", "lookup prices.js"),
            ("(anonymous) file:///srv/a/prices.mjs:12", "(anonymous) prices.mjs"),
            (
                "(anonymous) https://example.com/a/app.js:1",
                "(anonymous) https://example.com/a/app.js",
            ),
            (
                "(anonymous) node:internal/main/run_main_module:1",
                "(anonymous) node:internal/main/run_main_module",
            ),
            ("{closure:/srv/a/prices.php(12)}", "{closure:prices.php}"),
            ("shop/Prices.lookup:12_[j]", "shop/Prices.lookup"),
            ("shop.Prices.lookup(Prices.java:12)", "shop.Prices.lookup(Prices.java)"),
            ("[main tid=4021]", "[main]"),
            ("lookup at C:\\a\\prices.jl:12", "lookup at prices.jl"),
            ("[libc.so.6+0x1f2e]", "[libc.so.6]"),
            ("lookup<0000000000401234>", "lookup"),
            ("lookup (0x401234)", "lookup"),
        ] {
            assert_eq!(normalised(raw), name);
        }
        for name in [
            "std::array<int, 12>::at",
            "example.com/shop.sha256",
            "Matrix::mul4",
            "java/util/Map.get",
            "T1",
            "operator/(int)",
        ] {
            assert_eq!(normalised(name), name);
        }
    }

    #[test]
    fn what_differs_between_builds_is_dropped() {
        for (raw, name) in [
            ("_ZN4core3fmt5write17h0123456789abcdefE.llvm.42", "core::fmt::write"),
            (
                "core::cmp::_$LT$impl$u20$core..Ord$GT$::lt::hf4d08bdc2d45569c",
                "core::cmp::<impl core::Ord>::lt",
            ),
            ("_RNvCs8K9WJNlS7Dz_5trace4main", "trace::main"),
            ("_Z4betav+0x1f", "beta()"),
            ("inflate.isra.0.part.12_[k]", "inflate"),
            ("f(int) [clone .cold]", "f(int)"),
            ("Shop$$Lambda$12/0x00007f3a.apply", "Shop$$Lambda.apply"),
            ("Shop$$Lambda$lambda$wrap$2$263.0x1d", "Shop$$Lambda"),
            ("jdk.GeneratedMethodAccessor17.invoke", "jdk.GeneratedMethodAccessor.invoke"),
            ("slices.Sort[go.shape.[]int,go.shape.int].func1", "slices.Sort[...].func1"),
            ("0x43e8", "[unsymbolised]"),
            ("main.part", "main.part"),
        ] {
            assert_eq!(normalised(raw), name);
        }
        assert_eq!(
            ["main.run.func1.2", "main.run-range1", "main.sha256"].map(enclosing),
            ["main.run", "main.run", "main.sha256"]
        );
    }
}
