//! ZStack's own verdicts, baselines and trends. It gives no whole profile, so none is made of them.

use driftbook_model::{Error, Remedy, Result, Scope, Work, units::count};
use driftbook_remote::SourceKind;
use driftbook_zstack::{Check, Listing, ZStack};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{FetchOptions, FetchOutcome, Flag, Service, Visit};
use crate::{Confirm, FetchPlan, ThresholdOverrides, TriagedFinding, Workbench, index};

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ZStackRequest {
    Check {
        baseline: String,
        compare: String,
        #[serde(skip)]
        thresholds: ThresholdOverrides,
    },
    Baseline {
        id: String,
    },
    Top {
        session: String,
    },
    Trend {
        function: String,
        profile_type: String,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ZStackAnswer {
    pub findings: Vec<TriagedFinding>,
    pub summary: String,
}

pub(super) struct ZStackService;

impl Service for ZStackService {
    fn settings(&self) -> &'static [Flag] {
        &[Flag::Tenant]
    }

    fn options(&self) -> &'static [Flag] {
        &[
            Flag::Check,
            Flag::Baseline,
            Flag::Top,
            Flag::Trend,
            Flag::ProfileType,
            Flag::FailOn,
            Flag::FunctionDelta,
            Flag::NewHotspot,
            Flag::CriticalDelta,
            Flag::CriticalHotspot,
        ]
    }

    fn probe(&self, visit: &Visit) -> Result<Option<String>> {
        visit.probe(|connection| ZStack(connection).probe(visit.work))
    }

    fn fetch(
        &self,
        visit: &Visit,
        options: &FetchOptions,
        _: Confirm<FetchPlan>,
    ) -> Result<FetchOutcome> {
        let FetchOptions { check, baseline, top, trend, profile_type, thresholds, .. } =
            options.clone();
        let request = match (check, baseline, top, trend) {
            (Some([baseline, compare]), ..) => {
                ZStackRequest::Check { baseline, compare, thresholds }
            }
            (_, Some(id), ..) => ZStackRequest::Baseline { id },
            (_, _, Some(session), _) => ZStackRequest::Top { session },
            (.., Some(function)) => ZStackRequest::Trend {
                function,
                profile_type: profile_type.unwrap_or("cpu".into()),
            },
            _ => {
                return Err(Error::input("say what to fetch").help(Remedy::ChooseFetch));
            }
        };
        visit.workbench.fetch_zstack(visit.name, &request, visit.work).map(FetchOutcome::Findings)
    }
}

impl Workbench {
    pub fn fetch_zstack(
        &self,
        source: &str,
        request: &ZStackRequest,
        work: &Work,
    ) -> Result<ZStackAnswer> {
        let zstack = ZStack(self.connect(
            source,
            &self.source_of_kind(source, SourceKind::ZStack)?,
            work,
        )?);
        let listing = match request {
            ZStackRequest::Check { baseline, compare, thresholds } => {
                return self.check_on(&zstack, source, [baseline, compare], *thresholds, work);
            }
            ZStackRequest::Baseline { id } => Listing::Baseline { id },
            ZStackRequest::Top { session } => Listing::Top { session },
            ZStackRequest::Trend { function, profile_type } => {
                Listing::Trend { function, profile_type }
            }
        };
        let (key, rows) = zstack.functions(source, listing, work)?;
        let stored = count(rows.len(), "row");
        let records = vec![(key, rows)];
        self.index.write(&index::Change::untitled(), work, |transaction| {
            transaction.put_records(records)
        })?;
        self.workspace.catalog(work)?.record_fetch(source)?;
        Ok(ZStackAnswer {
            findings: Vec::new(),
            summary: format!("Stored {stored} in the view zstack_functions."),
        })
    }

    fn check_on(
        &self,
        zstack: &ZStack,
        source: &str,
        [baseline, compare]: [&str; 2],
        overrides: ThresholdOverrides,
        work: &Work,
    ) -> Result<ZStackAnswer> {
        let limits = overrides.over(self.workspace.settings()?.thresholds)?;
        let reply = zstack.check([baseline, compare], &limits, work)?;
        let check = Check::read(source, [baseline, compare], &reply)?;
        let findings = check.findings(&limits)?;
        let scope = Scope::Service { name: check.group.clone() };
        self.index.write(&index::Change::untitled(), work, |transaction| {
            transaction.put_findings(&scope, &findings)
        })?;
        self.workspace.catalog(work)?.record_fetch(source)?;
        let summary = format!(
            "{source} says {} of {}: {} saved to the inbox.",
            check.overall,
            check.labels.join(" → "),
            count(findings.len(), "finding")
        );
        let known = self.annotations()?;
        let findings =
            findings.into_iter().map(|(finding, _)| TriagedFinding::new(finding, &known));
        Ok(ZStackAnswer { findings: findings.collect(), summary })
    }
}
