//! `knight tour`

use std::io::Write;

use super::view::{ViewFlags, canvas};
use crate::api::{self, pb};
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::BoardFlags;
use crate::cli::output::{Output, length};
use crate::cli::picture::{Background, Picture, Route};
use crate::cli::setup::{from_numbered, numbered};
use crate::cli::square_arguments::{self, SquareArguments};
use crate::solver;

const EXAMPLES: &str = "\
Examples:
  knight tour A1 --size 3x4                A1 C2 A3 B1 D2 B3 C1 D3 B2 D1 C3 A2
  knight tour --size 5 --closed            no tour
  knight tour --size 5 --count-tours       1728
  knight tour D4 --blocked a1,h1 --draw
  knight tour --size 100 --closed --svg tour.svg

A tour visits every free square exactly once. \"no tour\" is proved: a question that the limits cannot \
decide is refused.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg(square_arguments::ID, |it| it.help("The start [default: any square]")))]
pub(crate) struct Tour {
    #[command(flatten)]
    square: SquareArguments,
    /// Find a tour with one more move, back to its start
    #[arg(long)]
    closed: bool,
    /// Print the number of tours instead of a tour; a tour and its reverse are two
    #[arg(long)]
    count_tours: bool,
    /// Also draw the board, with the moves numbered
    #[arg(long, conflicts_with = "json")]
    draw: bool,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

impl Tour {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let mut setup = self.board.setup()?;
        // Every square is asked for, so only a smaller board makes a smaller answer.
        setup.sources.push(("max_squares", "--size"));
        let start =
            if self.square.is_empty() { setup.start } else { Some(setup.start(&self.square)?) };
        setup.note_tour();
        let window = self.view.window.on(&setup)?.or(setup.board.bounds());
        let window = window.ok_or_else(|| api::Error::from(solver::Error::InfiniteTour))?;
        let request = pb::FindTourRequest {
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            start: start.map(numbered),
            closed: self.closed,
            max_squares: Some(i32::MAX),
            count_tours: self.count_tours,
        };
        let answer = setup.call(&self.backend.open()?, &request)?;

        let stops: Vec<_> = answer.path.iter().map(from_numbered).collect();
        let background = Background::after(&setup, start.or(stops.first().copied()).as_slice());
        let picture = || {
            let kind = if self.closed { "closed tour" } else { "tour" };
            let caption = match stops.first() {
                Some(&first) => format!(
                    "a {kind} from {}: {}",
                    setup.notation.show(first),
                    length(answer.moves(), None)
                ),
                None => format!("no {kind}"),
            };
            let stops = if stops.is_empty() { start.as_slice() } else { &stops };
            Picture::tour(&background, window, &Route { stops, ..Route::default() }, caption)
        };
        self.view.save(picture)?;
        if self.view.json {
            return Ok(output.json(&answer)?);
        }
        if self.count_tours {
            write!(output, "{}", answer.tour_count)?;
        } else if answer.exists() {
            output.spaced(stops.iter().map(|&square| setup.notation.show(square)))?;
        } else {
            write!(output, "no tour")?;
        }
        writeln!(output)?;
        if self.draw {
            picture().write(output, canvas(output))?;
        }
        Ok(())
    }
}
