use clap::Args;
use driftbook_workbench::{
    BisectRequest, BisectedCommit, Bisection, ErrorKind, Result, short_commit,
};

use crate::{
    Context, Exit,
    gate::Gate,
    output::{Format, words},
    recipe::RecipeOptions,
    terminal::hanging,
    thresholds::Thresholds,
};

/// The terminal lists so many candidates. JSON and CSV have all.
const MAX_CANDIDATES: usize = 20;

#[derive(Args)]
pub struct Bisect {
    /// The id of a finding or an event, or a range of commits as BASE..NEW
    #[arg(value_name = "FINDING|EVENT|BASE..NEW")]
    target: String,
    /// The benchmark or test to bisect [default: the finding's, or else the one that regressed most]
    #[arg(long, visible_alias = "test", value_name = "NAME")]
    benchmark: Option<String>,
    /// The metric to bisect, such as memory [default: the finding's, or else time]
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    #[command(flatten)]
    gate: Gate,
    /// Also print each change's 95% confidence interval, and the profile evidence for each function
    #[arg(long, short)]
    evidence: bool,
    #[command(flatten)]
    recipe: RecipeOptions,
    #[command(flatten, next_help_heading = "Thresholds, in place of those in driftbook.toml")]
    thresholds: Thresholds,
}

fn commit_line(BisectedCommit { commit, subject, author, .. }: &BisectedCommit) -> String {
    let author = author.as_ref().map(|author| format!("({author})"));
    let parts = [Some(short_commit(commit).to_owned()), subject.clone(), author];
    Vec::from_iter(parts.into_iter().flatten()).join(" ")
}

fn in_full(bisection: &Bisection, with_evidence: bool) -> String {
    let line = |name: &str, text: &str| hanging(&format!("  {name:<10} "), text);
    let mut lines = vec![hanging("", &bisection.summary), "\n".into()];
    for culprit in &bisection.culprits {
        let (delta, levels, pairs) = (&culprit.delta_text, &culprit.levels_text, culprit.pairs);
        lines.push(line("Commit", &commit_line(&culprit.commit)));
        lines.push(line(
            "Change",
            &format!("{delta} against its parent in {pairs} pairs, {levels}"),
        ));
        let functions = culprit.functions.iter();
        lines.extend(
            functions
                .map(|own| line("Function", &format!("{}, {}", own.function, own.levels_text))),
        );
        if with_evidence {
            let interval = culprit.interval.map(|(low, high)| {
                format!("The 95% interval of the change is {low:+.1} to {high:+.1}.")
            });
            let functions = culprit.functions.iter().map(|own| own.summary.clone());
            lines.extend(interval.into_iter().chain(functions).map(|text| line("Evidence", &text)));
        }
    }
    let candidates = &bisection.candidates;
    lines.extend(
        candidates.iter().take(MAX_CANDIDATES).map(|own| line("Candidate", &commit_line(own))),
    );
    if candidates.len() > MAX_CANDIDATES {
        lines.push(line("", &format!("and {} more", candidates.len() - MAX_CANDIDATES)));
    }
    lines.extend([
        line("Next step", &bisection.next_step),
        "\n".into(),
        bisection.notes.join("\n"),
    ]);
    lines.concat()
}

fn rows(bisection: &Bisection) -> impl Iterator<Item = [String; 6]> {
    let row = |role: &str, own: &BisectedCommit, delta: Option<f64>, function: Option<&String>| {
        let (delta, BisectedCommit { commit, subject, author, .. }) =
            (delta.map(|own| own.to_string()), own.clone());
        [Some(role.into()), Some(commit), subject, author, delta, function.cloned()]
            .map(Option::unwrap_or_default)
    };
    let culprits = bisection.culprits.iter().map(move |own| {
        row("culprit", &own.commit, own.delta, own.functions.first().map(|first| &first.function))
    });
    culprits.chain(bisection.candidates.iter().map(move |own| row("candidate", own, None, None)))
}

impl Bisect {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<Exit> {
        let request = BisectRequest {
            target: self.target,
            benchmark: self.benchmark,
            metric: self.metric,
            recipe: self.recipe.choice(),
            max_time: self.recipe.max_time,
            thresholds: self.thresholds.into(),
        };
        let bisection = workbench.bisect(&request, work).map_err(|error| match error.kind {
            ErrorKind::Cancelled => error.help("the same command goes on from here"),
            _ => error,
        })?;
        let printed = match out.format {
            Format::Json => out.json(&bisection),
            Format::Md => out.line(workbench.bisection_markdown(&bisection, work)?),
            Format::Table => out.line(in_full(&bisection, self.evidence)),
            Format::Csv => {
                out.note(&bisection.summary);
                let header = ["role", "commit", "subject", "author", "delta", "function"];
                out.table(&words(header, rows(&bisection)))
            }
        };
        let fails = self.gate.fail_on.is_some_and(|least| bisection.severity >= Some(least));
        let is_undecided = bisection.severity.is_none() && !bisection.is_ruled_out;
        self.gate.exit(
            fails,
            &Vec::from_iter(is_undecided.then(|| bisection.summary.clone())),
            printed,
        )
    }
}
