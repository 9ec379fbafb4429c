//! BigQuery's refusals, and what to tell the user of each. The reason decides, not the status.

use driftbook_model::{Error, ErrorKind, Remedy};
use serde_json::Value;

use super::BigQuery;
use crate::http::{Reply, unreachable};

pub struct Fault {
    pub status: u16,
    pub reason: String,
    pub message: String,
}

impl Fault {
    pub fn of_reply(reply: &mut Reply) -> Self {
        let body = reply.json().unwrap_or_default();
        let error = &body["error"];
        let message = error["message"].as_str().map(|message| reply.without_secrets(message));
        let reason = error["errors"][0]["reason"].as_str().unwrap_or_default().into();
        Self { status: reply.status, reason, message: message.unwrap_or_else(|| reply.described()) }
    }

    /// A job can fail under HTTP 200.
    pub fn of_job(job: &Value) -> Option<Self> {
        let error = job["status"].get("errorResult").filter(|error| error.is_object())?;
        let text = |field: &str| error[field].as_str().unwrap_or_default().into();
        Some(Self { status: 200, reason: text("reason"), message: text("message") })
    }

    pub fn is_transient(&self) -> bool {
        match self.reason.as_str() {
            "" => [429, 500, 502, 503, 504].contains(&self.status),
            reason => ["rateLimitExceeded", "backendError", "internalError", "badGateway"]
                .contains(&reason),
        }
    }

    pub fn is_denial(&self) -> bool {
        self.status == 403 && ["accessDenied", "forbidden"].contains(&self.reason.as_str())
    }

    /// From the `at [line:column]` that ends a message about the SQL.
    fn position(&self, sql: &str) -> Option<usize> {
        let (line, column) =
            self.message.rsplit_once(" at [")?.1.split_once(']')?.0.split_once(':')?;
        let before = sql.split_inclusive('\n').take(line.parse::<usize>().ok()?.checked_sub(1)?);
        Some(
            before
                .map(|line| line.chars().count())
                .sum::<usize>()
                .saturating_add(column.parse::<usize>().ok()?.checked_sub(1)?),
        )
    }
}

impl BigQuery {
    pub(super) fn explain(&self, fault: &Fault, sql: &str) -> Error {
        let (name, project) = (&self.0.name, self.project());
        let message = format!("{name}: {}", fault.message);
        let is_disabled = fault.message.contains("has not been used in project")
            || fault.message.contains("has not enabled BigQuery");
        let billed = format!(
            "the project billed is {project}; set another as `project` under [sources.{name}] in driftbook.toml"
        );
        match fault.reason.as_str() {
            _ if fault.status == 401 => unreachable(message).help(format!(
                "signed in by {}; {}",
                self.0.signed_in_by,
                self.0.renewal()
            )),
            reason
                if is_disabled
                    || ["accessNotConfigured", "billingNotEnabled"].contains(&reason) =>
            {
                unreachable(message).help(format!("enable BigQuery and billing there: {billed}"))
            }
            "accessDenied" => unreachable(message)
                .help(format!("signed in by {}, and {billed}", self.0.signed_in_by)),
            "bytesBilledLimitExceeded" => {
                Error::new(ErrorKind::Approval, message).help(Remedy::AgreeToMore)
            }
            "invalid" | "invalidQuery" | "notFound" => {
                Error::input(message).at(fault.position(sql))
            }
            "responseTooLarge" => Error::input(message).help(Remedy::ShrinkResult),
            "resourcesExceeded" | "timeout" => Error::input(message).help("narrow the dates"),
            "jobBackendError" | "jobInternalError" | "jobRateLimitExceeded" => {
                unreachable(message).help("a job that fails is free; ask again")
            }
            "stopped" => Error::other(message).help(Remedy::SeeLedger),
            _ => unreachable(message),
        }
    }
}
