//! Pictures drawn each in the place of the last, at a steady pace or key by key.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::thread;
use std::time::{Duration, Instant};

use super::view::canvas;
use crate::cli::Error;
use crate::cli::output::Output;
use crate::cli::picture::{Canvas, Picture};
use crate::cli::terminal::{Key, Keys};

/// How far back the user can step. A frame is no larger than the screen.
const MOST_FRAMES: usize = 200;

pub(super) struct Animation {
    period: Duration,
    due: Instant,
    /// The latest frames, the newest first, and which of them is on the screen.
    frames: VecDeque<String>,
    shown: usize,
    /// The lines of the screen that it takes.
    lines: usize,
    keys: Option<Keys>,
    is_paused: bool,
}

impl Animation {
    pub fn new(fps: u32) -> Self {
        Self {
            period: Duration::from_secs(1) / fps,
            due: Instant::now(),
            frames: VecDeque::new(),
            shown: 0,
            lines: 0,
            keys: Keys::open(),
            is_paused: false,
        }
    }

    /// Draws a picture when its turn comes.
    pub fn show(&mut self, picture: &Picture, output: &mut Output) -> Result<(), Error> {
        let mut frame = Vec::new();
        picture.write(&mut frame, Canvas { is_frame: true, ..canvas(output) })?;
        if !self.frames.is_empty() {
            self.wait_for_next(output)?;
        }
        self.frames.truncate(MOST_FRAMES);
        self.frames.push_front(String::from_utf8_lossy(&frame).into_owned());
        Ok(self.draw(output)?)
    }

    /// Holds the last picture while paused, so that the user can still step back from it.
    pub fn finish(mut self, output: &mut Output) -> Result<(), Error> {
        if self.is_paused {
            self.wait_for_next(output)?;
        }
        Ok(self.erase_keys(output)?)
    }

    /// Follows the keys and the clock until it is time for a frame after the newest.
    fn wait_for_next(&mut self, output: &mut Output) -> Result<(), Error> {
        loop {
            let left = self.due.saturating_duration_since(Instant::now());
            let Some(keys) = &self.keys else {
                thread::sleep(left);
                return Ok(());
            };
            match keys.wait(if self.is_paused { Duration::MAX } else { left }) {
                Some(Key::Quit) => {
                    self.erase_keys(output)?;
                    return Err(Error::Stopped);
                }
                Some(Key::Pause) => self.is_paused = !self.is_paused,
                Some(Key::Back) => {
                    self.is_paused = true;
                    self.shown = (self.shown + 1).min(self.frames.len() - 1);
                }
                key @ (Some(Key::Forward) | None) => {
                    self.is_paused |= key.is_some();
                    let Some(newer) = self.shown.checked_sub(1) else { return Ok(()) };
                    self.shown = newer;
                }
            }
            self.draw(output)?;
        }
    }

    fn draw(&mut self, output: &mut Output) -> io::Result<()> {
        self.due = Instant::now() + self.period;
        let keys = match (&self.keys, self.is_paused) {
            (None, _) => "",
            (_, false) => "space pauses, ← → step, q quits\n",
            (_, true) => "paused: space resumes, ← → step, q quits\n",
        };
        let frame = [&self.frames[self.shown], keys].concat();
        erase(self.lines, output)?;
        self.lines = output.screen().map_or(0, |screen| lines_taken(&frame, screen.width));
        output.write_all(frame.as_bytes())?;
        output.flush()
    }

    fn erase_keys(&self, output: &mut Output) -> io::Result<()> {
        erase(usize::from(self.keys.is_some() && self.lines > 0), output)
    }
}

/// Goes up some lines, and erases from there down.
fn erase(lines: usize, output: &mut Output) -> io::Result<()> {
    if lines > 0 { write!(output, "\x1b[{lines}F\x1b[J") } else { Ok(()) }
}

/// Counts a line that wraps, such as a caption with a long fraction, as often as it does.
fn lines_taken(frame: &str, width: usize) -> usize {
    let text = anstream::adapter::strip_str(frame).to_string();
    text.lines().map(|line| line.chars().count().div_ceil(width.max(1)).max(1)).sum()
}
