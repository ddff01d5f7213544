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
use crate::cli::picture::{Background, Picture, Route};
use crate::cli::setup::{Setup, all_numbered};
use crate::cli::square_arguments::{self, SquareArguments};

const EXAMPLES: &str = "\
Examples:
  knight check D4 E6 G7          optimal in 2 moves
  knight check A1 B3 D4 C2       legal in 3 moves; the best route takes 1 move
  knight check D4 E6 E7 --draw   illegal at move 2: E6 to E7 is not a jump; ...
  knight check D4 B3 --targets A1,H1   unfinished after 1 move; 6 moves left; best next: A1
  knight check A1 B3 C5 --tour --size 5   unfinished after 2 moves; 22 moves left; best next: A4 E4

The exit status is 0 even if the route is illegal.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg(square_arguments::ID, |it| it.help("Every square of the route, in order")))]
pub(crate) struct Check {
    #[command(flatten)]
    squares: SquareArguments,
    #[command(flatten)]
    goal: GoalFlags,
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

/// What the route is an attempt at.
#[derive(clap::Args)]
struct GoalFlags {
    /// Judge the route as an attempt to visit all these squares, and give hints if it is unfinished
    #[arg(long, value_name = "SQUARES")]
    targets: Vec<Squares>,
    /// The targets must be reached in the order given
    #[arg(long, requires = "targets")]
    in_order: bool,
    /// Judge the route as an attempt at a tour, which visits every free square once
    #[arg(long, conflicts_with_all = ["targets", "allow_capture", "capturable", "costs"])]
    tour: bool,
    /// The tour must end with a move back to its start
    #[arg(long, requires = "tour")]
    closed: bool,
}

impl GoalFlags {
    /// Those that a grid marks stand in for missing ones.
    fn targets(&self, setup: &Setup) -> Result<Vec<Square>, Error> {
        if self.tour {
            setup.note_tour();
            Ok(Vec::new())
        } else if self.targets.is_empty() {
            Ok(setup.targets.clone())
        } else if self.targets.iter().all(|squares| squares.len() == 0) {
            Err(Error::invalid("--targets", "the list is empty; give at least one square"))
        } else if self.in_order {
            setup.listed("--targets", &self.targets)
        } else {
            setup.distinct("--targets", &self.targets)
        }
    }

    fn tour(&self) -> pb::TourKind {
        match (self.tour, self.closed) {
            (false, _) => pb::TourKind::Unspecified,
            (true, false) => pb::TourKind::Open,
            (true, true) => pb::TourKind::Closed,
        }
    }
}

impl Check {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let (setup, goal) = (self.board.setup()?, self.goal);
        let typed =
            self.squares.read(|_| if goal.targets.is_empty() && !goal.tour { 2 } else { 1 })?;
        typed.check_route(false).map_err(Error::Invalid)?;
        let route = typed.near(&setup.board, setup.notation).map_err(Error::Invalid)?;
        let notation =
            if typed.has_numbers() { setup.notation.in_numbers() } else { setup.notation };
        let Some(&start) = route.first() else {
            return Err(Error::Invalid(
                "the route is missing; give its squares, such as D4 E6 G7".into(),
            ));
        };
        if let Some(marked) = setup.start.filter(|&marked| marked != start) {
            let [marked, start] = [marked, start].map(|square| notation.show(square));
            let problem = format!(
                "it marks {marked} as the start, but the route begins on {start}; begin it on {marked}"
            );
            return Err(Error::invalid("--grid", problem));
        }
        setup.note_wall(start);
        let window = self.view.window.on(&setup)?;
        let targets = goal.targets(&setup)?;
        let request = pb::CheckPathRequest {
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            path: all_numbered(&route),
            allow_capture: self.allow_capture,
            targets: all_numbered(&targets),
            in_order: goal.in_order,
            tour: goal.tour().into(),
            describe: goal.tour,
        };
        let answer = setup.call(&self.backend.open()?, &request)?;

        // The moves after the first illegal one mean nothing.
        let legal = route.len().min((answer.legal_moves() as usize).saturating_add(1));
        let (background, stops) =
            (Background::after(&setup, &route[..legal]), &route[..route.len().min(legal + 1)]);
        let picture = || {
            let targets = if targets.is_empty() { &route[route.len() - 1..] } else { &targets };
            let route = Route {
                targets,
                in_order: goal.in_order,
                stops,
                ends_in_fault: stops.len() > legal,
            };
            let caption = verdict(stops, &answer, goal.tour, setup.notation);
            match window.or(setup.board.bounds()).filter(|_| goal.tour) {
                Some(window) => Picture::tour(&background, window, &route, caption),
                None => Picture::route(&background, window, &route, caption),
            }
        };
        self.view.save(picture)?;
        if self.view.json {
            return Ok(output.json(&answer)?);
        }
        let comparison = goal.tour.then(|| loss(stops, &answer, notation)).flatten();
        let comparison = comparison.unwrap_or_else(|| self::comparison(&answer, notation));
        writeln!(output, "{}{comparison}", verdict(stops, &answer, goal.tour, notation))?;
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
fn verdict(
    stops: &[Square],
    answer: &pb::CheckPathResponse,
    is_tour: bool,
    notation: Notation,
) -> String {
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
        _ if answer.optimal() && is_tour => format!("a complete tour in {length}"),
        _ if answer.optimal() => format!("optimal in {length}"),
        _ if answer.solved == Some(false) => format!("unfinished after {length}"),
        _ => format!("legal in {length}"),
    }
}

/// Says when a tour became impossible, if it has.
fn loss(stops: &[Square], answer: &pb::CheckPathResponse, notation: Notation) -> Option<String> {
    if answer.best_moves() < 0 {
        return Some(format!("; no such tour begins on {}", notation.show(stops[0])));
    }
    if answer.solved() && !answer.legal() {
        return Some("; the tour was already complete".into());
    }
    let good = answer.good_moves() as usize;
    let [from, to] = stops
        .get(good..)?
        .first_chunk()
        .filter(|_| answer.moves_left() < 0)?
        .map(|it| notation.show(it));
    Some(format!("; the tour was lost at move {}, {from} to {to}", good + 1))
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
