//! Runs the binary on a pseudo-terminal of 80 columns and 24 rows.

use std::io::{Read, Write};
use std::process::{Child, ExitStatus};

use pty_process::Size;
use pty_process::blocking::{Command, Pty};
use rustix::termios::{LocalModes, tcgetattr};

use crate::process::BINARY;

pub struct Terminal {
    pty: Pty,
    child: Child,
    unread: Vec<u8>,
}

impl Terminal {
    pub fn start(arguments: &str, environment: &[(&str, &str)]) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(24, 80)).unwrap();
        let command = Command::new(BINARY).args(arguments.split_whitespace()).env_clear();
        let command = command.env("TERM", "xterm-256color").envs(environment.iter().copied());
        Self { child: command.spawn(pts).unwrap(), pty, unread: Vec::new() }
    }

    pub fn press(&mut self, keys: &str) {
        self.pty.write_all(keys.as_bytes()).unwrap();
    }

    /// Reads to just past the next place where the text appears.
    #[track_caller]
    pub fn expect(&mut self, text: &str) {
        loop {
            if let Some(at) = self.unread.windows(text.len()).position(|it| it == text.as_bytes()) {
                self.unread.drain(..at + text.len());
                return;
            }
            assert!(self.read(), "no {text:?} in {:?}", String::from_utf8_lossy(&self.unread));
        }
    }

    pub fn echoes(&self) -> bool {
        tcgetattr(&self.pty).unwrap().local_modes.contains(LocalModes::ECHO)
    }

    pub fn wait(&mut self) -> ExitStatus {
        while self.read() {}
        self.child.wait().unwrap()
    }

    /// Waits for the end, and gives what is still unread.
    pub fn finish(mut self) -> (ExitStatus, String) {
        (self.wait(), String::from_utf8_lossy(&self.unread).replace("\r\n", "\n"))
    }

    /// Linux reports the end of the other side as an error.
    fn read(&mut self) -> bool {
        let mut buffer = [0; 4096];
        let length = self.pty.read(&mut buffer).unwrap_or(0);
        self.unread.extend(&buffer[..length]);
        length > 0
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
