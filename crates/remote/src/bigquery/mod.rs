//! BigQuery's REST interface: what is free is here, and what may be billed is in `jobs`.

mod faults;
mod jobs;
mod pages;
mod rows;
mod settlement;

use driftbook_model::{Binding, Error, Result, ValueType, Work};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    BoundQuery, Connection, Estimate,
    http::{Reply, Request, unreachable},
    source::below,
};
use faults::Fault;

pub struct BigQuery(pub Connection);

pub struct TableFacts {
    pub is_view: bool,
    /// A filter on any one of them skips partitions.
    pub partition_columns: Vec<String>,
}

/// 64-bit integers come as strings.
fn number(value: &Value) -> Option<u64> {
    value.as_str().and_then(|text| text.parse().ok()).or(value.as_u64())
}

impl BigQuery {
    fn project(&self) -> &str {
        self.0.source.project.as_deref().unwrap_or_default()
    }

    fn call(
        &self,
        path: &[&str],
        query: &[(&str, Option<&str>)],
        body: Option<&Value>,
        work: &Work,
    ) -> Result<Result<Value, Fault>> {
        match self.request(path, query, body, work)? {
            Ok(mut reply) => self.parsed(&mut reply).map(Ok),
            Err(fault) => Ok(Err(fault)),
        }
    }

    /// The outer error is the network's, and the inner one BigQuery's.
    fn request(
        &self,
        path: &[&str],
        query: &[(&str, Option<&str>)],
        body: Option<&Value>,
        work: &Work,
    ) -> Result<Result<Reply, Fault>> {
        let mut url = below(self.0.source.base()?, ["projects"].iter().chain(path));
        for (name, value) in query.iter().filter_map(|(name, value)| Some((name, (*value)?))) {
            url.query_pairs_mut().append_pair(name, value);
        }
        let request = body.map_or(Request::get(url.clone()), |body| {
            Request::post(url, "application/json", body.to_string())
        });
        let mut reply = self.0.send(
            &request,
            |reply| !reply.is_success() && Fault::of_reply(reply).is_transient(),
            work,
        )?;
        Ok(if reply.is_success() { Ok(reply) } else { Err(Fault::of_reply(&mut reply)) })
    }

    fn parsed<T: DeserializeOwned>(&self, reply: &mut Reply) -> Result<T> {
        reply.object().ok_or_else(|| {
            let said = reply.described();
            unreachable(format!("{} did not answer as BigQuery does. {said}", self.0.name))
                .help("check the source's url")
        })
    }

    fn job_request(query: &BoundQuery, reference: Value) -> Value {
        let mut settings = json!({ "query": query.sql, "useLegacySql": false });
        if !query.bindings.is_empty() {
            settings["parameterMode"] = "NAMED".into();
            settings["queryParameters"] =
                query.bindings.iter().map(|(name, binding)| parameter(name, binding)).collect();
        }
        json!({ "jobReference": reference, "configuration": { "query": settings } })
    }

    fn reference(&self, job_id: Option<&str>, location: Option<&str>) -> Value {
        let fields =
            [("projectId", Some(self.project())), ("jobId", job_id), ("location", location)];
        fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// Free. `is_select` says that the SQL was parsed as one, which counts only if BigQuery does not say.
    pub fn dry_run(&self, query: BoundQuery, is_select: bool, work: &Work) -> Result<Estimate> {
        work.doing("Asking for the price");
        let mut request =
            Self::job_request(&query, self.reference(None, self.0.source.location.as_deref()));
        request["configuration"]["dryRun"] = true.into();
        request["configuration"]["query"]["useQueryCache"] = false.into();
        let answer = self.call(&[self.project(), "jobs"], &[], Some(&request), work)?;
        let job = answer
            .and_then(|job| Fault::of_job(&job).map_or(Ok(job), Err))
            .map_err(|fault| self.explain(&fault, &query.sql))?;

        let statistics = &job["statistics"]["query"];
        let kind = statistics["statementType"].as_str();
        if kind.map_or(!is_select, |kind| kind != "SELECT") {
            return Err(Error::input(format!(
                "only a SELECT runs, and BigQuery takes this for {}",
                kind.unwrap_or("something that it does not name")
            )));
        }
        let bytes = number(&statistics["totalBytesProcessed"]);
        let is_bounded = match statistics["totalBytesProcessedAccuracy"].as_str() {
            Some(accuracy) => bytes.is_some() && ["PRECISE", "UPPER_BOUND"].contains(&accuracy),
            // An external table shows 0 and still costs.
            None => bytes > Some(0),
        };
        let location = job["jobReference"]["location"].as_str();
        Ok(Estimate {
            query,
            bytes: bytes.unwrap_or(0),
            is_bounded,
            tables: statistics["referencedTables"].as_array().map_or(1, Vec::len) as u64,
            location: location.or(self.0.source.location.as_deref()).map(String::from),
        })
    }

    /// Free. The inner error is why BigQuery would not say.
    pub fn table(
        &self,
        project: Option<&str>,
        dataset: &str,
        table: &str,
        work: &Work,
    ) -> Result<Result<TableFacts, String>> {
        let path = [project.unwrap_or(self.project()), "datasets", dataset, "tables", table];
        let facts = |table: Value| {
            let field =
                |kind: &str| table[kind]["field"].as_str().map(|field| vec![field.to_owned()]);
            let by_arrival = table["timePartitioning"]
                .is_object()
                .then(|| vec!["_PARTITIONTIME".into(), "_PARTITIONDATE".into()]);
            let columns = field("timePartitioning").or(field("rangePartitioning")).or(by_arrival);
            TableFacts {
                is_view: table["type"] == "VIEW",
                partition_columns: columns.unwrap_or_default(),
            }
        };
        Ok(self.call(&path, &[], None, work)?.map(facts).map_err(|fault| fault.message))
    }
}

fn parameter(name: &str, binding: &Binding) -> Value {
    let kind = match binding.kind {
        ValueType::String | ValueType::Choice => "STRING",
        ValueType::Int => "INT64",
        ValueType::Float => "FLOAT64",
        ValueType::Bool => "BOOL",
        ValueType::Date => "DATE",
        ValueType::Datetime => "DATETIME",
    };
    let value = |value: &str| match binding.kind {
        ValueType::Datetime => json!({ "value": value.replace(' ', "T") }),
        _ => json!({ "value": value }),
    };
    let (kind, value) = if binding.is_list {
        let values: Vec<_> = binding.values.iter().map(|one| value(one)).collect();
        (
            json!({ "type": "ARRAY", "arrayType": { "type": kind } }),
            json!({ "arrayValues": values }),
        )
    } else {
        (json!({ "type": kind }), value(binding.value()))
    };
    json!({ "name": name, "parameterType": kind, "parameterValue": value })
}
