use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    if cfg!(not(feature = "bundled")) {
        put_duckdb_beside_the_binaries()?;
    }
    #[cfg(feature = "desktop")]
    {
        use tauri_build::{AppManifest, Attributes};
        build_missing_interface()?;
        // Naming the commands makes each one need a capability.
        let commands = AppManifest::new().commands(&[
            "call",
            "cancel",
            "pick",
            "switch_workspace",
            "export",
            "export_parquet",
            "open_link",
        ]);
        let attributes = Attributes::new()
            .app_manifest(commands)
            .capabilities_path_pattern("src-tauri/capabilities/*");
        println!("cargo::rerun-if-changed=src-tauri/capabilities");
        println!("cargo::rerun-if-changed=ui/dist");
        tauri_build::try_build(attributes).map_err(io::Error::other)?;
    }
    Ok(())
}

/// `./x` keeps the interface fresh. `cargo install --git` starts from a checkout without one.
#[cfg(feature = "desktop")]
fn build_missing_interface() -> io::Result<()> {
    use std::{path::Path, process::Command};
    if Path::new("ui/dist/index.html").exists() {
        return Ok(());
    }
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    for arguments in [["ci", "--include=dev"], ["run", "build"]] {
        let ran = Command::new(npm).args(arguments).stdout(io::stderr()).status();
        if !ran.is_ok_and(|status| status.success()) {
            return Err(io::Error::other(format!(
                "`npm {}` failed. The window needs Node.js 20.19 or later to build; \
                 --no-default-features builds the command line alone",
                arguments.join(" ")
            )));
        }
    }
    Ok(())
}

/// So that they run from any folder. A package has the library in `lib/driftbook` instead, and a Mac app in `Frameworks`.
fn put_duckdb_beside_the_binaries() -> io::Result<()> {
    let folder = |name| env::var_os(name).map(PathBuf::from);
    let (origin, name) = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => ("@executable_path", "libduckdb.dylib"),
        Ok("windows") => return Ok(()),
        _ => ("$ORIGIN", "libduckdb.so"),
    };
    for place in ["", "/../lib/driftbook", "/../Frameworks"] {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{origin}{place}");
    }
    let (Some(source), Some(out)) = (folder("DUCKDB_LIB_DIR"), folder("OUT_DIR")) else {
        return Ok(());
    };
    let source = source.join(name);
    println!("cargo::rerun-if-changed={}", source.display());
    if !source.exists() {
        return Err(io::Error::other(
            "DuckDB's library is missing: run ./x setup, or build with --features bundled",
        ));
    }
    // OUT_DIR is target/PROFILE/build/PACKAGE/out.
    let Some(binaries) = out.ancestors().nth(3) else { return Ok(()) };
    // Writing over a library that a running program has mapped would crash that program.
    fs::copy(source, out.join(name))?;
    fs::rename(out.join(name), binaries.join(name))
}
