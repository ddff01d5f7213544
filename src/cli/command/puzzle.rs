//! `knight puzzle`

use std::io::{self, Write};
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::Resettable::Reset;

use super::view::{canvas, sheet};
use crate::api::pb;
use crate::board::{Colour, Position, Square};
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::TerrainFlags;
use crate::cli::error::warn;
use crate::cli::output::{Output, length};
use crate::cli::picture::{Background, Picture, Route, Sheet};
use crate::cli::setup::{Setup, from_numbered};

const EXAMPLES: &str = "\
Examples:
  knight puzzle --pieces PPPPPPPP --moves 4-6 --unique          # a route among pawns
  knight puzzle --pieces q --attacked-by black --moves 5-       # a route past a queen
  knight puzzle --target-count 4 --draw                         # stars to collect
  knight puzzle --target-count 3 --in-order                     # targets in order
  knight puzzle --pieces rbp --attacked-by black --capturable black --count 6 \\
      --svg sheet.svg --solutions key.svg                       # pieces to take safely

Each puzzle is a line of arguments for knight check, which then gives a hint, or judges the moves \
that you add after the start.";

/// A puzzle is a chess position, and brings its own pieces for the rules to be about.
fn for_any_pieces(flag: clap::Arg) -> clap::Arg {
    match flag.get_id().as_str() {
        "attacked_by" | "capturable" => flag.requires(Reset).conflicts_with(Reset),
        "grid" | "marks" | "infinite" => flag.hide(true),
        _ => flag,
    }
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = for_any_pieces)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct Puzzle {
    /// Scatter these chess pieces, such as rbp; capitals are White's
    #[arg(long, value_name = "LETTERS", default_value = "", hide_default_value = true)]
    pieces: String,
    /// Make this many empty squares the targets [default: all the pieces of --capturable, or else 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(0..))]
    target_count: Option<i32>,
    /// The targets must be reached in order
    #[arg(long)]
    in_order: bool,
    /// The length of the solution: a number, or a range such as 4-6, or 4- for no upper limit
    #[arg(long, value_name = "N|N-M")]
    moves: Option<Moves>,
    /// Keep only puzzles that have one best solution
    #[arg(long)]
    unique: bool,
    /// The same seed and flags give the same puzzles [default: a random one, which is printed]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Make this many different puzzles
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(i32).range(1..))]
    count: i32,
    /// Also draw each puzzle
    #[arg(long, conflicts_with = "json")]
    draw: bool,
    /// Also save a worksheet as an SVG file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Save the worksheet's key as an SVG file; with no file, add the solutions to the lines and the pictures
    #[arg(long, value_name = "FILE")]
    #[expect(clippy::option_option, reason = "the flag's value is optional")]
    solutions: Option<Option<PathBuf>>,
    /// Print the API's response as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    board: TerrainFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

/// The fewest moves, and the most or 0.
#[derive(Clone, Copy, Default)]
struct Moves(i32, i32);

impl FromStr for Moves {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok().filter(|&moves| moves > 0);
        let (fewest, most) = text.split_once('-').unwrap_or((text, text));
        let most = if most.is_empty() { Some(0) } else { number(most) };
        let range = number(fewest).zip(most).filter(|&(fewest, most)| most == 0 || fewest <= most);
        range
            .map(|(fewest, most)| Self(fewest, most))
            .ok_or("write a number from 1, or a range such as 4-6")
    }
}

impl Puzzle {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let key_file = self.solutions.clone().flatten();
        if self.svg.is_some() && self.svg == key_file {
            return Err(Error::invalid(
                "--solutions",
                "it names the file of --svg; give the key another",
            ));
        }
        let shows_solutions = self.solutions == Some(None);
        let files = [(self.svg, shows_solutions), (key_file, true)].into_iter();
        let mut sheets: Vec<_> =
            files.filter_map(|(file, is_key)| Some((sheet(file?).for_print(), is_key))).collect();
        if !sheets.is_empty() && i64::from(self.count) > Sheet::MOST_PICTURES {
            let problem = format!("a worksheet holds at most {} puzzles", Sheet::MOST_PICTURES);
            return Err(Error::invalid("--count", problem));
        }
        let costs = self.board.costs.clone();
        let mut setup = self.board.setup()?;
        setup.sources.extend([("min_moves", "--moves"), ("max_moves", "--moves")]);
        let Moves(min_moves, max_moves) = self.moves.unwrap_or_default();
        let request = pb::MakePuzzlesRequest {
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            pieces: self.pieces,
            target_count: self.target_count.unwrap_or(0),
            in_order: self.in_order,
            min_moves,
            max_moves,
            unique: self.unique,
            seed: self.seed.unwrap_or_else(|| fastrand::i64(0..1_000_000_000)),
            count: self.count,
        };
        let answer = setup.call(&self.backend.open()?, &request)?;
        if self.seed.is_none() {
            warn(format_args!("--seed {} gives these puzzles again", request.seed));
        }

