//! Where a function that got slower is called from.

use driftbook_model::Evidence;

use super::verdict::Contrast;

const PATH_FRAMES: usize = 6;

impl Contrast<'_, '_> {
    /// Adds it to the evidence, and gives the next step.
    pub fn place_of_growth(&self, function: usize, evidence: &mut Vec<Evidence>) -> String {
        if self.base.has_stacks() && self.new.has_stacks() {
            let path = self.call_path(function);
            evidence.push(Evidence::supports("call_path", format!("It grew most under {path}")));
            return format!("Look at what changed along {path}.");
        }
        evidence.push(Evidence::missing(
            "call_path",
            "The profiler recorded callers but no call stacks; a sampling profiler would show the call path",
        ));
        let name = &self.pools.names[function];
        let Some(caller) = self.caller(function) else {
            return format!("Look at what changed in {name}.");
        };
        evidence.push(Evidence::supports(
            "caller",
            format!("With its callees, it grew most in calls from {caller}"),
        ));
        format!("Look at what changed in {name}, and in how {caller} calls it.")
    }

    /// None unless both sides have call graphs, and split the cost by caller.
    fn caller(&self, function: usize) -> Option<&str> {
        if self.base.has_stacks() {
            return None;
        }
        let before = self.base.callers(function);
        let growth = (self.new.callers(function).into_iter())
            .map(|(caller, share)| (share - before.get(&caller).unwrap_or(&0.0), caller));
        let (growth, caller) = growth.max_by(|one, other| one.0.total_cmp(&other.0))?;
        (growth > 0.0).then(|| self.pools.names[caller].as_str())
    }

    fn call_path(&self, function: usize) -> String {
        let before = self.base.paths(function);
        let growth = self
            .new
            .paths(function)
            .into_iter()
            .map(|(path, share)| (share - before.get(&path).unwrap_or(&0.0), path));
        let named = |path: &[usize]| {
            path.iter().map(|frame| self.pools.names[*frame].as_str()).collect::<Vec<_>>()
        };
        let (_, path) = growth
            .max_by(|one, other| {
                one.0.total_cmp(&other.0).then_with(|| named(&other.1).cmp(&named(&one.1)))
            })
            .unwrap_or_default();
        let cut = path.len().saturating_sub(PATH_FRAMES);
        format!("{}{}", if cut > 0 { "… → " } else { "" }, named(&path[cut..]).join(" → "))
    }
}
