//! The manual: its commands work, and its links lead somewhere.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use crate::workspace::{Ran, Workspace};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    paths.chain([root.join("README.md")]).map(read).collect()
}

/// What follows each opening fence that starts with `fence`, up to its closing one.
fn blocks<'a>(page: &'a str, fence: &'a str) -> impl Iterator<Item = &'a str> {
    page.match_indices(fence).map(|(at, _)| {
        let block = page[at + 1..].split_once('\n').unwrap().1;
        block.split("\n```\n").next().unwrap()
    })
}

#[test]
fn the_offline_commands_of_each_page_run_in_order() {
    let programs = Path::new(env!("CARGO_BIN_EXE_driftbook")).parent().unwrap();
    let mut ran = 0;
    for (path, page) in pages() {
        let script: Vec<_> = blocks(&page, "\n```sh offline").collect();
        let workspace = Workspace::new();
        fs::remove_file(workspace.root().join("driftbook.toml")).unwrap();
        let mut bash = workspace.program("bash");
        bash.args(["-euxo", "pipefail", "-c", &script.join("\n")]);
        bash.env(
            "PATH",
            env::join_paths([programs, "/usr/bin".as_ref(), "/bin".as_ref()]).unwrap(),
        );
        let Ran { status, err, .. } = bash.output().unwrap().into();
        assert_eq!(status, 0, "{}:\n{err}", path.display());
        ran += script.len();
    }
    assert!(ran >= 10, "only {ran} blocks are marked offline");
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
