//! Time by stack, for the formats that say when each frame opens and closes.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::{
    Fault,
    call_tree::{CallTree, Node},
};

/// One thread's open frames as its clock moves on.
pub struct OpenFrames<'a> {
    tree: &'a mut CallTree,
    /// Root first.
    open: Vec<(u32, Node)>,
    now: f64,
    /// Equal stacks share a node, and so one sum.
    callees: HashMap<(Option<Node>, u32), Node>,
    spent: IndexMap<Node, f64>,
}

impl<'a> OpenFrames<'a> {
    pub fn new(tree: &'a mut CallTree) -> Self {
        let (open, callees, spent) = Default::default();
        Self { tree, open, now: f64::MIN, callees, spent }
    }

    pub fn now(&self) -> f64 {
        self.now
    }

    /// The time up to `at` goes to the open stack. The clock never goes back.
    pub fn advance(&mut self, at: f64) -> Result<(), Fault> {
        if let Some(&(_, node)) = self.open.last().filter(|_| at > self.now) {
            if !self.spent.contains_key(&node) {
                self.tree.admit(Some(node))?;
            }
            *self.spent.entry(node).or_default() += at - self.now;
        }
        self.now = self.now.max(at);
        Ok(())
    }

    pub fn open(&mut self, function: u32) {
        let caller = self.open.last().map(|(_, node)| *node);
        let node = self.callees.entry((caller, function));
        self.open.push((function, *node.or_insert_with(|| self.tree.add(caller, function))));
    }

    /// Closes the innermost frame, and gives its function.
    pub fn close(&mut self) -> Option<u32> {
        self.open.pop().map(|(function, _)| function)
    }

    /// Calls `add` with each stack, root first, and the time that it was the open one.
    pub fn finish(self, mut add: impl FnMut(&[u32], f64)) {
        self.spent.iter().for_each(|(leaf, time)| add(&self.tree.stack(Some(*leaf)), *time));
    }
}
