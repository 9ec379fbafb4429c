//! A CODEOWNERS file, as GitHub and GitLab read it.

use glob::{MatchOptions, Pattern};

const BY_NAMES: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

struct Rule {
    /// For a file of that name, and for those in a folder of that name.
    patterns: Vec<Pattern>,
    /// It holds from the repository's root, and not in any folder.
    is_anchored: bool,
    owners: Vec<String>,
}

/// GitLab's sections each name owners of their own. A file without any is one section.
pub struct CodeOwners(Vec<Vec<Rule>>);

impl Rule {
    fn new(written: &str, owners: Vec<String>) -> Self {
        let path = written.trim_matches('/');
        let is_anchored =
            written.starts_with('/') || path.contains('/') && !path.starts_with("**/");
        // Brackets mean nothing here, and two stars only as a whole name.
        let name = |name: &str| match name {
            "**" => name.into(),
            _ => name.replace("**", "*").replace('[', "[[]"),
        };
        let path = Vec::from_iter(path.split('/').map(name)).join("/");
        let path = if is_anchored { path } else { format!("**/{path}") };
        let as_file = (!written.ends_with('/')).then(|| path.clone());
        // `docs/*` leaves out the folders in `docs`.
        let as_folder =
            (!written.ends_with("/*")).then(|| format!("{path}/**").trim_start_matches('/').into());
        let patterns = as_file.iter().chain(&as_folder).filter_map(|own| Pattern::new(own).ok());
        Self { patterns: patterns.collect(), is_anchored, owners }
    }

    fn fits(&self, path: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.matches_with(path, BY_NAMES))
    }
}

/// A backslash keeps a space within a word, and a word that starts with `#` starts a comment.
fn words(line: &str) -> Vec<String> {
    let line = line.replace("\\ ", "\0");
    let words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
    words.map(|word| word.replace('\0', " ").replace("\\#", "#")).collect()
}

/// What follows `[Name]`, `^[Name]` or `[Name][2]`.
fn after_heading(line: &str) -> Option<&str> {
    let (_, rest) = line.trim_start_matches('^').strip_prefix('[')?.split_once(']')?;
    let rest = rest.strip_prefix('[').and_then(|own| Some(own.split_once(']')?.1)).unwrap_or(rest);
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then_some(rest)
}

impl CodeOwners {
    pub fn parse(text: &str) -> Self {
        let (mut sections, mut rules, mut defaults) = (Vec::new(), Vec::new(), Vec::new());
        for line in text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim) {
            if let Some(owners) = after_heading(line) {
                sections.push(std::mem::take(&mut rules));
                defaults = words(owners);
            } else if let [pattern, owners @ ..] = &words(line)[..] {
                rules.push(match pattern.strip_prefix('!') {
                    Some(excluded) => Rule::new(excluded, Vec::new()),
                    None => Rule::new(
                        pattern,
                        if owners.is_empty() { &defaults } else { owners }.into(),
                    ),
                });
            }
        }
        sections.push(rules);
        Self(sections)
    }

    /// In each section, the last rule that fits counts.
    pub fn of(&self, path: &str) -> Vec<String> {
        let rules = self.0.iter().filter_map(|rules| rules.iter().rfind(|rule| rule.fits(path)));
        let owners: indexmap::IndexSet<_> = rules.flat_map(|rule| &rule.owners).collect();
        owners.into_iter().cloned().collect()
    }

    /// A path without the folders before the repository's root, as far as a rule gives that away.
    pub fn rooted<'a>(&self, path: &'a str) -> &'a str {
        let ends = [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
        let is_known =
            |end: &&str| self.0.iter().flatten().any(|rule| rule.is_anchored && rule.fits(end));
        ends.filter(|end| !end.starts_with('/'))
            .find(is_known)
            .unwrap_or(path.trim_start_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_rule_that_fits_counts_in_each_section() {
        let owners = CodeOwners::parse(
            "\u{feff}# Everything\r\n* @all\r\n*.js @web # scripts\r\n/build/logs/ @ops\r\ndocs/* @writers\r\napps/ @apps\r\n\
             **/logs @logs\r\n/apps/github\r\nMy\\ Tests/ @a @b\r\n/app/[id]/ @routes\r\n[Database][2] @dba\r\n*.sql\r\n!old.sql\r\n",
        );
        for (path, expected) in [
            ("README.md", "@all"),
            ("src/a.js", "@web"),
            ("build/logs/x/a.txt", "@logs"),
            ("docs/start.md", "@writers"),
            ("docs/deep/start.md", "@all"),
            ("x/apps/y/a.py", "@apps"),
            ("apps/github/a.py", ""),
            ("My Tests/a.py", "@a @b"),
            ("app/[id]/page.test.tsx", "@routes"),
            ("app/i/page.test.tsx", "@all"),
            ("db/new.sql", "@all @dba"),
            ("db/old.sql", "@all"),
        ] {
            assert_eq!(owners.of(path).join(" "), expected, "{path}");
        }
        assert_eq!(owners.rooted("/home/ci/shop/docs/start.md"), "docs/start.md");
    }
}
