//! Asks for the routes on one board, and prints them.

use std::cell::Cell;
use std::io::{self, Write};
use std::rc::Rc;

use super::parts::Parts;
use super::question::{Ends, Question};
use crate::api::pb;
use crate::board::{Board, Square, Window};
use crate::cli::Error;
use crate::cli::backend::{Backend, BackendFlags};
use crate::cli::command::view::{ViewFlags, canvas};
use crate::cli::error::warn;
use crate::cli::input::Squares;
use crate::cli::output::{Output, length};
use crate::cli::picture::{Background, Picture, Route};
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
    /// Let a move take whatever stands on its target; with --attacked-by, only a piece of that side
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
    /// The board when the route began, unless that is the command's own.
    setup: Option<Rc<Setup>>,
}

impl From<pb::FindPathResponse> for Answer {
    fn from(route: pb::FindPathResponse) -> Self {
        Self { route, visit: None, setup: None }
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
        Self { route, visit: Some(Box::new(visit)), setup: None }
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
        } else {
            let own_board = board.map(|board| self.setup.cut_to(board)).transpose()?;
            Question::legs(squares, &self.setup, own_board.as_ref())
        }
    }

    pub fn find(&self, question: &Question) -> Result<Answer, Error> {
        let max_squares = self.flags.max_squares;
        Ok(match question {
            Question::Leg { ends, parts: Some(parts) } => {
                self.find_part(*ends, &mut parts.borrow_mut())?
            }
            Question::Leg { ends, .. } => self.find_path(&self.setup, *ends, max_squares)?.into(),
            Question::Visit { start, targets } => {
                let request = pb::VisitSquaresRequest {
                    max_squares: Some(max_squares),
                    count_paths: self.flags.count_paths,
                    ..self.visit_request(&self.setup, *start, targets)
                };
                self.setup.call(&self.backend, &request)?.into()
            }
        })
    }

    fn find_path(
        &self,
        setup: &Setup,
        [start, target]: Ends,
        max_squares: i32,
    ) -> Result<pb::FindPathResponse, Error> {
        let request = pb::FindPathRequest {
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            start: Some(numbered(start)),
            target: Some(numbered(target)),
            allow_capture: self.flags.allow_capture,
            max_squares: Some(max_squares),
            count_paths: self.flags.count_paths,
            max_alternatives: self.flags.alternatives,
        };
        setup.call(&self.backend, &request)
    }

    fn visit_request(
        &self,
        setup: &Setup,
        start: Square,
        targets: &[Square],
    ) -> pb::VisitSquaresRequest {
        pb::VisitSquaresRequest {
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            start: Some(numbered(start)),
            targets: all_numbered(targets),
            allow_capture: self.flags.allow_capture,
            ..Default::default()
        }
    }

    /// The next part of a route, on the board as the earlier ones left it.
    fn find_part(&self, ends @ [start, target]: Ends, parts: &mut Parts) -> Result<Answer, Error> {
        let setup = Rc::clone(&parts.setup);
        if let Some(squares) = &parts.unplanned {
            if self.flags.count_paths || self.flags.alternatives > 0 {
                let flag = if self.flags.count_paths { "--count-paths" } else { "--alternatives" };
                let problem = "among pieces that attack and can be taken, a part's best routes depend on the later \
                    parts; ask for one part at a time";
                return Err(Error::invalid(flag, problem));
            }
            let request = self.visit_request(&setup, start, &squares[1..]);
            let request =
                pb::VisitSquaresRequest { in_order: true, max_squares: Some(i32::MAX), ..request };
            parts.plan(setup.call(&self.backend, &request)?);
        }
        // What a part takes on its way shows only in its squares.
        let max_squares = if parts.are_linked { i32::MAX } else { self.flags.max_squares };
        let mut route = parts
            .next_planned(target)
            .map_or_else(|| self.find_path(&setup, ends, max_squares), Ok)?;
        parts.leave(
            route.path.iter().skip(1).map(from_numbered).chain(route.reachable().then_some(target)),
        )?;
        if route.path.len() > self.flags.max_squares as usize {
            route.path.truncate(self.flags.max_squares as usize);
            route.truncated = Some(true);
        }
        Ok(Answer { route, visit: None, setup: Some(setup) })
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
            self.hint_at_capture(question, self.setup_of(answer), output)?;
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

    fn setup_of<'a>(&'a self, answer: &'a Answer) -> &'a Setup {
        answer.setup.as_deref().unwrap_or(&self.setup)
    }

    /// Says, once in a run, that a target out of reach is occupied.
    fn hint_at_capture(
        &self,
        question: &Question,
        setup: &Setup,
        output: &mut Output,
    ) -> Result<(), Error> {
        if self.has_hinted.get() || self.flags.allow_capture || setup.has_prey() {
            return Ok(());
        }
        let is_occupied =
            |&&target: &&Square| setup.is_occupied(target) && target != question.start();
        if let Some(&target) = question.targets().iter().find(is_occupied) {
            output.flush()?;
            let condition = match setup.message.attacked_by() {
                pb::Side::Unspecified => "",
                _ => ", if it is an undefended piece of that side",
            };
            let target = self.setup.typed_notation().show(target);
            warn(format_args!(
                "{target} is occupied; --allow-capture lets a move capture it{condition}"
            ));
            self.has_hinted.set(true);
        }
        Ok(())
    }

    pub fn with_picture(
        &self,
        question: &Question,
        answer: &Answer,
        show: impl FnOnce(&Picture) -> io::Result<()>,
    ) -> Result<(), Error> {
        let (start, targets) = (question.start(), question.targets());
        let (background, answer) =
            (Background::after(self.setup_of(answer), &[start]), &answer.route);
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
        let route = Route { targets, stops: &stops, ..Route::default() };
        Ok(show(&Picture::route(&background, self.window, &route, caption))?)
    }
}
