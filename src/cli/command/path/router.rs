//! Asks for the routes on one board, and prints them.

use std::cell::Cell;
use std::io::{self, Write};
use std::rc::Rc;

use super::question::{Ends, Question};
use crate::api::pb;
use crate::board::{Board, Window};
use crate::cli::Error;
use crate::cli::backend::{Backend, BackendFlags};
use crate::cli::command::view::{ViewFlags, canvas};
use crate::cli::error::warn;
use crate::cli::input::Squares;
use crate::cli::output::{Output, length};
use crate::cli::picture::{Picture, Route, Scenery};
use crate::cli::setup::{Setup, all_numbered, from_numbered, numbered};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(super) struct RouteFlags {
    /// Print the number of moves instead of the route; -1 if there is no route
    #[arg(long)]
    moves: bool,
    /// Print the number of best routes instead of the route; with --moves, print both
    #[arg(long)]
    count_paths: bool,
    /// Also print up to this many other best routes, one on each line
    #[arg(long, value_name = "N", default_value = "0", conflicts_with = "moves")]
    #[arg(value_parser = clap::value_parser!(i32).range(0..))]
    alternatives: i32,
    /// Print at most this many squares of a route
    #[arg(long, value_name = "N", default_value = "10000")]
    #[arg(value_parser = clap::value_parser!(i32).range(0..))]
    max_squares: i32,
    /// Visit all the squares after the first, in whichever order is best
    #[arg(long, conflicts_with = "alternatives")]
    any_order: bool,
    /// Let the last move land on a blocked target
    #[arg(long)]
    allow_capture: bool,
    /// Also draw the board, with the moves numbered
    #[arg(long, conflicts_with = "json")]
    draw: bool,
}

/// A route, in the form of one with a single target.
pub(super) struct Answer {
    route: pb::FindPathResponse,
    /// The message itself, if there were several targets.
    visit: Option<Box<pb::VisitSquaresResponse>>,
}

impl From<pb::FindPathResponse> for Answer {
    fn from(route: pb::FindPathResponse) -> Self {
        Self { route, visit: None }
    }
}

impl From<pb::VisitSquaresResponse> for Answer {
    fn from(visit: pb::VisitSquaresResponse) -> Self {
        let (moves, cost, path) = (visit.moves, visit.cost, visit.path.clone());
        let route = pb::FindPathResponse {
            moves,
            path,
            cost,
            path_count: visit.best_path_count.clone(),
            ..Default::default()
        };
        Self { route, visit: Some(Box::new(visit)) }
    }
}

