//! `knight walk`

use std::io::{self, Write};
use std::thread;
use std::time::{Duration, Instant};

use super::survival::steps;
use super::view::{ViewFlags, canvas, vicinity};
use crate::api::{self, WHOLE_BOARD_SQUARES, pb};
use crate::board::{Square, Window};
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::{BoardFlags, Setup, numbered};
use crate::cli::output::{Output, Screen};
use crate::cli::picture::{Canvas, Picture, Sheet};

/// A board of more squares is cropped to what the walk can reach. JSON keeps the proto's rule.
const WHOLE_IN_PICTURES: u64 = 1_000;

const EXAMPLES: &str = "\
Examples:
  knight walk A1 --size 3 --steps 3 --exact
  knight walk A1 --size 30 --steps 60 --animate
  knight walk D4 --steps 5000 --stride 1000 --conditional --svg walk.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Walk {
    /// Where the walk begins: a name such as D4, or row,column from 0
    square: Vec<String>,
    /// The last step
    #[arg(long, value_name = "K", value_parser = steps, allow_negative_numbers = true)]
    steps: i64,
    /// Show no step before this one
    #[arg(long, value_name = "K", value_parser = steps, default_value = "0")]
    first_step: i64,
    /// Show only the multiples of this number, and the last step
    #[arg(long, value_name = "K", value_parser = steps, default_value = "1")]
    stride: i64,
    /// What becomes of a move off the board or onto a blocked square
    #[arg(long, value_name = "RULE", default_value = "fall-off")]
    edge_rule: EdgeRule,
    /// Show fractions, such as 2/64
    #[arg(long)]
    exact: bool,
    /// Show where the knight is, given that it is still on the board
    #[arg(long)]
    conditional: bool,
    /// Redraw each step in the place of the last, on a terminal
    #[arg(long, conflicts_with = "json")]
    animate: bool,
    /// Steps a second for --animate
    #[arg(long, value_name = "N", default_value = "5", requires = "animate")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    fps: u32,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EdgeRule {
    /// It ends the walk
    FallOff,
    /// It is never picked
    LegalOnly,
}

impl Walk {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let mut sheet = self.sheet()?;
        let setup = self.board.setup()?;
        let start = setup.start(&self.square)?;
        let window = window(&self.view, &setup, start, self.steps)?;
        let request = pb::StreamLayersRequest {
            board: Some(setup.message),
            leaper: setup.leaper,
            start: Some(numbered(start)),
            steps: Some(self.steps),
            edge_rule: pb::EdgeRule::from(self.edge_rule).into(),
            window: Some(window.into()),
            first_step: self.first_step,
            stride: self.stride,
            exact: self.exact,
            conditional: self.conditional,
            targets: Vec::new(),
        };

        let screen = output.screen().filter(|_| self.animate && output.has_escapes);
        let mut animation = screen.map(|_| Animation::new(self.fps));
        let mut gap = "";
        self.backend.open()?.layers(&request, |layer| {
            let picture = || Picture::layer(&setup.board, window, &layer);
            if let Some(sheet) = &mut sheet {
                sheet.add(&picture());
            }
            if self.view.json {
                output.json(&layer)?;
            } else if let Some(animation) = &mut animation {
                animation.show(&picture(), output)?;
            } else {
                write!(output, "{}", std::mem::replace(&mut gap, "\n"))?;
                picture().write(output, canvas(output))?;
            }
            Ok(output.flush()?)
        })?;
        sheet.map_or(Ok(()), Sheet::save)
    }

    /// The sheet for `--svg`, unless the walk has more pictures than one can hold.
    fn sheet(&self) -> Result<Option<Sheet>, Error> {
        let stride = self.stride.max(1);
        // The multiples of the stride from the first step to before the last, and then the last.
        let multiples_below =
            |step: i64| step.cast_unsigned().div_ceil(stride.cast_unsigned()) as i64;
        let count =
            (multiples_below(self.steps) - multiples_below(self.first_step)).saturating_add(1);
        match self.view.sheet() {
            Some(_) if count > Sheet::MOST_PICTURES => Err(Error::invalid(
                "--svg",
                format!(
                    "{count} steps are more than the {} that one file takes; use --stride or --first-step",
                    Sheet::MOST_PICTURES
                ),
            )),
            sheet => Ok(sheet),
        }
    }
}

/// Every request gets a window, since one without is held to 4 MiB a layer.
fn window(view: &ViewFlags, setup: &Setup, start: Square, steps: i64) -> Result<Window, Error> {
    let whole_up_to = if view.json { WHOLE_BOARD_SQUARES } else { WHOLE_IN_PICTURES };
    let whole = setup.board.bounds().filter(|whole| whole.area() <= whole_up_to);
    if let Some(window) = view.window.on(&setup.board)?.or(whole) {
        return Ok(window);
    }
    let reach =
        vicinity(&setup.board, start, api::leaper(setup.leaper.as_ref())?.reach(steps as u64));
    Window::new(reach.first(), reach.rows(), reach.columns()).map_err(|_| {
        Error::Refused(
            "the walk reaches too many squares to show; use --window or fewer steps".into(),
        )
    })
}

impl From<EdgeRule> for pb::EdgeRule {
    fn from(rule: EdgeRule) -> Self {
        match rule {
            EdgeRule::FallOff => Self::FallOff,
            EdgeRule::LegalOnly => Self::LegalOnly,
        }
    }
}

/// Draws each picture over the one before, at a steady pace.
struct Animation {
    period: Duration,
    due: Instant,
    /// The lines of the screen that the last picture took.
    lines: usize,
}

impl Animation {
    fn new(fps: u32) -> Self {
        Self { period: Duration::from_secs(1) / fps, due: Instant::now(), lines: 0 }
    }

    fn show(&mut self, picture: &Picture, output: &mut Output) -> io::Result<()> {
        let canvas = Canvas { is_frame: true, ..canvas(output) };
        let mut frame = Vec::new();
        picture.write(&mut frame, canvas)?;

        thread::sleep(self.due.saturating_duration_since(Instant::now()));
        self.due = Instant::now() + self.period;
        if self.lines > 0 {
            // Up to the start of the last picture, then erase from there down.
            write!(output, "\x1b[{}F\x1b[J", self.lines)?;
        }
        self.lines = canvas.screen.map_or(0, |screen| lines_taken(&frame, screen));
        output.write_all(&frame)
    }
}

/// Counts a line that wraps, such as a caption with a long fraction, as often as it does.
fn lines_taken(frame: &[u8], screen: Screen) -> usize {
    let text = anstream::adapter::strip_str(&String::from_utf8_lossy(frame)).to_string();
    text.lines().map(|line| line.chars().count().div_ceil(screen.width.max(1)).max(1)).sum()
}
