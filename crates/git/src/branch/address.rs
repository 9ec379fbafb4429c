//! Where another repository is, and how the user's clone signs in there.

use std::path::{Path, PathBuf};

use driftbook_model::{Error, Result, Work};

use super::running::{self, Setting};

const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];
/// The starts of the names of the settings that a transfer needs. A CI job's checkout leaves its token among them.
const OF_TRANSFERS: [&str; 7] =
    ["http.", "credential.", "url.", "ssh.", "user.", "core.sshcommand", "core.askpass"];

pub struct Address {
    pub(super) url: String,
    pub(super) push_url: String,
    pub(super) settings: Vec<Setting>,
    /// It is a remote that the user's clone has, and not an address that someone wrote down.
    pub is_of_clone: bool,
}

/// As git tells a path from `host:path`.
fn is_path(url: &str) -> bool {
    url.split('/').next().is_none_or(|start| !start.contains(':'))
}

impl Address {
    /// `name` is a remote of the repository around `folder`, an address, or a path from `folder`.
    pub fn find(name: &str, folder: &Path, work: &Work) -> Result<Self> {
        let git = || {
            let mut git = running::git(&[]);
            git.current_dir(folder);
            git
        };
        let mut settings = running::settings(git(), work)?;
        let of_remote = |key: &str| {
            let key = format!("remote.{name}.{key}");
            settings.iter().find(|(own, _)| *own == key).map(|(_, value)| value.clone())
        };
        let (url, push_url) = (of_remote("url"), of_remote("pushurl"));
        let is_of_clone = url.is_some();
        let url = url.unwrap_or(name.into());
        let located = |url: String| -> Result<String> {
            if !is_path(&url) || Path::new(&url).is_absolute() {
                return Ok(url);
            }
            let top = || running::text(git().args(["rev-parse", "--show-cdup"]), work);
            let up = if is_of_clone { top()? } else { String::new() };
            Ok(folder.join(up.trim()).join(url).to_string_lossy().into_owned())
        };
        let is_odd = match url.split_once("://") {
            Some((scheme, _)) => !SCHEMES.contains(&scheme),
            None => url.split('/').next().is_some_and(|start| start.contains("::")),
        };
        if is_odd || url.is_empty() || url.starts_with('-') || url.contains(char::is_control) {
            return Err(Error::input("this is no address of a git repository")
                .help("give a remote's name, a path, or an address for HTTPS or SSH"));
        }
        let (push_url, url) = (located(push_url.unwrap_or(url.clone()))?, located(url)?);
        if !is_of_clone && is_path(&url) && !Path::new(&url).exists() {
            return Err(Error::input(format!(
                "git has no remote \"{name}\" here, and there is no such folder"
            ))
            .help("`git remote -v` lists the remotes"));
        }
        settings.retain(|(name, _)| OF_TRANSFERS.iter().any(|start| name.starts_with(start)));
        Ok(Self { url, push_url, settings, is_of_clone })
    }

    /// Where it is given as a path.
    pub fn folder(&self) -> Option<PathBuf> {
        is_path(&self.url).then(|| self.url.clone().into())
    }

    pub fn is_local(&self) -> bool {
        [&self.url, &self.push_url].iter().all(|url| is_path(url) || url.starts_with("file://"))
    }
}
