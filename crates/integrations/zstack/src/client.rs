use driftbook_model::{Result, Work};
use driftbook_remote::{Connection, refused};
use serde_json::Value;

pub struct ZStack(pub Connection);

impl ZStack {
    /// `path` is below `/api/v1/profiling`, of which the source's address may have all or the start.
    pub fn ask(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
        body: Option<&Value>,
        work: &Work,
    ) -> Result<Value> {
        work.doing("Asking ZStack");
        let mut url = self.0.base()?;
        const PREFIX: [&str; 3] = ["api", "v1", "profiling"];
        let has = (1..=3)
            .rfind(|parts| url.path().trim_end_matches('/').ends_with(&PREFIX[..*parts].join("/")))
            .unwrap_or(0);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let mut reply =
            self.0.call(url, &[&PREFIX[has..], path].concat(), body, "x-tenant-id", work)?;
        reply
            .json()
            .filter(|answer| reply.is_success() && answer.is_object())
            .ok_or_else(|| refused(&self.0.name, &mut reply))
    }
}
