//! Programs that run beside a test.

use std::{
    net::{SocketAddr, TcpListener},
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use crate::workspace::Ran;

/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(40);

pub struct Stopped(pub Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

pub fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

/// As Ctrl+C does.
#[cfg(unix)]
pub fn interrupt(mut child: Child) -> Ran {
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    eventually("the program to stop", || child.try_wait().unwrap());
    child.wait_with_output().unwrap().into()
}
