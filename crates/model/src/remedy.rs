//! What puts an error right, where the command line and the window each have their own way.
//!
//! [`Error`](crate::Error) is released, and callers may build it field by field, so it cannot gain a field for this.
//! A remedy travels in `help` as the command line's words, and [`Remedy::reworded`] gets it back for the window.

use std::{cmp::Reverse, fmt, sync::LazyLock};

use serde::Serialize;
use ts_rs::TS;

macro_rules! remedies {
    ($($name:ident: $command_line:literal => $window:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Remedy { $($name),* }

        impl Remedy {
            const ALL: &[Self] = &[$(Self::$name),*];

            /// Each `{}` stands for a value that [`Self::of`] fills in.
            pub const fn on_command_line(self) -> &'static str {
                match self { $(Self::$name => $command_line),* }
            }

            const fn in_window(self) -> &'static str {
                match self { $(Self::$name => $window),* }
            }
        }
    };
}

remedies! {
    // Queries and their prices
    GiveParameter: "give it with -p {}=…" => "fill it in",
    ChooseWhere: "say which with --on" => "choose where it runs",
    Agree:
        "nothing was billed. To agree, add --max-cost {}"
        => "nothing was billed. Look at the price as it is now before you agree",
    AgreeToMore:
        "nothing was billed. Ask again for the new price, or allow more with --max-cost"
        => "nothing was billed. The job would have read more than you agreed to",
    RaiseBudget:
        "narrow the query, or raise it with `driftbook spend --{}-budget`"
        => "narrow the query, or raise the {} budget in Sources",
    SeeLedger:
        "`driftbook spend` shows whether it was billed"
        => "the ledger in Sources shows whether it was billed",
    OverrideChecks:
        "mend the SQL, or override the checks (--override-checks)"
        => "mend the SQL, or override the checks",
    ShrinkResult:
        "a result may hold 10 GB, compressed. Narrow the dates or count in the query; for the \
         mirror, fetch daily counts (--detail counts), or name a job or a test"
        => "a result may hold 10 GB, compressed. Narrow the dates or count in the query; for the \
         mirror, fetch daily counts, or name a job or a test",
    TryMirror:
        "ask it once online, or try the mirror with --on local"
        => "ask it once online, or try it on the local store",
    FillMirror:
        "fetch just that with --fetch-missing, or ask the source itself with --on; `driftbook \
         mirror` lists what is held"
        => "fetch what is missing, or ask the source itself",
    PriceCell:
        "--refresh shows the price, and asks the source"
        => "run the cell first, which shows its price",
    ListQueries:
        "`driftbook query list` shows those that there are"
        => "Queries lists those that there are",
    ListRemoved:
        "`driftbook notebook list --removed` shows those that were"
        => "Investigations lists those that were",
    ListCache: "`driftbook cache` lists what is" => "Data lists what is",
    ImportFirst:
        "bring a file in with `driftbook import`, or keep it as a table with `driftbook tables add`"
        => "import the file in Data, or keep it there as a table",

    // Sources
    ListSources:
        "`driftbook source list` shows those that there are"
        => "Sources lists those that there are",
    AddSource: "add one with `driftbook source add {} NAME`" => "add one in Sources",
    AddBigQuery:
        "add one with `driftbook source add bigquery NAME --project PROJECT`. OpenShift's \
         developers use {}"
        => "add one in Sources. OpenShift's developers use the project {}",
    AddDashboard:
        "add it again with `driftbook source add perf-ci {} --url {}`"
        => "add it again in Sources, under the name {}",
    ChooseSource: "say which with --{}" => "choose which",
    SignIn: "run `driftbook source login {}`" => "sign in to {} in Sources",
    SignInToGoogle:
        "run `gcloud auth login`, or `driftbook source login {}`"
        => "run `gcloud auth login`, or sign in to {} in Sources",
    SignInToGitHub:
        "a private repository needs `driftbook source login {}`, with read access to Actions"
        => "for a private repository, sign in to {} in Sources, with read access to Actions",
    SignInToGitLab:
        "`driftbook source login {}`, with a token of the scope read_api"
        => "a token of the scope read_api: sign in to {} in Sources",
    SignInToBucket:
        "give a Google access token to `driftbook source login {}`"
        => "sign in to {} in Sources, with a Google access token",
    RenewSecret:
        "give it a new one with `driftbook source login {}`"
        => "sign in to {} again in Sources",
    TrustHost:
        "if you trust it, run `driftbook source login {} --trust`, or list it in \
         DRIFTBOOK_TRUSTED_HOSTS"
        => "if you trust it, say so at {} in Sources",
    MoveCredentials:
        "take them out, and use --user and `driftbook source login`"
        => "take them out, fill in the user, and sign in afterwards",
    GiveGitLabProject:
        "give it as --repo GROUP/PROJECT, or as its id"
        => "write it as group/project, or as its id",
    GiveRepository: "give it as --repo OWNER/NAME" => "write it as owner/name",
    GiveAddress: "give it with --url" => "fill in the address",
    GiveProject:
        "give it with --project. OpenShift's developers use openshift-gce-devel"
        => "fill in the project. OpenShift's developers use openshift-gce-devel",
    NarrowFetch:
        "narrow it with --since, --until or --branch"
        => "narrow it to fewer days, or to a branch",
    GiveJob: "name one with --job" => "fill in at least one",
    GiveSelector:
        "as in --selector '{service_name=\"shop\"}'"
        => "fill in the selector, as in {service_name=\"shop\"}",
    ChooseFetch:
        "give --check, --baseline, --top or --trend"
        => "choose a check, a baseline, a session or a trend",
    AskInstead: "ask it with `driftbook sql --on`" => "ask it in Queries",
    ReviewInstead: "read it with `driftbook review`" => "review a PR in Investigations",
    AskOrReview:
        "a ClickHouse is asked with `driftbook sql --on`, and a dashboard with `driftbook \
         review`"
        => "a ClickHouse is asked in Queries, and a dashboard by reviewing a PR",
    MakeReview: "make it with `driftbook review {}`" => "review PR {} to make it",
    TryArtifacts:
        "check the number, or look for its job's files with --artifacts"
        => "check the number, or also fetch the job's artifacts",
    ApproveRequest:
        "if you trust it, run `driftbook sync approve {}`"
        => "if you trust it, approve {} in Sync",
    ListRequests: "`driftbook status` lists the names" => "Sync lists the names",

    // Importing
    ListFormats:
        "`driftbook import --help` lists the formats, and `--as FORMAT` shows where a file \
         departs from one"
        => "the manual lists the formats, under Importing",
    ChooseDecimal:
        "say which with --decimal comma or --decimal point"
        => "preview the table, and choose the decimal mark",
    MendNumber:
        "mend or empty the cell, give the mark with --decimal, or leave the column out with \
         --column NAME=ignore"
        => "mend or empty the cell, or preview the table, and choose the decimal mark or leave the \
         column out",
    ChooseDateOrder:
        "say which with --dates dmy (the day first) or --dates mdy"
        => "preview the table, and choose whether the day or the month comes first",
    MendTime:
        "write it as 2026-05-18 or 2026-05-18 09:30, remove the row, or name another column \
         with --column NAME=time"
        => "write it as 2026-05-18 or 2026-05-18 09:30, remove the row, or preview the table, and \
         take the time from another column",
    NameValueIfAny:
        "if a column does hold measurements, name it with --column NAME=value"
        => "if a column does hold measurements, preview the table, and give it the role Value",
    NameValues:
        "name each that is a measurement with --column NAME=value"
        => "preview the table, and give each measurement the role Value",
    NameValue:
        "name one with --column NAME=value"
        => "preview the table, and give one the role Value",
    NameKey:
        "name one with --column NAME=time, --column NAME=commit or --column NAME=benchmark"
        => "preview the table, and give one the role Time, Commit or Benchmark",
    SeparateRuns:
        "keep the runs apart with --column {}=commit, or join them with --column {}=ignore"
        => "preview the table, and give {} the role Commit to keep the runs apart, or leave it out \
         to join them",
    ChooseRole:
        "say which with --column {}=tag, --column {}=value or --column {}=ignore"
        => "preview the table, and choose the role of {}",
    ChooseColumn:
        "say which with --column NAME={}"
        => "preview the table, and choose which is the {}",
    ListImports: "`driftbook imports` lists what can be undone" => "Data lists what can be undone",
    UndoPulled:
        "to take back a change that was pulled, give its id from `driftbook imports`"
        => "to take back a change that was pulled, undo it in Data",

    // Comparing, scanning and measuring
    ListRuns: "`driftbook runs` lists what is stored" => "Data lists what is stored",
    ImportWith: "import its runs with --{}" => "fill in the {} when you import its runs",
    AcceptMachine:
        "results of two machines seldom compare. If these do, give --tag '{}'"
        => "results of two machines seldom compare. If these do, fill in the tags as {}",
    ChooseTags:
        "say which is like the new run with --tag KEY=VALUE"
        => "fill in the tags of the one that is like the new run",
    ListTags: "`driftbook runs --format csv` shows each run's tags" => "Data shows each run's tags",
    ListDetails:
        "`driftbook runs --format csv` shows each run's signal, branch, job and tags"
        => "Data shows each run's signal, branch, job and tags",
    ListOtherTags:
        "no run has the tag {}; `driftbook runs --format csv` shows theirs"
        => "no run has the tag {}; Data shows theirs",
    OrderEffects:
        "raise --critical-effect, or lower --min-effect"
        => "raise the critical effect, or lower the minimum",
    ListSeries: "`driftbook trend` lists the series" => "Trends lists the series",
    ListEvents:
        "`driftbook findings list --all` shows those that are"
        => "Findings lists those that are",
    ListFindings:
        "`driftbook findings list --all` shows those that are; `compare --save` stores more"
        => "Findings lists those that are, and saving a comparison adds more",
    GiveFindingOrRange:
        "give an id from `driftbook findings list`, or a range as BASE..NEW"
        => "pick a finding in Findings",
    GiveCommits:
        "give the range yourself, as BASE..NEW, and import runs with --commit"
        => "fill in the commit when you import runs",
    ChooseBenchmark:
        "it reports {}. Pick one with --benchmark and --metric"
        => "it reports {}. Make it report the benchmark that you follow",
    NameOutput:
        "--output names a file or folder of benchmarks or test reports, from where the command \
         runs"
        => "a recipe's output is a file or folder of benchmarks or test reports, from where the \
         command runs",
    RaiseTimeout:
        "if it needs longer, raise --timeout, or --build-timeout for a build"
        => "if it needs longer, raise the recipe's timeout, or its build timeout",
    ListRecipes: "`driftbook recipe list` shows those that there are" => "pick another recipe",
    ApproveRecipe:
        "approve it with `driftbook recipe approve {}`, or for one run, as in CI, with \
         --approve {}"
        => "read its commands, and approve them",

    // The workspace
    ListInvestigations:
        "`driftbook notebook list` shows those that there are"
        => "Investigations lists those that there are",
    Pack: "`driftbook notebook pack` makes one" => "ask its sender to export it again",
    NameWorkspace: "name one with --workspace" => "open a folder from the status bar",
    MakeRoom:
        "make room and try again; `driftbook cache space` shows what takes it"
        => "make room and try again; Data shows what takes it",
    CheckWorkspace:
        "`driftbook doctor` checks the workspace"
        => "check and repair the workspace in Data",
    RebuildStore: "`driftbook doctor` rebuilds it" => "repairing the workspace in Data rebuilds it",
    CloseOrRebuild:
        "if another program has it open, close that; if it is damaged, `driftbook doctor` \
         rebuilds it"
        => "if another program has it open, close that; if it is damaged, repairing the workspace \
         in Data rebuilds it",
    RefillArchive:
        "`driftbook doctor` copies them from the store"
        => "repairing the workspace in Data copies them from the store",
    ForgetLost:
        "put the files back and run this again, import the same results again, or give them up \
         with --forget-lost"
        => "put the files back and repair again, or import the same results again. Only the \
         command line can give them up",
}

