//! Which result a key stands for, so that every thread and process which asks gets the same rows.

use std::fs;

use driftbook_model::{Error, IoContext, Result, Work};
use serde::{Serialize, de::DeserializeOwned};

use super::{DISPOSABLE, Results};
use crate::Lock;

impl Results {
    /// What was kept under `key`, if it `is_usable`. Otherwise one caller evaluates, and the others wait for that.
    /// It is swept away with the results, after a day.
    pub fn once<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        is_usable: impl Fn(&T) -> bool,
        evaluate: impl FnOnce() -> Result<T>,
        work: &Work,
    ) -> Result<T> {
        fs::create_dir_all(&self.folder).cannot("create", &self.folder)?;
        let path = self.path(&format!("{DISPOSABLE}key-{key}"))?.with_extension("json");
        let _turn = Lock::exclusive(&path.with_extension("lock"), work)?;
        let kept = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok());
        if let Some(kept) = kept.filter(is_usable) {
            return Ok(kept);
        }
        let made = evaluate()?;
        fs::write(&path, serde_json::to_vec(&made).map_err(Error::other)?)
            .cannot("write", &path)?;
        Ok(made)
    }
}
