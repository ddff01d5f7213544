//! Asks for the routes on one board, and prints them.

use std::io::{self, Write};

use crate::api::pb;
use crate::board::{Square, Window};
use crate::cli::Error;
use crate::cli::backend::{Backend, BackendFlags};
use crate::cli::board_flags::{Setup, numbered};
use crate::cli::command::view::{ViewFlags, canvas};
use crate::cli::output::Output;
use crate::cli::picture::Picture;

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(super) struct RouteFlags {
    /// Print the number of moves in place of the route; -1 if there is none
    #[arg(long)]
    moves: bool,
    /// Print the number of shortest routes in place of the route, after the moves if both
    #[arg(long)]
    count_paths: bool,
    /// Print up to this many other shortest routes too, one on each line
    #[arg(long, value_name = "N", default_value = "0", conflicts_with = "moves")]
    #[arg(value_parser = clap::value_parser!(i32).range(0..))]
    alternatives: i32,
    /// Cut a route after this many squares, and say so
    #[arg(long, value_name = "N", default_value = "10000")]
    #[arg(value_parser = clap::value_parser!(i32).range(0..))]
    max_squares: i32,
    /// Let the last move land on a blocked target
    #[arg(long)]
    allow_capture: bool,
    /// Show the board too, with the moves numbered
    #[arg(long, conflicts_with = "json")]
    draw: bool,
}

/// A start and a target.
pub(super) type Ends = [Square; 2];

pub(super) struct Router {
    flags: RouteFlags,
    pub prints_json: bool,
    window: Option<Window>,
    setup: Setup,
    backend: Backend,
}

impl RouteFlags {
    fn prints_routes(&self) -> bool {
        self.alternatives > 0 || !(self.moves || self.count_paths)
    }
}

impl Router {
    pub fn new(
        mut flags: RouteFlags,
        view: &ViewFlags,
        setup: Setup,
        backend: BackendFlags,
    ) -> Result<Self, Error> {
        let lists_squares = if view.json { !flags.moves } else { flags.prints_routes() };
        if !(lists_squares || flags.draw || view.svg.is_some()) {
            flags.max_squares = 0;
        }
        let window = view.window.on(&setup.board)?;
        Ok(Self { flags, prints_json: view.json, window, setup, backend: backend.open()? })
    }

    /// Reads one instruction. A lone square is a target if the grid has a `K`.
    pub fn read(&self, instruction: &str) -> Result<Vec<Ends>, Error> {
        match (&self.setup.locate(instruction)?[..], self.setup.start) {
            (&[target], Some(start)) => Ok(vec![[start, target]]),
            ([] | [_], _) => {
                Err(Error::Invalid("a route needs a start and a target, such as D4 G7".into()))
            }
            (squares, _) => Ok(squares.array_windows().copied().collect()),
        }
    }

    pub fn find(&self, [start, target]: Ends) -> Result<pb::FindPathResponse, Error> {
        self.backend.call(&pb::FindPathRequest {
            board: Some(self.setup.message.clone()),
            leaper: self.setup.leaper,
            start: Some(numbered(start)),
            target: Some(numbered(target)),
            allow_capture: self.flags.allow_capture,
            max_squares: Some(self.flags.max_squares),
            count_paths: self.flags.count_paths,
            max_alternatives: self.flags.alternatives,
        })
    }

    /// Answers all the routes in one call, which sends and checks the board once, or else none:
    /// a batch has no counts or alternatives, and may exceed a limit that no route exceeds alone.
    pub fn find_together(&self, routes: &[Ends]) -> Result<Vec<pb::FindPathResponse>, Error> {
        if routes.len() < 2 || self.flags.count_paths || self.flags.alternatives > 0 {
            return Ok(Vec::new());
        }
        let query = |&[start, target]: &Ends| pb::Query {
            start: Some(numbered(start)),
            target: Some(numbered(target)),
        };
        match self.backend.call(&pb::BatchFindPathsRequest {
            board: Some(self.setup.message.clone()),
            leaper: self.setup.leaper,
            queries: routes.iter().map(query).collect(),
            allow_capture: self.flags.allow_capture,
            max_squares: Some(self.flags.max_squares),
        }) {
            Err(Error::Refused(_)) => Ok(Vec::new()),
            answer => Ok(answer?.results),
        }
    }

    /// Begins each line of the answer with `prefix`.
    pub fn print(
        &self,
        ends: Ends,
        answer: &pb::FindPathResponse,
        prefix: &str,
        output: &mut Output,
    ) -> io::Result<()> {
        write!(output, "{prefix}")?;
        if self.prints_json {
            return output.json(answer);
        }
        let moves = self.flags.moves.then(|| answer.moves().to_string());
        let count = self.flags.count_paths.then(|| answer.path_count.clone());
        if moves.is_some() || count.is_some() {
            output.spaced(moves.into_iter().chain(count))?;
            writeln!(output)?;
        }
        if self.flags.prints_routes() {
            print_route(&answer.path, answer.moves(), output)?;
        }
        for other in &answer.alternatives {
            write!(output, "{prefix}")?;
            print_route(&other.squares, answer.moves(), output)?;
        }
        if self.flags.draw {
            self.picture(ends, answer).write(output, canvas(output))?;
        }
        Ok(())
    }

    pub fn picture(&self, ends: Ends, answer: &pb::FindPathResponse) -> Picture<'static> {
        let stops: Vec<_> = squares(&answer.path).collect();
        Picture::route(&self.setup.board, self.window, ends, &stops, answer.moves())
    }
}

fn squares(route: &[pb::Square]) -> impl Iterator<Item = Square> {
    route.iter().map(|square| Square::new(square.row(), square.column()))
}

fn print_route(route: &[pb::Square], moves: i64, output: &mut Output) -> io::Result<()> {
    output.spaced(squares(route))?;
    match route.len() as i64 {
        _ if moves < 0 => writeln!(output, "unreachable"),
        listed if listed > moves => writeln!(output),
        0 => writeln!(output, "... (cut; {moves} moves in all)"),
        _ => writeln!(output, " ... (cut; {moves} moves in all)"),
    }
}
