//! A pull request's shards: found, downloaded once, and imported.

use std::{
    collections::BTreeMap,
    fs,
    path::{MAIN_SEPARATOR, Path},
};

use driftbook_clickhouse_review::perf_ci::{PerfRow, RowKey};
use driftbook_clickhouse_review::{
    dashboard::{self, Shard},
    gathering::{Gathering, NOT_AVAILABLE, Renewal},
};
use driftbook_model::{Error, ErrorKind, IoContext, Result, RunInfo, Tags};
use serde_json::Value;

use super::dashboards::DASHBOARD_TAG;
use crate::{ImportRequest, RunDetails, Workbench, workspace::files};

const METRICS_FILE: &str = "all-query-metrics.tsv";

#[derive(Default)]
pub struct Artifacts {
    /// Its name, where it is not the first to be asked about this number.
    dashboard: Option<String>,
    pub commit: Option<String>,
    pub missing: Vec<String>,
    pub rows: BTreeMap<RowKey, PerfRow>,
    pub runs: Vec<RunInfo>,
}

impl Artifacts {
    /// The prebuilt flame graphs: each one's name, and the id of its run.
    pub fn pictures(&self) -> Vec<(String, String)> {
        let pictures = self.runs.iter().filter(|run| run.format == "svg");
        pictures.map(|run| (run.source.clone(), run.run_id.0.clone())).collect()
    }
}

fn file_name(link: &str) -> &str {
    link.split(['?', '#']).next().unwrap_or(link).rsplit('/').next().unwrap_or(link)
}

fn is_wanted(link: &&String) -> bool {
    let name = file_name(link).trim_end_matches(".zst").trim_end_matches(".gz");
    name.ends_with(METRICS_FILE)
        || ["logs.tar", "job.log"].contains(&name)
        || name.ends_with(".svg")
}

/// From the first of these places that has it, plain or compressed.
fn report(gathering: &mut Gathering, places: &[&[&str]]) -> Result<Result<Value, String>> {
    let addresses: Option<Vec<_>> =
        places.iter().map(|place| gathering.dashboard.artifact(place)).collect();
    let Some(addresses) = addresses else {
        return Ok(Err("the source has no --artifacts-url".into()));
    };
    let mut failure = None;
    for address in addresses.into_iter().flat_map(|address| [address.clone(), address + ".zst"]) {
        let asked = vec![(address.clone(), Renewal::Always)];
        gathering.replies.fetch("Finding artifacts", asked, gathering.get, gathering.work)?;
        match gathering.replies.json(&address) {
            Err(why) if why == NOT_AVAILABLE => (),
            // Another place may be the one that was fetched.
            Err(why) if gathering.replies.is_offline => failure = Some(why),
            found => return Ok(found),
        }
    }
    Ok(Err(failure.unwrap_or(NOT_AVAILABLE.into())))
}

/// A rerun leaves other files at the same addresses, so those of an earlier run of the shard make way.
fn clear_if_rerun(folder: &Path, shard: &Shard) -> Result<()> {
    let marker = folder.with_added_extension("version");
    match files::read(&marker)? {
        Some(version) if version == shard.version => return Ok(()),
        Some(_) if folder.exists() => fs::remove_dir_all(folder).cannot("remove", folder)?,
        _ => (),
    }
    files::replace(&marker, &shard.version)
}

fn download(gathering: &Gathering, link: &str, to: &Path) -> Result<()> {
    if to.exists() {
        return Ok(());
    }
    let (absent, not_available) =
        (to.with_added_extension("absent"), || Error::new(ErrorKind::Unreachable, NOT_AVAILABLE));
    if absent.exists() && (gathering.replies.is_offline || !gathering.replies.refresh) {
        return Err(not_available());
    }
    gathering.work.doing(&format!("Downloading {}", file_name(link)));
    files::replace_with(to, |out| {
        if gathering.dashboard.download(link, out, gathering.work)?
            || gathering.dashboard.download(&format!("{link}.zst"), out, gathering.work)?
        {
            return Ok(());
        }
        files::create_unless_present(&absent, "").and(Err(not_available()))
    })
}

