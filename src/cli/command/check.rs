//! `knight check`

use std::io::Write;

use super::view::{ViewFlags, canvas};
use crate::api::pb::{self, MoveFault};
use crate::board::Square;
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::TerrainFlags;
use crate::cli::error::warn;
use crate::cli::input::Squares;
use crate::cli::notation::Notation;
use crate::cli::output::{Output, length};
use crate::cli::picture::{Picture, Route, Scenery};
use crate::cli::setup::all_numbered;
use crate::cli::square_arguments::{self, SquareArguments};

const EXAMPLES: &str = "\
Examples:
  knight check D4 E6 G7          optimal in 2 moves
  knight check A1 B3 D4 C2       legal in 3 moves; the best route takes 1 move
  knight check D4 E6 E7 --draw   illegal at move 2: E6 to E7 is not a jump; ...
  knight check D4 B3 --targets A1,H1   unfinished after 1 move; 6 moves left; best next: A1

The exit status is 0 even if the route is illegal.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg(square_arguments::ID, |it| it.help("Every square of the route, in order")))]
pub(crate) struct Check {
    #[command(flatten)]
    squares: SquareArguments,
    /// Judge the route as an attempt to visit all these squares, and give hints if it is unfinished
    #[arg(long, value_name = "SQUARES")]
    targets: Vec<Squares>,
    /// Let the last move land on a blocked square; with --targets, let any move land on a blocked target
    #[arg(long)]
    allow_capture: bool,
    /// Also draw the board, with the moves numbered
    #[arg(long, conflicts_with = "json")]
    draw: bool,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    board: TerrainFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

impl Check {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let setup = self.board.setup()?;
        let typed = self.squares.read(|_| if self.targets.is_empty() { 2 } else { 1 })?;
        typed.check_route(false).map_err(Error::Invalid)?;
        let route = typed.near(&setup.board, setup.notation).map_err(Error::Invalid)?;
        let Some(&start) = route.first() else {
            return Err(Error::Invalid(
                "the route is missing; give its squares, such as D4 E6 G7".into(),
            ));
        };
        setup.note_wall(start);
        let window = self.view.window.on(&setup)?;
        let targets = setup.distinct("--targets", &self.targets)?;
        let request = pb::CheckPathRequest {
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            path: all_numbered(&route),
            allow_capture: self.allow_capture,
            targets: all_numbered(&targets),
            ..Default::default()
        };
        let answer = setup.call(&self.backend.open()?, &request)?;

        let notation =
            if typed.has_numbers() { setup.notation.in_numbers() } else { setup.notation };
        let scenery = Scenery::new(&setup, Some(start), &[]);
        // The moves after the first illegal one mean nothing.
        let stops = &route[..route.len().min((answer.legal_moves() as usize).saturating_add(2))];
        let picture = || {
            let targets = if targets.is_empty() { &route[route.len() - 1..] } else { &targets };
            let route = Route { start, targets, stops, ends_in_fault: !answer.legal() };
            Picture::route(&scenery, window, &route, verdict(stops, &answer, setup.notation))
        };
        self.view.save(picture)?;
        if self.view.json {
            return Ok(output.json(&answer)?);
        }
        writeln!(output, "{}{}", verdict(stops, &answer, notation), comparison(&answer, notation))?;
        if let [.., square] = *stops
            && self.allow_capture
            && answer.fault() == MoveFault::Blocked
            && setup.piece(square).is_some()
        {
            output.flush()?;
            warn(
                "--allow-capture lets a move take only the last square or one of --targets; \
                  --capturable lets any move take a piece of one side",
            );
        }
        if self.draw {
            picture().write(output, canvas(output))?;
        }
        Ok(())
    }
}

/// `stops` ends with the first illegal move, if there is one.
fn verdict(stops: &[Square], answer: &pb::CheckPathResponse, notation: Notation) -> String {
    let fault = match answer.fault() {
        MoveFault::NotAJump => "is not a jump",
        MoveFault::OffTheBoard => "leaves the board",
        MoveFault::Blocked => "lands on a blocked square",
        MoveFault::Attacked => "lands on an attacked square",
        MoveFault::Visited => "lands on a square that was visited",
        MoveFault::Unspecified => "is not allowed",
    };
    let length = length(answer.legal_moves(), answer.cost);
    match *stops {
        [.., from, to] if !answer.legal() => {
            let (from, to) = (notation.show(from), notation.show(to));
            format!("illegal at move {}: {from} to {to} {fault}", stops.len() - 1)
        }
        _ if answer.optimal() => format!("optimal in {length}"),
        _ if answer.solved == Some(false) => format!("unfinished after {length}"),
        _ => format!("legal in {length}"),
    }
}

/// How the route compares with a best one, or how an unfinished attempt can go on.
fn comparison(answer: &pb::CheckPathResponse, notation: Notation) -> String {
    match (answer.moves_left(), answer.best_moves()) {
        _ if answer.optimal() => String::new(),
        (..=-1, _) => "; there is no way to finish".into(),
        (left @ 1.., _) => {
            let next = notation.list(&answer.best_next_squares);
            format!("; {} left; best next: {next}", length(left, None))
        }
        (_, ..0) => "; no route joins its ends".into(),
        (_, moves) => format!("; the best route takes {}", length(moves, answer.best_cost)),
    }
}
