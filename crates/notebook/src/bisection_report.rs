//! A bisection in a report.

use driftbook_model::{BisectedCommit, Bisection, Culprit, short_commit};

use crate::{
    Report,
    markdown::{fenced, inline, link},
};

fn commit_cells(BisectedCommit { commit, subject, author, url }: &BisectedCommit) -> String {
    let [subject, author] = [subject, author].map(|own| inline(own.as_deref().unwrap_or_default()));
    format!("| {} | {subject} | {author} |", link(short_commit(commit), url.as_deref()))
}

fn culprit_row(Culprit { commit, levels_text, delta_text, pairs, .. }: &Culprit) -> String {
    format!(
        "{} {} | {} | {pairs} |\n",
        commit_cells(commit),
        inline(levels_text),
        inline(delta_text)
    )
}

impl Report {
    /// All but its summary.
    pub fn bisection(&mut self, bisection: &Bisection) {
        let Bisection { culprits, candidates, .. } = bisection;
        if !culprits.is_empty() {
            let rows: String = culprits.iter().map(culprit_row).collect();
            self.block(format!(
                "| Culprit | Subject | Author | Parent → commit | By | Pairs |\n| --- | --- | --- | --- | --: | --: |\n{rows}"
            ));
        }
        let functions = culprits.iter().flat_map(|culprit| {
            let commit = short_commit(&culprit.commit.commit);
            culprit.functions.iter().map(move |own| {
                format!("| {} | {commit} | {} |\n", inline(&own.function), inline(&own.levels_text))
            })
        });
        let rows: String = functions.collect();
        if !rows.is_empty() {
            self.block(format!("| Function | At | Self share |\n| --- | --- | --- |\n{rows}"));
        }
        if !candidates.is_empty() {
            let listed = candidates.iter().take(self.most_rows());
            let rows: String = listed.map(|own| commit_cells(own) + "\n").collect();
            self.block(format!("| Candidate | Subject | Author |\n| --- | --- | --- |\n{rows}"));
        }
        if candidates.len() > self.most_rows() {
            self.remark(&format!("The oldest {} of {}.", self.most_rows(), candidates.len()));
        }
        self.sentence(&format!("Next step: {}", bisection.next_step));
        for note in &bisection.notes {
            // A command's output follows the first line.
            let (first, output) = note.split_once('\n').unwrap_or((note, ""));
            self.sentence(first);
            if !output.is_empty() {
                self.block(fenced("text", output));
            }
        }
        let commands = bisection.commands.iter().map(|(name, text)| format!("{name}: {text}"));
        self.block(fenced("text", &Vec::from_iter(commands).join("\n")));
    }
}