impl Workbench {
    /// A shard that fails is named, and stops no other.
    pub(super) fn artifacts(
        &self,
        gathering: &mut Gathering,
        (pr, dashboard_name): (u64, Option<&String>),
        commit: Option<String>,
        arch: Option<&str>,
    ) -> Result<Artifacts> {
        let number = pr.to_string();
        let mut artifacts =
            Artifacts { dashboard: dashboard_name.cloned(), ..Artifacts::default() };
        let commit = match commit {
            Some(commit) => Ok(commit),
            None => report(gathering, &[&["PRs", &number, "commits.json"]])?.and_then(|commits| {
                dashboard::last_commit(&commits).ok_or("the PR has no commits".into())
            }),
        };
        artifacts.commit = commit.clone().ok();
        let shards = match &commit {
            Ok(commit) => {
                // Older runs and release branches have the second place.
                let places: [&[&str]; 2] = [
                    &["PRs", &number, commit, "pr", "result_pr.json"],
                    &["PRs", &number, commit, "result_pr.json"],
                ];
                report(gathering, &places)?.map(|result| dashboard::shards(&result))
            }
            Err(why) => Err(why.clone()),
        };
        match shards.and_then(|shards| {
            if shards.is_empty() { Err("no performance job ran".into()) } else { Ok(shards) }
        }) {
            Err(why) => artifacts.missing.push(format!("Artifacts: {why}")),
            Ok(shards) => {
                for shard in
                    shards.iter().filter(|shard| arch.is_none_or(|arch| shard.arch == Some(arch)))
                {
                    self.shard(gathering, pr, shard, &mut artifacts)?;
                }
            }
        }
        Ok(artifacts)
    }

    fn shard(
        &self,
        gathering: &Gathering,
        pr: u64,
        shard: &Shard,
        artifacts: &mut Artifacts,
    ) -> Result<()> {
        let words = [&Some(pr.to_string()), &artifacts.commit, &artifacts.dashboard];
        let place =
            files::slug(&Vec::from_iter(words.into_iter().flatten().cloned()).join(" "), "-");
        let folder = gathering.replies.folder.join(place).join(files::slug(&shard.name, "-"));
        if !gathering.replies.is_offline {
            clear_if_rerun(&folder, shard)?;
        }
        fs::create_dir_all(&folder).cannot("create", &folder)?;
        if !shard.links.iter().any(|link| link.contains(METRICS_FILE)) {
            artifacts.missing.push(format!(
                "{}: it has no metrics file, and its status is {}",
                shard.name, shard.status
            ));
        }
        for link in shard.links.iter().filter(is_wanted) {
            let name = file_name(link).replace(
                |letter: char| !letter.is_ascii_alphanumeric() && !"-_.".contains(letter),
                "_",
            );
            match download(gathering, link, &folder.join(&name)) {
                Err(error) if error.kind == ErrorKind::Unreachable => {
                    artifacts.missing.push(format!("{}, {name}: {error}", shard.name))
                }
                outcome => outcome?,
            }
        }
        let tags = [
            ("pr", Some(pr.to_string())),
            ("arch", shard.arch.map(String::from)),
            (DASHBOARD_TAG, artifacts.dashboard.clone()),
        ];
        let tags: Tags =
            tags.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
        let details = RunDetails {
            commit: artifacts.commit.clone(),
            job: Some(shard.name.clone()),
            tags,
            ..RunDetails::default()
        };
        let report = self.import(
            &ImportRequest { paths: vec![folder.clone()], details, ..ImportRequest::default() },
            gathering.work,
        )?;
        let here = format!("{}{}", folder.display(), MAIN_SEPARATOR);
        artifacts.missing.extend(
            report
                .leftovers
                .broken
                .iter()
                .map(|error| format!("{}, {}", shard.name, error.message.replace(&here, ""))),
        );

        // A job against the last release is stored, but says nothing of what the PR did to master.
        if shard.name.contains("release_base") {
            return Ok(());
        }
        let mut runs = [report.imported, report.already_stored].concat();
        runs.sort_by(|one, other| {
            (&one.format, &one.source, &one.run_id).cmp(&(
                &other.format,
                &other.source,
                &other.run_id,
            ))
        });
        let session = self.index.read(gathering.work)?;
        for run in runs.iter().filter(|run| run.format == "clickhouse-metrics") {
            for (_, mut row) in session.records::<PerfRow>("artifact_row", Some(&run.run_id.0))? {
                if row.key.arch.is_empty() {
                    row.key.arch = shard.arch.unwrap_or_default().into();
                }
                artifacts.rows.entry(row.key.clone()).or_insert(row);
            }
        }
        artifacts.runs.extend(runs);
        Ok(())
    }
}
