//! The Firefox Profiler's processed format, which samply writes too.

use std::collections::{HashMap, hash_map::Entry};

use driftbook_model::{Machine, Measurements, ProfileBuilder, SampleType, Signal, Tags, Time};
use indexmap::IndexMap;
use serde_json::Value;

use crate::{
    Content, Fault, Format, Parsed,
    call_tree::CallTree,
    json::{self, Fields, Part, dangling, index, items},
};

pub const FORMAT: Format = Format {
    name: "firefox",
    title: "Firefox Profiler or samply",
    signal: Signal::Profile,
    recognise: |content| json::has_keys(content, &["meta", "preprocessedProfileVersion"]),
    parse,
};

/// The columns that are read, by table. The strings are a table of one column without a name.
const COLUMNS: [(&str, &[&str]); 5] = [
    ("stackTable", &["frame", "prefix", "prefixOffset"]),
    ("frameTable", &["func", "address"]),
    ("funcTable", &["name", "resource"]),
    ("resourceTable", &["lib"]),
    ("stringArray", &[""]),
];

type Columns<'a> = HashMap<&'static str, HashMap<&'static str, Vec<Part<'a>>>>;

/// Of the tables that a thread or `shared` has.
fn columns<'a>(owner: &Fields<'a>) -> Columns<'a> {
    let table = |(name, wanted): (&'static str, &[&'static str])| {
        let table = Some(owner.get(name)).filter(|own| !own.is_null())?;
        let fields = table.fields();
        let column = |key: &str| if key.is_empty() { table } else { fields.get(key) };
        Some((name, wanted.iter().map(|key| (*key, column(key).items().collect())).collect()))
    };
    COLUMNS.into_iter().filter_map(table).collect()
}

/// One thread's tables. Later versions move them, one after another, to `shared`.
struct Tables<'a> {
    own: Columns<'a>,
    shared: &'a Columns<'a>,
    libraries: &'a Value,
    /// samply's `.syms.json`.
    symbols: &'a Value,
}

