//! A union as a struct of its `tag` and its `members`, and back. DuckDB has no cast for that, and cannot read
//! all the unions that it writes to Parquet.

use super::sql_type::{Member, SqlType};
use crate::engine::{identifier, literal};

#[derive(Clone, Copy)]
pub enum Direction {
    ToStructs,
    ToUnions,
}

pub fn has_union(of: &SqlType) -> bool {
    matches!(of, SqlType::Union(_)) || of.children().into_iter().any(has_union)
}

impl Direction {
    /// SQL that converts every union within `value`. `of` is its type with unions, and with named members only.
    pub fn convert(self, value: &str, of: &SqlType) -> String {
        let each = |list: String, item: &SqlType| {
            format!("list_transform({list}, lambda item: {})", self.convert("item", item))
        };
        match (of, self) {
            (SqlType::List(item, _), _) if has_union(of) => each(value.into(), item),
            (SqlType::Map(key, item), _) if has_union(of) => format!(
                "map({}, {})",
                each(format!("map_keys({value})"), key),
                each(format!("map_values({value})"), item)
            ),
            (SqlType::Struct(members), _) if has_union(of) => format!(
                "CASE WHEN {value} IS NOT NULL THEN {} END",
                self.packed("struct_extract", value, members)
            ),
            (SqlType::Union(members), Self::ToStructs) => format!(
                "{{tag: union_tag({value})::VARCHAR, members: {}}}",
                self.packed("union_extract", value, members)
            ),
            (SqlType::Union(members), Self::ToUnions) => {
                let stored = format!("struct_extract({value}, 'members')");
                let case = |member: &Member| {
                    let own = self.argument("struct_extract", &stored, member);
                    format!("WHEN {} THEN union_value({own})::{of}", literal(&member.0))
                };
                let cases = members.iter().map(case).collect::<Vec<_>>().join(" ");
                format!("CASE struct_extract({value}, 'tag') {cases} END")
            }
            _ => value.into(),
        }
    }

    fn packed(self, extract: &str, value: &str, members: &[Member]) -> String {
        let arguments = members.iter().map(|member| self.argument(extract, value, member));
        format!("struct_pack({})", arguments.collect::<Vec<_>>().join(", "))
    }

    fn argument(self, extract: &str, value: &str, (name, own): &Member) -> String {
        let member = format!("{extract}({value}, {})", literal(name));
        format!("{} := {}", identifier(name), self.convert(&member, own))
    }
}
