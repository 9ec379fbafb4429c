//! The options that say what to run, which `measure` and `bisect` share.

use clap::Args;
use driftbook_workbench::{Recipe, RecipeChoice, TimeLimit};

#[derive(Args)]
pub struct RecipeOptions {
    /// Build each revision with this shell command, once
    #[arg(long, value_name = "CMD")]
    build: Option<String>,
    /// The file or folder that the command writes its results to [default: read its output, or else time the command itself]
    #[arg(long, value_name = "FILE")]
    output: Option<String>,
    /// Record a profile with this shell command. It must write the profile to $DRIFTBOOK_PROFILE, a new file or standard output
    #[arg(long, value_name = "CMD")]
    profile: Option<String>,
    /// Stop measuring after this long, such as 90s or 10m
    #[arg(long, value_name = "DURATION")]
    pub max_time: Option<TimeLimit>,
    /// The time limit for one run of the command [default: 10m, or --max-time if that is less]
    #[arg(long, value_name = "DURATION")]
    timeout: Option<TimeLimit>,
    /// The time limit for one build [default: 1h]
    #[arg(long, value_name = "DURATION")]
    build_timeout: Option<TimeLimit>,
    /// Use this recipe from driftbook.toml. Options on the command line override it
    #[arg(long, value_name = "NAME")]
    recipe: Option<String>,
    /// Approve the recipe for this run only, if its digest matches. Meant for CI; `driftbook recipe list` shows the digests
    #[arg(long, value_name = "DIGEST", requires = "recipe")]
    approve: Option<String>,
    /// The benchmark's program and its arguments, or one quoted shell command
    #[arg(last = true, value_name = "COMMAND", required_unless_present = "recipe")]
    command: Vec<String>,
}

/// Quoted only where the shell needs it, since the text also names the benchmark.
fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./=:,+@%".contains(letter);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

impl RecipeOptions {
    pub fn choice(&self) -> RecipeChoice {
        let command = match &self.command[..] {
            [text] => text.clone(),
            words => words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "),
        };
        let given = Recipe {
            build: self.build.clone(),
            command,
            output: self.output.clone(),
            profile: self.profile.clone(),
            timeout: self.timeout,
            build_timeout: self.build_timeout,
        };
        let (name, approved_digest) = (self.recipe.clone(), self.approve.clone());
        RecipeChoice { given, name, is_typed: true, approved_digest }
    }
}
