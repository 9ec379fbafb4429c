//! What a report says of the machine that its tests ran on.

use std::collections::BTreeSet;

use driftbook_model::Machine;
use quick_xml::events::BytesStart;

use super::attributes;

/// What producers write for a host that they do not know.
const PLACEHOLDERS: [&str; 3] = ["", "localhost", "tbd"];

#[derive(Default)]
pub struct Machines {
    hosts: BTreeSet<String>,
    systems: BTreeSet<String>,
    /// Playwright writes a project's name as the `hostname`. It is known by the empty `id` of its root.
    is_playwright: bool,
}

impl Machines {
    pub fn note_suite(&mut self, element: &BytesStart) -> Result<(), quick_xml::Error> {
        let [host] = attributes(element, ["hostname"])?;
        self.is_playwright |= (element.attributes().flatten())
            .any(|own| own.key.local_name().into_inner() == "id" && own.value.is_empty());
        self.hosts.extend((!PLACEHOLDERS.contains(&host.trim())).then(|| host.trim().into()));
        Ok(())
    }

    /// Java's runners list the system's properties. One that cannot be read does no harm to the tests.
    pub fn note_property(&mut self, element: &BytesStart) {
        if let Ok([name, value]) = attributes(element, ["name", "value"])
            && name == "os.name"
        {
            self.systems.extend(Machine::system_named(&value));
        }
    }

    /// A report that was merged from several machines names none.
    pub fn agreed(self) -> Machine {
        let only = |mut all: BTreeSet<String>| all.pop_first().filter(|_| all.is_empty());
        Machine {
            host: only(self.hosts).filter(|_| !self.is_playwright),
            system: only(self.systems),
            ..Machine::default()
        }
    }
}
