//! Where a test is written. Most reports give only a class, a module or a package, or a path on another machine.

use std::collections::HashMap;

use driftbook_model::TestName;

/// A repository's files and folders, by their last name without its ending.
#[derive(Default)]
pub struct Tree(HashMap<String, Vec<Place>>);

#[derive(PartialEq)]
struct Place {
    /// Without the file's ending.
    names: Vec<String>,
    /// For a folder, one of the files in it, which is a test where there is one.
    file: String,
    is_folder: bool,
}

fn names_of(path: &str) -> Vec<&str> {
    path.split('/').filter(|name| !["", "."].contains(name)).collect()
}

fn without_ending(path: &str) -> &str {
    path.rsplit_once('.')
        .filter(|(_, ending)| !ending.contains('/'))
        .map_or(path, |(start, _)| start)
}

impl Tree {
    pub fn of(mut files: Vec<String>) -> Self {
        let (mut tree, mut folders) = (Self::default(), std::collections::HashSet::new());
        files.sort_by_key(|file| !file.rsplit('/').next().unwrap_or_default().contains("test"));
        for file in &files {
            let folder =
                file.rsplit_once('/').map(|(own, _)| own).filter(|own| folders.insert(*own));
            for (path, is_folder) in
                [(without_ending(file), false)].into_iter().chain(folder.map(|own| (own, true)))
            {
                let names: Vec<_> = names_of(path).into_iter().map(String::from).collect();
                let last = names.last().cloned().unwrap_or_default();
                tree.0.entry(last).or_default().push(Place {
                    names,
                    file: file.clone(),
                    is_folder,
                });
            }
        }
        tree
    }

    /// The one place whose path ends in these names, or is their end. Of several, the one that shares most.
    fn find(&self, names: &[&str], is_wanted: impl Fn(&Place) -> bool) -> Option<&str> {
        let shared = |place: &Place| {
            let same =
                place.names.iter().rev().zip(names.iter().rev()).all(|(own, name)| own == name);
            (same && is_wanted(place)).then(|| place.names.len().min(names.len()))
        };
        let places = self.0.get(*names.last()?)?.iter();
        let mut found: Vec<_> = places.filter_map(|place| Some((shared(place)?, place))).collect();
        found.sort_by_key(|(shared, place)| {
            (std::cmp::Reverse(*shared), place.names.len() != *shared)
        });
        match found[..] {
            [(most, first), (next, second), ..]
                if most == next && (first.names.len() == most) == (second.names.len() == most) =>
            {
                None
            }
            _ => found.first().map(|(_, place)| place.file.as_str()),
        }
    }

    /// The repository's file in which the test is written.
    pub fn locate(&self, test: &TestName, file: Option<&str>) -> Option<&str> {
        let as_file = |path: &str| {
            let name = path.rsplit('/').next().unwrap_or(path);
            self.find(&names_of(without_ending(path)), |place| {
                !place.is_folder && place.file.ends_with(name)
            })
        };
        let of_qualifier = |qualifier: &String| {
            let path = as_path(qualifier);
            let names = names_of(&path);
            // The last names may be classes within a file.
            let mut modules = (1..=names.len()).rev().map(|length| &names[..length]);
            as_file(qualifier).or_else(|| {
                modules.find_map(|own| {
                    self.find(own, |place| !place.is_folder || own.len() == names.len())
                })
            })
        };
        // A suite of one word is mostly the project's name, which a folder may have by chance.
        let suite =
            Some(&test.suite).filter(|own| test.class.is_empty() || own.contains(['.', '/']));
        match file {
            Some(file) => as_file(file),
            None => [&test.class].into_iter().chain(suite).find_map(of_qualifier),
        }
    }
}

/// `tests.cart.TestAdd` and `shop::cart` as paths. What is one already stays.
fn as_path(qualifier: &str) -> String {
    if qualifier.contains('/') {
        qualifier.into()
    } else {
        qualifier.replace("::", "/").replace(['.', '$'], "/")
    }
}

/// For pytest's `tests.test_cart.TestAdd`: the file `tests/test_cart.py`, and the classes within it.
pub fn python_module(class: &str) -> (String, Vec<&str>) {
    let names: Vec<_> = class.split('.').collect();
    let classes =
        names.iter().skip(1).rev().take_while(|name| name.starts_with(char::is_uppercase)).count();
    let (module, classes) = names.split_at(names.len() - classes);
    (module.join("/") + ".py", classes.into())
}

/// Its path by its name alone, where the repository is not there to look in.
pub fn guess(test: &TestName) -> String {
    let qualifier = if test.class.is_empty() { &test.suite } else { &test.class };
    let (python, _) = python_module(qualifier);
    let module = python.rsplit('/').next().unwrap_or_default();
    let is_python =
        !qualifier.contains('/') && (module.starts_with("test_") || module.ends_with("_test.py"));
    match test.suite.contains('/') && !qualifier.contains('/') {
        _ if is_python => python,
        true => test.suite.clone(),
        // A Go package is a folder.
        false
            if test.suite == test.class
                && qualifier.contains('/')
                && without_ending(qualifier) == qualifier =>
        {
            format!("{qualifier}/_test.go")
        }
        false => as_path(qualifier),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_found_by_its_file_its_class_or_its_package_and_never_among_equals() {
        let files = "tests/pay/test_card.py api/src/test/java/com/shop/CartTest.java cart/cart.go cart/cart_test.go \
                     web/src/cart.test.ts a/test_twin.py b/test_twin.py";
        let tree = Tree::of(files.split(' ').map(String::from).collect());
        for (suite, class, file, expected) in [
            ("pytest", "tests.pay.test_card.TestRefund", None, "tests/pay/test_card.py"),
            ("", "com.shop.CartTest$Empty", None, "api/src/test/java/com/shop/CartTest.java"),
            ("example.com/shop/cart", "example.com/shop/cart", None, "cart/cart_test.go"),
            ("cart.test.ts", "adds", None, "web/src/cart.test.ts"),
            ("", "", Some("/home/ci/shop/web/src/cart.test.ts"), "web/src/cart.test.ts"),
            ("pytest", "a.test_twin", None, "a/test_twin.py"),
            ("pytest", "test_twin", None, ""),
            ("shop", "misc", None, ""),
        ] {
            let test = TestName { suite: suite.into(), class: class.into(), name: "t".into() };
            assert_eq!(tree.locate(&test, file).unwrap_or_default(), expected, "{class}");
        }
    }
}