impl Tables<'_> {
    fn cell(&self, table: &str, column: &str, row: &Value) -> Result<Value, Fault> {
        let columns = self.own.get(table).or(self.shared.get(table));
        index(row)
            .and_then(|row| Some(columns?.get(column)?.get(row)?.value()))
            .ok_or_else(|| dangling(&format!("{table}'s row"), row))
    }

    fn caller(&self, stack: &Value) -> Result<Value, Fault> {
        let caller = match self.cell("stackTable", "prefixOffset", stack) {
            Ok(offset) => index(stack)
                .zip(index(&offset).filter(|offset| *offset > 0))
                .map(|(own, offset)| own.wrapping_sub(offset)),
            Err(_) => index(&self.cell("stackTable", "prefix", stack)?),
        };
        // A caller comes before its callee, which also rules out a circle.
        if caller >= index(stack) {
            Err(dangling("the caller of stack", stack))
        } else {
            Ok(caller.into())
        }
    }

    fn name(&self, frame: &Value) -> Result<String, Fault> {
        let function = self.cell("frameTable", "func", frame)?;
        let name = self.cell("funcTable", "name", &function)?;
        let Ok(Value::String(written)) = self.cell("stringArray", "", &name) else {
            return Err(dangling("string", name));
        };
        let symbol = written.starts_with("0x").then(|| self.symbol(frame, &function));
        Ok(symbol.flatten().map_or(written, String::from))
    }

    fn symbol(&self, frame: &Value, function: &Value) -> Option<&str> {
        let address = self.cell("frameTable", "address", frame).ok()?.as_u64()?;
        let library = self
            .cell("resourceTable", "lib", &self.cell("funcTable", "resource", function).ok()?)
            .ok()?;
        let library = &self.libraries[index(&library)?]["debugName"];
        let table = &items(&self.symbols["data"])
            .iter()
            .find(|own| own["debug_name"] == *library)?["symbol_table"];
        let starts = |symbol: &&Value| symbol["rva"].as_u64().is_some_and(|start| start <= address);
        let symbol =
            items(table).iter().filter(starts).max_by_key(|symbol| symbol["rva"].as_u64())?;
        let is_within = symbol["size"]
            .as_u64()
            .is_none_or(|size| address - symbol["rva"].as_u64().unwrap_or(0) < size);
        self.symbols["string_table"][index(&symbol["symbol"]).filter(|_| is_within)?].as_str()
    }
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let document = json::open(content)?;
    let file = document.root().fields();
    let (meta, libraries) = (file.value("meta"), file.value("libs"));
    let symbols = content.symbols.map(|bytes| json::parse(&Content::new(bytes))).transpose();
    let symbols = symbols
        .map_err(|fault| Fault::new(fault.in_file("the .syms.json beside it")))?
        .unwrap_or_default();
    let kind = |thread: &Fields| match thread.get("samples").field("weightType").value().as_str() {
        Some("tracing-ms") => SampleType::new("time", "milliseconds"),
        Some("bytes") => SampleType::new("allocations", "bytes"),
        _ => SampleType::new("samples", "count"),
    };
    let threads: Vec<_> = file.get("threads").items().map(Part::fields).collect();
    let (kinds, mut types) = (Vec::from_iter(threads.iter().map(kind)), Vec::new());
    for kind in &kinds {
        types.extend((!types.contains(kind)).then(|| kind.clone()));
    }
    if types.is_empty() {
        return Err(Fault::new("it holds no thread"));
    }

    let mut profile = ProfileBuilder::new(types.clone());
    let (mut tree, mut weights) = (CallTree::default(), IndexMap::<_, f64>::new());
    let shared = &columns(&file.get("shared").fields());
    for (number, thread) in threads.iter().enumerate() {
        let tables =
            Tables { own: columns(thread), shared, libraries: &libraries, symbols: &symbols };
        let samples = thread.get("samples").fields();
        let [mut cpu_times, mut own_weights] =
            ["threadCPUDelta", "weight"].map(|key| samples.get(key).values());
        let (mut functions, mut placed) = (HashMap::new(), HashMap::new());
        for mut at in samples.get("stack").values() {
            let mut path = Vec::new();
            while !at.is_null() && !placed.contains_key(&index(&at)) {
                let frame = tables.cell("stackTable", "frame", &at)?;
                let function = match functions.entry(index(&frame)) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => *new.insert(profile.function(&tables.name(&frame)?)),
                };
                path.push((index(&at), function));
                at = tables.caller(&at)?;
            }
            let mut node = placed.get(&index(&at)).copied();
            for (stack, function) in path.into_iter().rev() {
                node = Some(*placed.entry(stack).or_insert(tree.add(node, function)));
            }
            let key = (number, node, cpu_times.next().is_some_and(|own| own == 0));
            if !weights.contains_key(&key) {
                tree.admit(node)?;
            }
            *weights.entry(key).or_default() +=
                own_weights.next().and_then(|own| own.as_f64()).unwrap_or(1.0);
        }
    }
    for ((number, leaf, is_idle), weight) in weights {
        let (thread, own) = (&threads[number], &kinds[number]);
        let labels: Tags =
            (thread.value("name").as_str().map(|name| ("thread".into(), name.into())))
                .into_iter()
                .chain(is_idle.then(|| ("idle".into(), "true".into())))
                .collect();
        let values: Vec<_> =
            types.iter().map(|kind| if kind == own { weight } else { 0.0 }).collect();
        profile.add(&tree.stack(leaf), labels, &values);
    }
    // samply on Linux counts from the machine's start, which is no date.
    let time = meta["startTime"]
        .as_f64()
        .filter(|millis| *millis > 1e12)
        .and_then(|millis| Time::from_micros((millis * 1e3) as i64));
    Ok(Parsed::single(Measurements::Profile(profile.finish(0)), time, Vec::new())
        .on_machine(&machine(&meta)))
}

fn machine(meta: &Value) -> Machine {
    // As `Intel Mac OS X 10.15`. samply names a Linux distribution, which may not say that it is one.
    let described = meta["oscpu"].as_str().unwrap_or_default().to_lowercase();
    let system =
        ["macos", "mac os x", "windows", "linux"].into_iter().find(|name| described.contains(name));
    Machine {
        cpu: json::word(&meta["CPUName"]),
        cores: json::cores(&meta["logicalCPUs"]),
        system: system.and_then(Machine::system_named),
        host: None,
    }
}
