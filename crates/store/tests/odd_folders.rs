//! Characters that mean something to SQL, to globs, to URLs or to Hive partitioning mean nothing in a path.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

use std::{fs, os::unix::fs::symlink};

use driftbook_model::{Field, FieldType, RecordSink, Row, Work};
use driftbook_store::{Results, Store, Surroundings};

#[test]
fn the_store_and_results_work_in_any_folder_and_write_nothing_outside_it() {
    for name in ["what?", "a*", "[a]", "it's #1 at 100%25 a=b", "a\\b?", "{a,b} \"é\""] {
        let parent = tempfile::tempdir().unwrap();
        let (folder, link) = (parent.path().join(name), parent.path().join("link"));
        fs::create_dir(&folder).unwrap();
        symlink(&folder, &link).unwrap();
        for folder in [folder, link] {
            let (store, results, work) =
                (Store::new(&folder), Results::new(&folder), Work::unwatched());
            store.write(&work, |session| session.remove_runs(&[])).expect(name);
            let mut writer = results.writer().unwrap();
            writer.fields(vec![Field { name: "n".into(), kind: FieldType::Int }]);
            writer.record(vec![7.into()]).unwrap();
            let mut result = writer.keep("answer", &work).expect(name);
            for _ in 0..2 {
                let surroundings =
                    Surroundings { tables: vec![("t".into(), result)], ..Default::default() };
                let sandbox = store.sandbox(&surroundings, &work).expect(name);
                result = sandbox.run("SELECT sum(n + 1) AS n FROM t", &work).expect(name);
            }
            let mut rows = Vec::<Row>::new();
            results.open(&result).unwrap().send(0..9, &mut rows, &work).unwrap();
            assert_eq!(rows, [[Some("9".into())]], "{name}");
        }
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 2, "{name}");
    }
}
