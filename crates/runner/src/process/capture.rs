//! What a command prints, in bounded memory.

use std::{
    io::{ErrorKind, Read},
    mem,
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
    time::Duration,
};

const SHOWN_LINES: usize = 20;
const SHOWN_LETTERS: usize = 300;
/// A daemon that the command left behind may keep the pipe open for ever.
const LAST_WORDS: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default)]
pub struct Captured {
    pub bytes: Vec<u8>,
    /// It printed too much, and this is only the end.
    pub is_cut: bool,
}

impl Captured {
    /// Without the characters that would steer a terminal.
    pub(super) fn last_lines(&self) -> Vec<String> {
        let end = &self.bytes[self.bytes.len().saturating_sub(1 << 16)..];
        let text = String::from_utf8_lossy(end);
        let lines: Vec<_> = text.trim_end().lines().collect();
        let printable = |line: &&str| {
            let letters = line.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
            letters.take(SHOWN_LETTERS).collect()
        };
        lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().map(printable).collect()
    }
}

/// Reads a pipe on a thread of its own.
pub(super) struct Capture {
    captured: Arc<Mutex<Captured>>,
    /// Its sender is dropped at the end of the pipe.
    ended: mpsc::Receiver<()>,
}

impl Capture {
    pub fn start(mut pipe: impl Read + Send + 'static, max_bytes: usize) -> Self {
        let (captured, (reading, ended)) = (Arc::<Mutex<Captured>>::default(), mpsc::channel());
        let shared = captured.clone();
        thread::spawn(move || {
            let (_reading, mut buffer) = (reading, vec![0; 1 << 16]);
            loop {
                let length = match pipe.read(&mut buffer) {
                    Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => return,
                    Ok(length) => length,
                };
                let mut own = shared.lock().unwrap_or_else(PoisonError::into_inner);
                own.bytes.extend_from_slice(&buffer[..length]);
                if own.bytes.len() > max_bytes {
                    own.bytes.drain(..max_bytes / 2);
                    own.is_cut = true;
                }
            }
        });
        Self { captured, ended }
    }

    pub fn finish(self) -> Captured {
        self.ended.recv_timeout(LAST_WORDS).ok();
        mem::take(&mut self.captured.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