pub(super) struct Router {
    flags: RouteFlags,
    pub prints_json: bool,
    window: Option<Window>,
    setup: Setup,
    backend: Backend,
    has_hinted: Cell<bool>,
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
        mut setup: Setup,
        backend: BackendFlags,
    ) -> Result<Self, Error> {
        setup.sources.push(("targets", ""));
        let lists_squares = if view.json { !flags.moves } else { flags.prints_routes() };
        if !(lists_squares || flags.draw || view.svg.is_some()) {
            flags.max_squares = 0;
        }
        let (window, backend) = (view.window.on(&setup)?, backend.open()?);
        Ok(Self { flags, prints_json: view.json, window, setup, backend, has_hinted: false.into() })
    }

    /// `board` takes the place of the command's own.
    pub fn read(&self, squares: &Squares, board: Option<Board>) -> Result<Vec<Question>, Error> {
        if self.flags.any_order {
            Ok(vec![Question::visit(squares, &self.setup)?])
        } else if self.has_attackers()
            && squares.len() > 2
            && (self.flags.allow_capture || self.setup.has_prey())
        {
            Err(Error::invalid(
                if self.flags.allow_capture { "--allow-capture" } else { "--capturable" },
                "with --attacked-by, each capture would change the attacks on the later parts of the route; \
                 ask for one target, or for several with --capturable and --any-order",
            ))
        } else {
            let own_board = board.map(|board| self.setup.cut_to(board).map(Rc::new)).transpose()?;
            Question::legs(squares, &self.setup, own_board.as_ref())
        }
    }

    fn has_attackers(&self) -> bool {
        self.setup.message.attacked_by() != pb::Side::Unspecified
    }

    pub fn find(&self, question: &Question) -> Result<Answer, Error> {
        let setup = question.setup(&self.setup)?;
        let (board, leaper) = (Some(setup.message.clone()), setup.leaper);
        let (start, max_squares) = (Some(numbered(question.start())), Some(self.flags.max_squares));
        let allow_capture = self.flags.allow_capture;
        if let Question::Leg { ends: [_, target], .. } = *question {
            let request = pb::FindPathRequest {
                board,
                leaper,
                start,
                target: Some(numbered(target)),
                allow_capture,
                max_squares,
                count_paths: self.flags.count_paths,
                max_alternatives: self.flags.alternatives,
            };
            return Ok(setup.call(&self.backend, &request)?.into());
        }
        let targets = all_numbered(question.targets());
        let request = pb::VisitSquaresRequest {
            board,
            leaper,
            start,
            targets,
            allow_capture,
            max_squares,
            count_paths: self.flags.count_paths,
            in_order: false,
        };
        Ok(setup.call(&self.backend, &request)?.into())
    }

    /// Answers all the routes in one call, which sends and checks the board once, or else none:
    /// a batch has no counts or alternatives, and may fail where most of its routes would not.
    pub fn find_together(&self, routes: &[Ends]) -> Result<Vec<Answer>, Error> {
        if routes.len() < 2 || self.flags.count_paths || self.flags.alternatives > 0 {
            return Ok(Vec::new());
        }
        let query = |&[start, target]: &Ends| pb::Query {
            start: Some(numbered(start)),
            target: Some(numbered(target)),
        };
        match self.setup.call(
            &self.backend,
            &pb::BatchFindPathsRequest {
                board: Some(self.setup.message.clone()),
                leaper: self.setup.leaper,
                queries: routes.iter().map(query).collect(),
                allow_capture: self.flags.allow_capture,
                max_squares: Some(self.flags.max_squares),
            },
        ) {
            Err(Error::Refused(_) | Error::Invalid(_)) => Ok(Vec::new()),
            answer => Ok(answer?.results.into_iter().map(Answer::from).collect()),
        }
    }

    /// Begins each line of the answer with `prefix`.
    pub fn print(
        &self,
        question: &Question,
        answer: &Answer,
        prefix: &str,
        output: &mut Output,
    ) -> Result<(), Error> {
        write!(output, "{prefix}")?;
        match &answer.visit {
            Some(visit) if self.prints_json => output.json(&**visit)?,
            None if self.prints_json => output.json(&answer.route)?,
            _ => self.print_text(&answer.route, prefix, output)?,
        }
        if self.flags.draw {
            self.with_picture(question, answer, |picture| picture.write(output, canvas(output)))?;
        }
        if answer.route.moves() < 0 {
            self.hint_at_capture(question, output)?;
        }
        Ok(())
    }

    fn print_text(
        &self,
        answer: &pb::FindPathResponse,
        prefix: &str,
        output: &mut Output,
    ) -> io::Result<()> {
        let moves = self.flags.moves.then(|| answer.moves().to_string());
        let count = self.flags.count_paths.then(|| answer.path_count.clone());
        if moves.is_some() || count.is_some() {
            output.spaced(moves.into_iter().chain(count))?;
            writeln!(output)?;
        }
        if self.flags.prints_routes() {
            self.print_route(&answer.path, answer, output)?;
        }
        for other in &answer.alternatives {
            write!(output, "{prefix}")?;
            self.print_route(&other.squares, answer, output)?;
        }
        Ok(())
    }

    fn print_route(
        &self,
        route: &[pb::Square],
        answer: &pb::FindPathResponse,
        output: &mut Output,
    ) -> io::Result<()> {
        output
            .spaced(route.iter().map(|square| self.setup.notation.show(from_numbered(square))))?;
        let moves = answer.moves();
        match route.len() as i64 {
            _ if moves < 0 => return writeln!(output, "unreachable"),
            listed if listed > moves => {}
            0 => write!(output, "... (cut; {moves} moves in all)")?,
            _ => write!(output, " ... (cut; {moves} moves in all)")?,
        }
        match answer.cost {
            Some(cost) => writeln!(output, " (cost {cost})"),
            None => writeln!(output),
        }
    }

    /// Says, once in a run, that a target out of reach is occupied.
    fn hint_at_capture(&self, question: &Question, output: &mut Output) -> Result<(), Error> {
        if self.has_hinted.get() || self.flags.allow_capture || self.setup.has_prey() {
            return Ok(());
        }
        let is_occupied = |target| self.setup.is_occupied(target) && !question.frees(target);
        if let Some(&target) = question.targets().iter().find(|&&target| is_occupied(target)) {
            output.flush()?;
            let advice = match (self.has_attackers(), self.flags.any_order) {
                (true, true) => {
                    "--capturable lets a move capture it, if it is an undefended piece of that side"
                }
                (true, false) => {
                    "--allow-capture lets a move capture it, if it is an undefended piece of that side"
                }
                (false, _) => "--allow-capture lets a move capture it",
            };
            warn(format_args!(
                "{} is occupied; {advice}",
                self.setup.typed_notation().show(target)
            ));
            self.has_hinted.set(true);
        }
        Ok(())
    }

    pub fn with_picture(
        &self,
        question: &Question,
        Answer { route: answer, .. }: &Answer,
        show: impl FnOnce(&Picture) -> io::Result<()>,
    ) -> Result<(), Error> {
        let (start, targets) = (question.start(), question.targets());
        let stops: Vec<_> = answer.path.iter().map(from_numbered).collect();
        let notation = self.setup.notation;
        let goal = match *targets {
            [target] => notation.show(target).to_string(),
            _ => format!("{} targets", targets.len()),
        };
        let outcome = match answer.moves() {
            ..0 => "unreachable".into(),
            moves if moves > 1 && stops.len() as i64 <= moves => {
                format!("{}, cut after {} squares", length(moves, answer.cost), stops.len())
            }
            moves => length(moves, answer.cost),
        };
        let caption = format!("{} to {goal}: {outcome}", notation.show(start));
        let setup = question.setup(&self.setup)?;
        let scenery = Scenery::new(&setup, Some(start), &[]);
        let route = Route { start, targets, stops: &stops, ends_in_fault: false };
        Ok(show(&Picture::route(&scenery, self.window, &route, caption))?)
    }
}
