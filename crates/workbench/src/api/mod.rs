//! The operations that the window may call, as JSON, and the TypeScript that describes them.

use std::collections::BTreeMap;

use driftbook_model::{Error, Progress, Remedy, Result, Work};
use serde_json::Value;
use ts_rs::{Config, TS, TypeVisitor};

use crate::{Export, ExportRequest, Exported, Workbench, WrittenTable};

/// Each line names a method of [`Workbench`], which takes its arguments by reference, and then the work.
macro_rules! operations {
    ($($name:ident($($argument:ident: $type:ty),*) -> $reply:ty;)*) => {
        pub(super) const OPERATIONS: &[super::Operation] = &[$(super::Operation {
            name: stringify!($name),
            call: |workbench, arguments, work| {
                #[derive(serde::Deserialize)]
                struct Arguments { $($argument: $type),* }
                let Arguments { $($argument),* } = serde_json::from_value(arguments).map_err(Error::input)?;
                let reply: $reply = workbench.$name($(&$argument,)* work)?;
                serde_json::to_value(reply).map_err(Error::other)
            },
            signature: |types| {
                let arguments: &[String] = &[$(format!("{}: {}", stringify!($argument), types.name::<$type>())),*];
                let arguments = match arguments {
                    [] => "Record<string, never>".into(),
                    _ => format!("{{ {} }}", arguments.join(", ")),
                };
                format!("  {}: {{ request: {arguments}, reply: {} }},", stringify!($name), types.name::<$reply>())
            },
        }),*];
    };
}

mod analysis;
mod data;
mod notebook;
mod queries;
mod sources;
mod test_health;
mod wording;

pub use wording::{for_window, in_window_words};

struct Operation {
    name: &'static str,
    call: fn(&Workbench, Value, &Work) -> Result<Value>,
    /// Its line in the TypeScript type `Operations`.
    signature: fn(&mut Declarations) -> String,
}

fn operations() -> impl Iterator<Item = &'static Operation> {
    [
        analysis::OPERATIONS,
        data::OPERATIONS,
        notebook::OPERATIONS,
        queries::OPERATIONS,
        sources::OPERATIONS,
        test_health::OPERATIONS,
    ]
    .into_iter()
    .flatten()
}

pub fn call(
    workbench: &Workbench,
    operation: &str,
    arguments: Value,
    work: &Work,
) -> Result<Value> {
    let found = operations().find(|known| known.name == operation);
    let found = found.ok_or_else(|| Error::input(format!("there is no operation {operation}")))?;
    (found.call)(workbench, arguments, work)
}

/// The text of `ui/api/types.ts`.
pub fn typescript() -> String {
    let mut types =
        Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    let signatures = operations().map(|operation| (operation.signature)(&mut types));
    let operations = signatures.collect::<Vec<_>>().join("\n");
    types.visit::<(Error, Remedy, Progress, Export, ExportRequest, Exported, WrittenTable)>();
    let declarations =
        types.by_name.into_values().map(|declaration| format!("export {declaration}\n\n"));
    format!(
        "// Generated from the Rust types by `UPDATE_TYPES=1 ./x test typescript`. Do not edit.\n\n\
         {}export type Operations = {{\n{operations}\n}};\n",
        declarations.collect::<String>()
    )
}

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl Declarations {
    fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_declared = T::output_path().is_some();
        if is_declared
            && self.by_name.insert(T::ident(&self.config), T::decl(&self.config)).is_some()
        {
            return;
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}
