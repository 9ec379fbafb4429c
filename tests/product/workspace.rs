//! A scratch workspace with a home of its own, and the command line run in it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use driftbook_workbench::{Work, Workbench, api};
use serde_json::Value;
use tempfile::TempDir;

pub struct Workspace {
    folder: TempDir,
    /// For every program that it starts.
    pub variables: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}\n{}", self.out, self.err);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.out.contains(text) || self.err.contains(text),
            "no {text:?} in\n{}\n{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|cause| panic!("{cause} in {self:?}"))
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

impl Workspace {
    pub fn new() -> Self {
        let workspace = Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new() };
        for folder in [workspace.root(), workspace.home()] {
            fs::create_dir(folder).unwrap();
        }
        workspace.write("driftbook.toml", "");
        workspace
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().join("shop-perf")
    }

    /// Calls an operation as the window does. The calls share one workbench, and what it holds in memory.
    pub fn operations(&self) -> impl Fn(&str, Value) -> Value + use<> {
        let workbench = Workbench::open(Some(&self.root())).unwrap();
        move |name, request| api::call(&workbench, name, request, &Work::unwatched()).unwrap()
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root().join(name)).unwrap()
    }

    /// The one value of a query.
    #[track_caller]
    pub fn value(&self, sql: &str) -> Value {
        self.sql(sql)[0].as_object().unwrap().values().next().unwrap().clone()
    }

    #[track_caller]
    pub fn count_runs(&self) -> usize {
        self.json("runs").as_array().unwrap().len()
    }

    /// Every finding, whatever was decided.
    #[track_caller]
    pub fn findings(&self) -> Value {
        self.json("findings --all")["findings"].take()
    }

    /// Lets the product find git, and nothing else.
    #[cfg(unix)]
    pub fn with_git(self) -> Self {
        std::os::unix::fs::symlink(self.program("git").get_program(), self.home().join("git"))
            .unwrap();
        self
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = self.program("git");
        git.args(["-c", "user.name=Test Author", "-c", "user.email=test@example.com"])
            .args(arguments);
        // Only git itself may look for its helpers.
        git.env("PATH", std::env::var_os("PATH").unwrap());
        Ran::from(git.output().unwrap()).exits(0).out.trim().into()
    }

    /// With a limit on the size of files, in blocks of 512 bytes, which fails a write as a full disk does.
    #[cfg(unix)]
    pub fn with_little_room(&self, blocks: u32, line: &str) -> Ran {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {line}");
        self.program("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_driftbook")])
            .output()
            .unwrap()
            .into()
    }

    /// Each file under `triage/`, by its path in the workspace.
    pub fn decisions(&self) -> Vec<(String, String)> {
        let files = fs::read_dir(self.root().join("triage")).unwrap().flatten();
        let mut names: Vec<_> =
            files.map(|file| format!("triage/{}", file.file_name().display())).collect();
        names.sort();
        names.into_iter().map(|name| (name.clone(), self.read(&name))).collect()
    }

    /// It sees nothing of the environment of whoever runs the tests, and no program such as a real gcloud.
    pub fn program(&self, program: &str) -> Command {
        let folders = std::env::var_os("PATH").unwrap();
        let found = std::env::split_paths(&folders)
            .map(|folder| folder.join(program))
            .find(|path| path.is_file());
        let mut command = Command::new(
            found.unwrap_or_else(|| panic!("there is no {program}: run ./x test --all")),
        );
        command.env_clear().env("PATH", self.home()).env("HOME", self.home());
        command.envs(self.variables.iter().cloned());
        // Without this, the keyring would be looked for on the session bus of whoever runs the tests.
        command.env(
            "DBUS_SESSION_BUS_ADDRESS",
            format!("unix:path={}", self.home().join("bus").display()),
        );
        command.env("LANG", "C.UTF-8").current_dir(self.root());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_driftbook"));
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub fn start(&self, arguments: &[&str]) -> Child {
        self.command(arguments)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    pub fn with_input(&self, arguments: &[&str], input: &str) -> Ran {
        assert_cmd::Command::from_std(self.command(arguments))
            .write_stdin(input)
            .output()
            .unwrap()
            .into()
    }

    /// For a command with no space within an argument.
    pub fn line(&self, line: &str) -> Ran {
        self.run(&line.split(' ').collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.line(&format!("{line} --format json")).exits(0).json()
    }

    #[track_caller]
    pub fn sql(&self, sql: &str) -> Value {
        self.run(&["sql", sql, "--format", "json"]).exits(0).json()
    }
}

/// One field of each record, in order.
#[track_caller]
pub fn column(records: &Value, field: &str) -> Value {
    records.as_array().unwrap().iter().map(|record| record[field].clone()).collect()
}

/// Every file in a folder and below it.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}
