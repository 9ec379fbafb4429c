//! The manual: its commands work and print what it shows, and its links lead somewhere.

mod commands;
mod examples;

use std::{
    fs,
    path::{Path, PathBuf},
};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    paths.chain([root().join("README.md"), root().join("CHANGELOG.md")]).map(read).collect()
}

/// What follows each opening fence that starts with `fence`, up to its closing one.
fn blocks<'a>(page: &'a str, fence: &'a str) -> impl Iterator<Item = &'a str> {
    page.match_indices(fence).map(|(at, _)| {
        let block = page[at + 1..].split_once('\n').unwrap().1;
        block.split("\n```\n").next().unwrap()
    })
}

#[test]
fn every_other_command_in_the_manual_is_valid_usage() {
    let mut parsed = 0;
    for (path, page) in pages() {
        let script = blocks(&page, "\n```sh\n").collect::<Vec<_>>().join("\n").replace("\\\n", "");
        for line in script.lines().filter(|line| line.starts_with("driftbook ")) {
            let words = shlex::split(&line.replace("$(git rev-parse HEAD)", "9f3c1ab"));
            let words = words.unwrap_or_else(|| panic!("{}: {line}", path.display()));
            let words =
                words.into_iter().take_while(|word| !word.starts_with(['<', '>', '|', '&']));
            if let Err(cause) = driftbook_cli::usage().try_get_matches_from(words) {
                assert_eq!(cause.exit_code(), 0, "{}: {line}\n{cause}", path.display());
            }
            parsed += 1;
        }
    }
    assert!(parsed >= 10, "only {parsed} commands were found");
}

#[test]
fn links_between_pages_reach_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let letters = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        letters
            .chars()
            .filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter))
            .collect()
    };
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            let leads = target.exists() && (heading.is_empty() || has_heading());
            assert!(leads, "{}: {link} leads nowhere", path.display());
        }
    }
}

#[test]
fn the_contents_list_every_page() {
    let contents = fs::read_to_string(root().join("docs/README.md")).unwrap();
    for (path, _) in pages() {
        let name = path.file_name().unwrap().to_str().unwrap();
        let is_listed = name == "README.md"
            || contents.contains(&format!("({name})"))
            || contents.contains(&format!("(../{name})"));
        assert!(is_listed, "docs/README.md does not list {name}");
    }
}
