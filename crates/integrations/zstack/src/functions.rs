//! Lists of functions and their shares, as rows of the view `zstack_functions`.

use driftbook_model::{Record, Result, Time, Work};
use serde_json::{Value, json};

use crate::{
    ZStack,
    reply::{items, number, strange},
};

#[derive(Clone, Copy)]
pub enum Listing<'a> {
    Baseline { id: &'a str },
    Top { session: &'a str },
    Trend { function: &'a str, profile_type: &'a str },
}

impl ZStack {
    /// Asks something small, to learn whether the server answers.
    pub fn probe(&self, work: &Work) -> Result<()> {
        self.trend("main", "cpu", "1", work).map(drop)
    }

    fn trend(&self, function: &str, profile_type: &str, limit: &str, work: &Work) -> Result<Value> {
        let query = [
            ("profileType", profile_type),
            ("metric", "self_pct"),
            ("funcName", function),
            ("limit", limit),
        ];
        self.ask(&["trend"], &query, None, work)
    }

    /// The rows come with the key under which they take the place of an earlier fetch's.
    pub fn functions(
        &self,
        source: &str,
        listing: Listing,
        work: &Work,
    ) -> Result<(String, Vec<Record>)> {
        let (kind, id, reply, list) = match listing {
            Listing::Baseline { id } => {
                ("baseline", id, self.ask(&["baselines", id], &[], None, work)?, "topFunctions")
            }
            Listing::Top { session } => (
                "top",
                session,
                self.ask(&["flame", session, "top"], &[("n", "100")], None, work)?,
                "items",
            ),
            Listing::Trend { function, profile_type } => {
                ("trend", function, self.trend(function, profile_type, "100", work)?, "items")
            }
        };
        let row = |item: &Value| {
            let own = |field: &str| item.get(field).unwrap_or(&reply[field]);
            let created_at = own("createdAt").as_str().and_then(|time| time.parse::<Time>().ok());
            let fields = json!({
                "source": source,
                "kind": kind,
                "id": id,
                "label": own("baselineLabel"),
                "created_at": created_at,
                "function": item.get("funcName").unwrap_or(&json!(id)),
                "package": item["package"],
                "self_pct": number(item.get("selfPct").unwrap_or(&item["value"])),
                "cumulative_pct": number(&item["cumulativePct"]),
                "sample_count": number(&item["sampleCount"]),
            });
            Record::of("zstack_function", &fields)
        };
        let rows: Vec<_> =
            items(reply.get(list).ok_or_else(|| strange(source, list))?).map(row).collect();
        Ok((format!("zstack {source} {kind} {id}"), rows))
    }
}