        if self.json {
            output.json(&answer)?;
        }
        for (number, message) in (1..).zip(answer.puzzles) {
            let made = Made::new(number, message, &setup)?;
            if !self.json {
                made.write_line(shows_solutions, costs.as_ref(), output)?;
            }
            let background = Background::after(&made.setup, &made.solution[..1]);
            if self.draw {
                made.picture(&background, shows_solutions).write(output, canvas(output))?;
            }
            for (sheet, is_key) in &mut sheets {
                sheet.add(&made.picture(&background, *is_key));
            }
        }
        sheets.into_iter().try_for_each(|(sheet, _)| sheet.save())
    }
}

/// One puzzle of the answer.
struct Made {
    number: usize,
    setup: Setup,
    targets: Vec<Square>,
    in_order: bool,
    /// From the start on.
    solution: Vec<Square>,
    cost: Option<i64>,
}

impl Made {
    fn new(number: usize, message: pb::Puzzle, given: &Setup) -> Result<Self, Error> {
        let incomplete = || Error::Failed("the server sent an incomplete puzzle".into());
        let (request, solution) = message.request.zip(message.solution).ok_or_else(incomplete)?;
        let board = request.board.filter(|_| !solution.path.is_empty()).ok_or_else(incomplete)?;
        let mut position = Position::from_fen(&board.fen)?;
        board.blocked.iter().try_for_each(|square| position.block(from_numbered(square)))?;
        let setup = Setup {
            message: board,
            board: position.board().clone(),
            position: Some(position),
            ..given.clone()
        };
        let squares = |messages: &[pb::Square]| messages.iter().map(from_numbered).collect();
        let (targets, in_order, cost) =
            (squares(&request.targets), request.in_order, solution.cost);
        Ok(Self { number, setup, targets, in_order, solution: squares(&solution.path), cost })
    }

    fn shown(&self, with_solution: bool) -> &[Square] {
        if with_solution { &self.solution } else { &self.solution[..1] }
    }

    fn write_line(
        &self,
        with_solution: bool,
        costs: Option<&PathBuf>,
        output: &mut Output,
    ) -> io::Result<()> {
        let Setup { message: board, notation, leaper, position, .. } = &self.setup;
        let list = |squares: &[Square]| {
            squares
                .iter()
                .map(|&square| notation.show(square).to_string())
                .collect::<Vec<_>>()
                .join(",")
        };
        let side = |side: pb::Side| side.colour().map(|it| name(it).to_lowercase());
        let blocked: Vec<_> = board.blocked.iter().map(from_numbered).collect();
        let flags = [
            ("targets", Some(list(&self.targets) + if self.in_order { " --in-order" } else { "" })),
            ("fen", position.as_ref().map(Position::to_string)),
            ("blocked", Some(list(&blocked)).filter(|_| !blocked.is_empty())),
            ("attacked-by", side(board.attacked_by())),
            ("capturable", side(board.capturable())),
            ("costs", costs.map(|file| file.display().to_string())),
            ("leaper", leaper.map(|pb::Leaper { a, b }| format!("{a},{b}"))),
            (
                "origin",
                (notation.numbers && notation.origin != 0).then(|| notation.origin.to_string()),
            ),
        ];
        output.spaced(self.shown(with_solution).iter().map(|&square| notation.show(square)))?;
        for (flag, value) in flags {
            value.map_or(Ok(()), |value| write!(output, " --{flag} {value}"))?;
        }
        writeln!(output)
    }

    fn picture<'a>(&self, background: &'a Background, with_solution: bool) -> Picture<'a> {
        let stops = self.shown(with_solution);
        let route =
            Route { targets: &self.targets, in_order: self.in_order, stops, ends_in_fault: false };
        let names = stops.iter().map(|&square| self.setup.notation.show(square).to_string());
        let solution = format!(" Solution: {}.", names.collect::<Vec<_>>().join(" "));
        let task = self.task() + if with_solution { &solution } else { "" };
        Picture::puzzle(background, &route, format!("Puzzle {}", self.number), task)
    }

    fn task(&self) -> String {
        let takes_pieces = self.targets.iter().all(|&target| self.setup.piece(target).is_some());
        let goal = match (takes_pieces, self.targets.len()) {
            (true, 1) => "Take the ringed piece",
            (true, _) => "Take all the ringed pieces",
            (false, 1) => "Reach the ring",
            (false, _) => "Visit all the rings",
        };
        let order = match self.in_order {
            _ if self.targets.len() == 1 => "",
            true => ", in the order of their numbers,",
            false => ", in any order,",
        };
        let board = &self.setup.message;
        let rules = [
            self.setup.leaper.map(|it| {
                format!(" The knight jumps {} squares one way and {} the other.", it.a, it.b)
            }),
            board
                .attacked_by()
                .colour()
                .map(|side| format!(" Never land where {} attacks.", name(side))),
            board
                .capturable()
                .colour()
                .filter(|_| !takes_pieces)
                .map(|side| format!(" You may take {}'s pieces.", name(side))),
        ];
        let length = length(self.solution.len() as i64 - 1, self.cost);
        format!("{goal}{order} in {length}.{}", rules.into_iter().flatten().collect::<String>())
    }
}

fn name(side: Colour) -> &'static str {
    if side == Colour::White { "White" } else { "Black" }
}
