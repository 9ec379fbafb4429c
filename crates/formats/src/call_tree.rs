//! Stacks that share their callers, as the formats with a table of parents have them.

use crate::{Fault, limits::FrameCount};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(usize);

struct Call {
    function: u32,
    caller: Option<Node>,
    depth: usize,
}

/// A caller is added before its callees, so there is no circle.
#[derive(Default)]
pub struct CallTree {
    calls: Vec<Call>,
    frames: FrameCount,
}

impl CallTree {
    fn depth(&self, node: Option<Node>) -> usize {
        node.map_or(0, |Node(at)| self.calls[at].depth)
    }

    pub fn add(&mut self, caller: Option<Node>, function: u32) -> Node {
        self.calls.push(Call { function, caller, depth: self.depth(caller) + 1 });
        Node(self.calls.len() - 1)
    }

    /// Counts a stack towards the limits. That is quick, so it is done for all before any is written out.
    pub fn admit(&mut self, leaf: Option<Node>) -> Result<(), Fault> {
        self.frames.add_stack(self.depth(leaf))
    }

    /// Root first.
    pub fn stack(&self, leaf: Option<Node>) -> Vec<u32> {
        let call = |node: Option<Node>| node.map(|Node(at)| &self.calls[at]);
        let calls = std::iter::successors(call(leaf), |callee| call(callee.caller));
        let mut stack: Vec<_> = calls.map(|call| call.function).collect();
        stack.reverse();
        stack
    }
}
