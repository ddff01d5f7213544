//! A line on standard error that shows that long work is going on.
//!
//! It is drawn with carriage returns alone: `NO_COLOR` then needs no second way, and Ctrl-C leaves
//! nothing in the terminal to put back.

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::solver::Budget;

/// How often the line is redrawn.
pub(super) const TICK: Duration = Duration::from_millis(100);

/// Work that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(300);

const BAR_WIDTH: usize = 20;

pub(super) struct Meter {
    started: Instant,
    /// When to draw next; never, unless standard error is a terminal.
    due: Cell<Option<Instant>>,
    /// The width of the line that is showing.
    drawn: Cell<usize>,
    /// Whether answers may be going to the same screen.
    shares_screen: bool,
}

impl Meter {
    pub fn start() -> Self {
        let started = Instant::now();
        Self {
            started,
            due: Cell::new(io::stderr().is_terminal().then(|| started + DELAY)),
            drawn: Cell::new(0),
            shares_screen: !is_redirected_to_file(),
        }
    }

    /// Shows how much of its foreseen work a budget has spent.
    pub fn follow(&self, budget: &Budget) {
        let (spent, foreseen) = (budget.spent(), budget.foreseen());
        self.tick((spent < foreseen).then(|| spent as f64 / foreseen as f64));
    }

    /// Redraws the line if it is time: a bar if the share done is known, and a spinner if not.
    pub fn tick(&self, share: Option<f64>) {
        if self.due.get().is_none_or(|due| Instant::now() < due) {
            return;
        }
        let elapsed = self.started.elapsed();
        let gauge = match share {
            Some(share) => {
                let bar = "=".repeat((share.min(1.0) * BAR_WIDTH as f64) as usize);
                format!("[{bar:BAR_WIDTH$}] {:.0}%", (100.0 * share).floor())
            }
            None => {
                ["|", "/", "-", "\\"][(elapsed.as_millis() / TICK.as_millis() % 4) as usize].into()
            }
        };
        self.draw(&format!("working {gauge} {} s", elapsed.as_secs()));
        self.due.set(Some(Instant::now() + TICK / 2));
    }

    /// Leaves the screen to an answer, which is a sign of life itself.
    pub fn make_way(&self) {
        if self.shares_screen {
            self.clear();
        }
    }

    pub fn clear(&self) {
        if self.drawn.get() > 0 {
            self.draw("");
        }
        self.due.set(self.due.get().map(|_| Instant::now() + DELAY));
    }

    fn draw(&self, line: &str) {
        let width = self.drawn.replace(line.len());
        // Progress that cannot be shown is no reason to stop.
        let _ = io::stderr().write_all(format!("\r{line:width$}\r").as_bytes());
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.clear();
    }
}

/// Keeps a meter moving from a second thread, for work that cannot stop to draw it.
pub(super) struct Watcher(Option<Arc<Watched>>);

/// The work in progress, if there is any.
type Watched = Mutex<Option<(Meter, Budget)>>;

impl Watcher {
    /// Starts the thread, if standard error is a terminal. It ends soon after this is dropped.
    pub fn start() -> Self {
        Self(io::stderr().is_terminal().then(|| {
            let watched = Arc::<Watched>::default();
            let weak = Arc::downgrade(&watched);
            thread::spawn(move || {
                while let Some(watched) = weak.upgrade() {
                    if let Ok(Some((meter, budget))) = watched.lock().as_deref() {
                        meter.follow(budget);
                    }
                    thread::sleep(TICK);
                }
            });
            watched
        }))
    }

    /// Does some work, and shows meanwhile what it has spent of its budget.
    pub fn watch<T>(&self, budget: &Budget, work: impl FnOnce() -> T) -> T {
        let Some(watched) = &self.0 else { return work() };
        let set = |value| *watched.lock().unwrap_or_else(PoisonError::into_inner) = value;
        set(Some((Meter::start(), budget.clone())));
        let result = work();
        set(None);
        result
    }
}

/// A pipe does not count, since it may lead to a pager or to `tee`.
fn is_redirected_to_file() -> bool {
    std::fs::metadata("/dev/stdout").is_ok_and(|stdout| stdout.is_file())
}
