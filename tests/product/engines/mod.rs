//! Real SQL engines and an S3 server on loopback. `./x test --all` installs them under `.deps`.

mod buckets;
mod clickhouse;
mod library;
mod workflow;

use std::{
    net::{SocketAddr, TcpStream},
    path::{Path, PathBuf},
    process::Stdio,
};

use crate::{
    processes::{Stopped, eventually, free_address},
    workspace::Workspace,
};

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn start(workspace: &Workspace, program: &str, arguments: &[&str], address: SocketAddr) -> Stopped {
    let mut command =
        workspace.program(project(".deps/engines/bin").join(program).to_str().unwrap());
    command
        .args(arguments)
        .env("HOME", project(".deps/engines"))
        .env("BQEMU_ENABLE_FORMAT_EXTENSIONS", "false");
    let server = Stopped(
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("run ./x test --all"),
    );
    eventually(program, || TcpStream::connect(address).ok());
    server
}

/// The emulator as the source `ci`, with the tables of `load_openshift.py`.
fn emulator() -> (Workspace, Stopped) {
    let (workspace, address) = (Workspace::new(), free_address());
    let (port, other_port) = (address.port().to_string(), free_address().port().to_string());
    let arguments = [
        "start",
        "--ephemeral",
        "--rest-host",
        "127.0.0.1",
        "--rest-port",
        &port,
        "--grpc-host",
        "127.0.0.1",
        "--grpc-port",
        &other_port,
    ];
    let server = start(&workspace, "bqemulator", &arguments, address);
    let url = format!("http://{address}/bigquery/v2");
    let mut load = workspace.program(project(".deps/engines/bin/python").to_str().unwrap());
    let loaded =
        load.arg(project("tests/product/engines/load_openshift.py")).arg(&url).output().unwrap();
    assert!(loaded.status.success(), "{}", String::from_utf8_lossy(&loaded.stderr));
    workspace
        .line(&format!(
            "source add bigquery ci --project openshift-gce-devel --auth none --url {url}"
        ))
        .exits(0);
    (workspace, server)
}