impl Remedy {
    /// The command line's words, for the source, column or amount that they are about.
    pub fn of(self, value: impl fmt::Display) -> String {
        self.with(&[&value])
    }

    /// The last value also fills any places that are left.
    pub fn with(self, values: &[&dyn fmt::Display]) -> String {
        let mut pieces = self.on_command_line().split("{}");
        let start = pieces.next().unwrap_or_default().to_owned();
        let values = values.iter().chain(values.last().into_iter().cycle());
        pieces.zip(values).fold(start, |text, (piece, value)| format!("{text}{value}{piece}"))
    }

    /// The remedy that `help` gives, and `help` in the window's words.
    pub fn reworded(help: &str) -> Option<(Self, String)> {
        // The words of one remedy may be a part of another's.
        static LONGEST_FIRST: LazyLock<Vec<Remedy>> = LazyLock::new(|| {
            let mut all = Remedy::ALL.to_vec();
            all.sort_by_key(|own| Reverse(own.on_command_line().len()));
            all
        });
        LONGEST_FIRST.iter().find_map(|own| {
            Some((*own, with_phrase_replaced(help, own.on_command_line(), own.in_window())?))
        })
    }
}

/// None unless `text` has `phrase`, in which `{}` stands for any words. A `{}` in `replacement` gets the first such words.
pub fn with_phrase_replaced(text: &str, phrase: &str, replacement: &str) -> Option<String> {
    let mut pieces = phrase.split("{}");
    let ((before, mut rest), mut first) = (text.split_once(pieces.next()?)?, None);
    for piece in pieces {
        let (value, after) = if piece.is_empty() { (rest, "") } else { rest.split_once(piece)? };
        first.get_or_insert(value);
        rest = after;
    }
    Some(format!("{before}{}{rest}", replacement.replace("{}", first.unwrap_or_default())))
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.on_command_line())
    }
}

impl From<Remedy> for String {
    fn from(remedy: Remedy) -> Self {
        remedy.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_remedy_comes_back_as_itself_in_words_without_a_flag_or_a_command() {
        for &remedy in Remedy::ALL {
            let (found, words) = Remedy::reworded(&remedy.of("x")).unwrap();
            assert_eq!((found, &words), (remedy, &remedy.in_window().replace("{}", "x")));
            assert!(![" -", "--", "driftbook "].iter().any(|own| words.contains(own)), "{words}");
        }
    }

    #[test]
    fn the_words_around_a_remedy_stay() {
        let help = format!("signed in by a token; {}.", Remedy::RenewSecret.of("ci"));
        let words = "signed in by a token; sign in to ci again in Sources.";
        assert_eq!(Remedy::reworded(&help), Some((Remedy::RenewSecret, words.into())));
        assert_eq!(Remedy::reworded("narrow the dates"), None);
    }
}
