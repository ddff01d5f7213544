//! The keys of a Unix terminal.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{io, thread};

use rustix::process::{self, Signal};
use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};

use super::Key;

/// Holds the terminal, without echo, until it is dropped.
pub(crate) struct Keys {
    pressed: Receiver<Key>,
    saved: Termios,
}

impl Keys {
    /// Gives `None` unless standard input is a terminal with this process in the foreground.
    pub fn open() -> Option<Self> {
        let saved = termios::tcgetattr(io::stdin()).ok().filter(|_| is_in_foreground())?;
        let mut raw = saved.clone();
        // Ctrl-C comes as a key, so that the terminal can be put back before the signal.
        raw.local_modes -= LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG;
        raw.special_codes[SpecialCodeIndex::VMIN] = 1;
        raw.special_codes[SpecialCodeIndex::VTIME] = 0;
        set(&raw);
        let (sender, pressed) = mpsc::channel();
        let cooked = saved.clone();
        thread::spawn(move || listen(&sender, &cooked, &raw));
        Some(Self { pressed, saved })
    }

    /// The next key, unless the time passes first. A terminal that has gone counts as `Quit`.
    pub fn wait(&self, time: Duration) -> Option<Key> {
        match self.pressed.recv_timeout(time) {
            Ok(key) => Some(key),
            Err(mpsc::RecvTimeoutError::Timeout) => None,
            Err(mpsc::RecvTimeoutError::Disconnected) => Some(Key::Quit),
        }
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        set(&self.saved);
    }
}

/// Runs on a thread of its own, so that Ctrl-C also stops a step that takes long.
fn listen(sender: &Sender<Key>, cooked: &Termios, raw: &Termios) {
    let signal = |signal| {
        set(cooked);
        let _ = process::kill_current_process_group(signal);
        // Ctrl-Z comes back here when the job is continued.
        if signal == Signal::TSTP {
            thread::sleep(Duration::from_millis(50));
            set(raw);
        }
    };
    let mut last = 0;
    for byte in io::Read::bytes(io::stdin().lock()).map_while(Result::ok) {
        let key = match (std::mem::replace(&mut last, byte), byte) {
            (_, b' ') => Key::Pause,
            (b'[' | b'O', b'C') => Key::Forward,
            (b'[' | b'O', b'D') => Key::Back,
            (_, b'q' | b'Q') => Key::Quit,
            (_, 0x03 | 0x1a | 0x1c) => {
                signal(match byte {
                    0x03 => Signal::INT,
                    0x1a => Signal::TSTP,
                    _ => Signal::QUIT,
                });
                continue;
            }
            _ => continue,
        };
        if sender.send(key).is_err() {
            return;
        }
    }
}

fn is_in_foreground() -> bool {
    termios::tcgetpgrp(io::stdin()) == Ok(process::getpgrp())
}

/// A terminal that cannot be set has gone, and needs nothing put back.
fn set(modes: &Termios) {
    let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, modes);
}
