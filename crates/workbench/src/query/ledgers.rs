//! Every charge is written down twice: in the workspace's ledger, and as a bare amount in the user's, so that the
//! user's budgets hold across workspaces.

use std::fs;

use driftbook_model::{Charge, Error, IoContext, Ledger, Result, Spent, Work};
use driftbook_remote::Policy;
use driftbook_store::{Catalog, UserLedger};

use crate::workspace::{Workspace, user_settings};

pub struct Ledgers {
    pub workspace: Catalog,
    /// None where it cannot be kept, and no budget needs it.
    user: Option<UserLedger>,
    limits: Policy,
}

fn user_ledger(workspace: &Catalog, work: &Work) -> Result<UserLedger> {
    let settings = user_settings::path();
    let folder = settings.as_ref().and_then(|settings| settings.parent());
    let folder = folder.ok_or_else(|| Error::other("there is no home folder"))?;
    fs::create_dir_all(folder).cannot("create", folder)?;
    let ledger = UserLedger::open(&folder.join("ledger.sqlite"), work)?;
    ledger.follow(workspace, || Ok(()))?;
    Ok(ledger)
}

impl Ledgers {
    pub fn open(workspace: &Workspace, limits: Policy, work: &Work) -> Result<Self> {
        let workspace = workspace.catalog(work)?;
        let has_budget = limits.user_daily_budget.or(limits.user_monthly_budget).is_some();
        let user = match user_ledger(&workspace, work) {
            Err(error) if has_budget => {
                return Err(error.within("your budget cannot be checked across workspaces"));
            }
            user => user.ok(),
        };
        Ok(Self { workspace, user, limits })
    }

    /// The limits, with what other workspaces have spent by now.
    pub fn policy(&self) -> Result<Policy> {
        let elsewhere = self.user.as_ref().map(|user| user.spent_outside(&self.workspace));
        Ok(Policy { spent_elsewhere: elsewhere.transpose()?.unwrap_or_default(), ..self.limits })
    }

    fn change(&self, change: impl FnOnce() -> Result<()>) -> Result<()> {
        match &self.user {
            Some(user) => user.follow(&self.workspace, change),
            None => change(),
        }
    }
}

impl Ledger for Ledgers {
    fn open_charge(&self, key: &str) -> Result<Option<Charge>> {
        self.workspace.open_charge(key)
    }

    /// Another workspace may have spent since the caller's policy was read, so a new charge is checked again.
    fn reserve(&self, charge: &Charge, allow: &dyn Fn(Spent) -> Result<()>) -> Result<()> {
        self.change(|| {
            let is_counted =
                self.open_charge(&charge.key)?.is_some_and(|open| open.usd >= charge.usd);
            let policy = self.policy()?;
            self.workspace.reserve(charge, &|spent| {
                allow(spent)?;
                if is_counted { Ok(()) } else { policy.within_budget(spent, charge.usd) }
            })
        })
    }

    fn settle(&self, job_id: &str, billed_bytes: u64, usd: f64) -> Result<()> {
        self.change(|| self.workspace.settle(job_id, billed_bytes, usd))
    }

    fn close(&self, job_id: &str) -> Result<()> {
        self.workspace.close(job_id)
    }
}
