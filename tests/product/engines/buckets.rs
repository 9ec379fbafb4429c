//! Sharing a history through SeaweedFS, an S3 server.

use std::{
    fs,
    io::{self, Write},
    net::TcpStream,
    process::Stdio,
};

use serde_json::json;

use super::project;
use crate::{
    processes::{Stopped, eventually, free_address},
    sharing::{import, race, share},
    workspace::Workspace,
};

const SECRET: &str = "test-secret";

/// Gives its address too. It has the empty bucket `perf`.
fn server(workspace: &Workspace) -> (Stopped, String) {
    let keys = json!([{"accessKey": "test", "secretKey": SECRET}]);
    let users =
        json!({"identities": [{"name": "test", "credentials": keys, "actions": ["Admin"]}]});
    let (folder, address, filer) = (workspace.home().join("weed"), free_address(), free_address());
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("users.json"), users.to_string()).unwrap();
    let mut weed = workspace.program(project(".deps/s3/bin/weed").to_str().unwrap());
    weed.args([
        "server",
        "-dir=.",
        "-ip=127.0.0.1",
        "-master.telemetry=false",
        "-master.peers=none",
    ]);
    weed.args(["-master.volumeSizeLimitMB=8", "-volume.max=30", "-volume.minFreeSpace=0"]);
    weed.args(["-s3", "-s3.config=users.json", "-s3.port.iceberg=0"]);
    weed.args(["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]);
    weed.arg(format!("-s3.port={}", address.port()));
    weed.arg(format!("-filer.port={}", filer.port()));
    for part in ["master", "volume"] {
        weed.arg(format!("-{part}.port={}", free_address().port()));
    }
    for part in ["master", "volume", "filer", "s3"] {
        weed.arg(format!("-{part}.port.grpc={}", free_address().port()));
    }
    weed.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
    let server = Stopped(weed.spawn().unwrap());
    eventually("the S3 server", || TcpStream::connect(address).ok());
    // A bucket is a folder of its file server.
    let mut request = TcpStream::connect(filer).unwrap();
    request.write_all(b"POST /buckets/perf/ HTTP/1.0\r\nContent-Length: 0\r\n\r\n").unwrap();
    assert!(io::read_to_string(request).unwrap().contains("201 Created"));
    (server, format!("http://{address}"))
}

#[test]
#[ignore = "needs ./x test --all"]
fn a_bucket_shares_a_history_and_takes_pushes_at_the_same_time() {
    let mut all = [(); 3].map(|()| Workspace::new());
    let (_server, endpoint) = server(&all[0]);
    for workspace in &mut all {
        workspace.variables = vec![
            ("AWS_ENDPOINT_URL", endpoint.clone()),
            ("AWS_ACCESS_KEY_ID", "test".into()),
            ("AWS_SECRET_ACCESS_KEY", SECRET.into()),
        ];
    }
    import(&all[2], 0, "");
    eventually("the bucket", || {
        (all[2].line("history push s3://perf/other").status == 0).then_some(())
    });
    all[2].line("undo").exits(0);

    share(&all[0], &all[1], "s3://perf/team/shop");
    race(&all[..2], "s3://perf/team/shop");

    all[2].line("--offline history pull s3://perf/team/shop").exits(4).says("offline");
    all[2].line("history pull s3://perf@127.0.0.1:1/shop").exits(2).says("a bucket's name");
    all[2].variables.push(("AWS_SECRET_ACCESS_KEY", "mistyped".into()));
    let refused = all[2].line("history pull s3://perf/team/shop").exits(4).says("403");
    assert!(!refused.err.contains("mistyped"), "{}", refused.err);
}
