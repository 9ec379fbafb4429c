//! The modules of the workbench form no circle, whether by their paths or by the methods that they add to `Workbench`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex_lite::Regex;

/// The first group of each match.
fn all(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let is_rust = path.extension().is_some_and(|extension| extension == "rs");
    let text = if is_rust { fs::read_to_string(path).unwrap() } else { String::new() };
    text.lines()
        .filter(|line| !line.trim().starts_with("//"))
        .flat_map(|line| [line, "\n"])
        .collect()
}

/// rustfmt ends each such block with a brace at the start of a line.
fn methods(code: &str) -> String {
    all(r"(?ms)^impl Workbench \{(.*?)^\}", code).concat()
}

/// The first segment of each path below `crate::`.
fn names_from_root(code: &str) -> Vec<String> {
    let deeper = Regex::new(r"::(\w+|\{[^{}]*\})").unwrap();
    let mut names = all(r"\bcrate::(\w+)", code);
    for mut list in all(r"\bcrate::\{([^;]*)\};", code) {
        while deeper.is_match(&list) {
            list = deeper.replace_all(&list, "").into();
        }
        names.extend(all(r"(\w+)", &list));
    }
    names
}

/// Each module that lies on a circle, with the modules that it uses.
fn circles(root: &str, modules: &BTreeMap<String, String>) -> BTreeMap<String, BTreeSet<String>> {
    let (mut by_name, mut by_method) = (BTreeMap::new(), BTreeMap::new());
    for (module, code) in modules {
        let exported = all(&format!(r"pub use {module}::([^;]*);"), root).join(" ");
        let names = all(r"(\w+)", &exported).into_iter().chain([module.clone()]);
        by_name.extend(names.map(|name| (name, module)));
        by_method.extend(all(r"fn (\w+)", &methods(code)).into_iter().map(|name| (name, module)));
    }
    let mut uses = BTreeMap::new();
    for (module, code) in modules {
        let own_calls = all(r"\b(?:self\s*\.|Self::)(\w+)\(", &methods(code));
        let calls = [own_calls, all(r"\bworkbench\s*\.(\w+)\(", code)].concat();
        let called = calls.into_iter().filter_map(|name| by_method.get(&name));
        let named = names_from_root(code).into_iter().filter_map(|name| by_name.get(&name));
        let used = called.chain(named).map(|used| used.to_string()).filter(|used| used != module);
        uses.insert(module.clone(), used.collect::<BTreeSet<_>>());
    }
    loop {
        let left = uses.clone();
        uses.retain(|module, used| {
            used.iter().any(|other| left.contains_key(other))
                && left.values().any(|theirs| theirs.contains(module))
        });
        if uses.len() == left.len() {
            return uses;
        }
    }
}

#[test]
fn the_modules_of_the_workbench_form_no_circle() {
    let folder = Path::new("crates/workbench/src");
    let root = code(&folder.join("lib.rs"));
    let read = |module: String| {
        let own = folder.join(&module);
        (module, code(&if own.is_dir() { own } else { own.with_extension("rs") }))
    };
    let mut modules: BTreeMap<_, _> =
        all(r"(?m)^mod (\w+);", &root).into_iter().map(read).collect();
    assert_eq!(circles(&root, &modules), BTreeMap::new());

    // The notebook uses queries, so each of these ways back closes a circle.
    let query = modules["query"].clone();
    for way_back in [
        "use crate::{Workbench, notebook::{Shown, pins}};",
        "use crate::CellPlan;",
        "impl Workbench {\n    fn any(&self) { self.run_cell() }\n}",
    ] {
        modules.insert("query".into(), format!("{query}\n{way_back}"));
        assert!(circles(&root, &modules).contains_key("notebook"), "{way_back}");
    }
}
