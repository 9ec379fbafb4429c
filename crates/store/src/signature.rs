//! A failure's signature, in SQL.

use driftbook_model::signature::{EMPTY_MESSAGES, STEPS};

use crate::engine::literal;

/// What the signature is made from, by the columns `message` and `details`.
pub(crate) fn failure_text() -> String {
    let empty = EMPTY_MESSAGES.map(literal).join(", ");
    format!("coalesce(if(lower(message) IN ({empty}), NULL, message), details, message)")
}

pub(crate) fn signature() -> String {
    STEPS.iter().fold(failure_text(), |text, (pattern, replacement)| {
        let replacement = literal(&replacement.replace("${", "\\").replace('}', ""));
        format!("regexp_replace({text}, {}, {replacement}, 'g')", literal(pattern))
    })
}
