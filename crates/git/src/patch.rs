//! What a patch changes: how many lines, and within which blocks.

use std::collections::BTreeSet;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Patch {
    /// Added and removed.
    pub lines: usize,
    /// Each file with a line that is changed, or that opens a block around one.
    pub blocks: BTreeSet<(String, String)>,
}

/// Longer lines are data, or were generated.
const MAX_LINE_BYTES: usize = 300;

/// One for each commit in the output of `git diff-tree --stdin --always -p`. A block is told by its indentation, which
/// works for any language that people lay out by hand.
pub(crate) fn patches(output: &str) -> Vec<Patch> {
    let (mut patches, mut file, mut is_in_hunk) = (Vec::<Patch>::new(), "", false);
    let mut open = Vec::<(usize, &str)>::new();
    for line in output.lines() {
        if driftbook_model::is_hash(line) {
            patches.push(Patch::default());
            is_in_hunk = false;
        } else if line.starts_with("diff ") {
            is_in_hunk = false;
        } else if let Some(header) = line.strip_prefix("@@ ") {
            // Git names the last line before the hunk that is not indented.
            open = Vec::from_iter(header.split_once("@@ ").map(|(_, line)| (0, line)));
            is_in_hunk = true;
        } else if !is_in_hunk {
            file = line
                .strip_prefix("+++ b/")
                .or(line.strip_prefix("--- a/"))
                .unwrap_or(file)
                .trim_end();
        } else if let (Some((mark, text)), Some(patch)) =
            (line.split_at_checked(1), patches.last_mut())
        {
            let (is_changed, code) = (mark == "+" || mark == "-", text.trim_start());
            patch.lines += usize::from(is_changed);
            // A comment changes nothing, and what ends a signature does not end its function.
            let is_comment =
                ["//", "# ", "/*", "* ", "*/"].iter().any(|start| code.starts_with(start));
            if mark == "\\"
                || code.is_empty()
                || is_comment
                || code.starts_with([')', '{'])
                || code == "where"
            {
                continue;
            }
            let indent = text.len() - code.len();
            open.truncate(open.partition_point(|(own, _)| *own < indent));
            open.push((indent, code));
            let around = open.iter().filter(|(_, code)| is_changed && code.len() <= MAX_LINE_BYTES);
            patch.blocks.extend(around.map(|(_, code)| (file.to_owned(), (*code).to_owned())));
        }
    }
    patches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_lies_in_the_blocks_around_it_and_not_in_the_function_before() {
        let output = "1111111111111111111111111111111111111111
diff --git a/prices.py b/prices.py
--- a/prices.py
+++ b/prices.py
@@ -4,6 +4,7 @@ class Prices:
     def load(self):
+        # once
         pass
     def lookup(
         self,
     ):
-        return 1
+        return 2
2222222222222222222222222222222222222222
";
        let [first, second] = &patches(output)[..] else { panic!() };
        let blocks: Vec<_> = first.blocks.iter().map(|(_, line)| line.as_str()).collect();
        assert_eq!(
            (first.lines, blocks),
            (3, vec!["class Prices:", "def lookup(", "return 1", "return 2"])
        );
        assert_eq!(*second, Patch::default());
    }
}
