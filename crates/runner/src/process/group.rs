//! A process group that ends when it is dropped, or when Driftbook is killed.

use std::{
    io::{self, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

pub(super) struct Group {
    guard: Child,
}

impl Group {
    pub fn new() -> io::Result<Self> {
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", include_str!("guard.sh")]).process_group(0).current_dir("/");
        guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { guard: guard.spawn()? })
    }

    pub fn id(&self) -> i32 {
        self.guard.id().cast_signed()
    }

    /// The command has ended by itself, so only what it left in the group is killed.
    pub fn close(mut self) {
        self.guard.stdin.as_mut().map(|input| input.write_all(b"\n"));
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes its input first.
        self.guard.wait().ok();
    }
}
