use serde_json::{Value, json};

use crate::workspace::{Workspace, column};

fn stacks(workspace: &Workspace) -> Value {
    column(&workspace.sql("SELECT stack || ' ' || value::BIGINT AS line FROM profile_stacks WHERE is_default ORDER BY ALL"), "line")
}

/// As samply saves it, with addresses for names.
fn samply() -> String {
    json!({
        "meta": {"preprocessedProfileVersion": 55}, "libs": [{"debugName": "shop"}],
        "threads": [{
            "name": "main", "samples": {"stack": [1, 1, 0], "weight": [1, 2, 1]}, "stringArray": ["0x10", "0x24"],
            "stackTable": {"frame": [0, 1], "prefix": [null, 0]}, "frameTable": {"func": [0, 1], "address": [16, 36]},
            "funcTable": {"name": [0, 1], "resource": [0, 0]}, "resourceTable": {"lib": [0]},
        }],
    }).to_string()
}

#[test]
fn samplys_addresses_get_their_names_from_the_symbol_file_beside_it() {
    let workspace = Workspace::new();
    workspace.write("out/profile.json", samply());
    assert!(
        workspace.json("import out --label bare")["warnings"]
            .to_string()
            .contains("presymbolicate")
    );
    assert_eq!(stacks(&workspace), json!(["0x10 1", "0x10;0x24 3"]));

    let table = json!([{"rva": 0, "size": 32, "symbol": 0}, {"rva": 32, "size": 8, "symbol": 1}]);
    workspace.write("out/profile.syms.json", json!({"string_table": ["main", "pay"], "data": [{"debug_name": "shop", "symbol_table": table}]}).to_string());
    workspace.line("runs rm bare").exits(0);
    assert_eq!(workspace.json("import out")["warnings"], json!([]));
    assert_eq!(stacks(&workspace), json!(["main 1", "main;pay 3"]));
}

#[test]
fn each_format_gives_its_stacks_root_first_and_a_cut_file_is_broken() {
    let event = |kind, at, frame| json!({"type": kind, "at": at, "frame": frame});
    let events = [event("O", 0, 0), event("O", 1, 1), event("C", 4, 1), event("C", 4, 0)];
    let speedscope = json!({"shared": {"frames": [{"name": "main"}, {"name": "pay"}]}, "profiles": [{"type": "evented", "unit": "none", "events": events}]});
    let node = |id, name, children: &[u32]| json!({"id": id, "callFrame": {"functionName": name}, "children": children});
    let v8 = json!({"nodes": [node(1, "(root)", &[2]), node(2, "main", &[3]), node(3, "pay", &[])], "samples": [2, 3, 2], "timeDeltas": [5, 1, 3]});
    let perf = "my shop 7 1.5: 1 cycles:\n\t10 main+0x1 (/shop)\n\nmy shop 7 1.6: 3 cycles:\n\t24 pay+0x4 (/shop)\n\t10 main+0x1 (/shop)\n\n";
    for text in [speedscope.to_string(), v8.to_string(), perf.into()] {
        let workspace = Workspace::new();
        if text.starts_with('{') {
            workspace.write("cut", &text[..text.len() - 3]);
            workspace.line("import cut").exits(2).says("cut short");
        }
        workspace.write("whole", text);
        workspace.line("import whole").exits(0);
        assert_eq!(stacks(&workspace), json!(["main 1", "main;pay 3"]));
    }
}
