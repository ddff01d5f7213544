//! `VisitSquares`, which solves a puzzle, and `CheckPath`, which judges an attempt at one.

use super::Change::{Approach, Lower, Omit, Shorten, Shrink};
use super::board::search_remedies;
use super::describe::position;
use super::request::Reader;
use super::response::{SizeLimit, square_list};
use super::route_writer::{DEFAULT_MAX_SQUARES, RouteWriter, numbers};
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::board::Square;
use crate::solver::path::{Goal, MoveFault, Puzzle, Routes, Terrain, TourKind};
use crate::solver::{self, Budget};

impl Unary for pb::VisitSquaresRequest {
    type Response = pb::VisitSquaresResponse;

    fn remedies(&self, limit: Limit) -> Vec<Remedy> {
        let others = Remedy::those([
            (self.count_paths, Omit.of("count_paths")),
            (self.max_squares() > DEFAULT_MAX_SQUARES, Lower.of("max_squares")),
            fewer(self.board.as_ref(), &self.targets, self.count_paths || limit == Limit::Work),
        ]);
        search_remedies(self.board.as_ref(), others, vec![Approach.of("targets")])
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let reader = Reader { limits, budget };
        let terrain =
            reader.terrain(self.board.as_ref(), self.leaper.as_ref(), self.allow_capture)?;
        let mut writer = RouteWriter::new(self.max_squares, DEFAULT_MAX_SQUARES, &terrain, reader)?;
        let start = request::square("start", self.start.as_ref(), terrain.board())?;
        let targets = reader.squares("targets", &self.targets, terrain.board())?;

        let puzzle = checked(&terrain, start, visiting(targets, self.in_order), budget)?;
        let mut routes = puzzle.solve()?;
        let route = writer.first(routes.as_mut(), self.count_paths)?;
        let response = pb::VisitSquaresResponse {
            reachable: route.reachable,
            moves: route.moves,
            cost: route.cost,
            path: route.path,
            truncated: route.truncated,
            order: routes.iter().flat_map(Routes::order).map(|&index| index as i32).collect(),
            best_path_count: route.path_count,
        };
        writer.size.admit(response, budget)
    }
}

/// The remedy of fewer targets, if there are several and they cost something. They do wherever pieces attack.
fn fewer(board: Option<&pb::Board>, targets: &[pb::Square], helps: bool) -> (bool, Remedy) {
    let has_attacks = board.is_some_and(|board| board.attacked_by != 0);
    ((helps || has_attacks) && targets.len() > 1, Shorten.of("targets"))
}

fn visiting(targets: Vec<Square>, in_order: bool) -> Goal {
    if in_order { Goal::InOrder(targets) } else { Goal::AnyOrder(targets) }
}

/// The puzzle, or an error that names the target at fault.
fn checked<'a>(
    terrain: &'a Terrain,
    start: Square,
    goal: Goal,
    budget: &'a Budget,
) -> Result<Puzzle<'a>, Error> {
    let targets = goal.targets().to_vec();
    Puzzle::new(terrain, start, goal, budget).map_err(|error| match error {
        solver::Error::DoubleTarget(target) => {
            Error::from(error).at_index("targets", targets.iter().rposition(|&it| it == target))
        }
        _ => error.into(),
    })
}

impl pb::CheckPathRequest {
    fn goal(&self, targets: Vec<Square>) -> Result<Goal, Error> {
        let kind = match pb::TourKind::try_from(self.tour) {
            Ok(pb::TourKind::Unspecified) if targets.is_empty() => return Ok(Goal::None),
            Ok(pb::TourKind::Unspecified) => return Ok(visiting(targets, self.in_order)),
            Ok(pb::TourKind::Open) => TourKind::Open,
            Ok(pb::TourKind::Closed) => TourKind::Closed,
            Err(_) => {
                let problem = "is not a kind of tour; use TOUR_KIND_OPEN or TOUR_KIND_CLOSED";
                return Err(Error::invalid("tour", format!("{} {problem}", self.tour)));
            }
        };
        if !targets.is_empty() {
            return Err(Error::conflict(
                "targets",
                "tour",
                "a tour visits every square, so it has no targets",
            ));
        }
        if self.allow_capture {
            return Err(Error::conflict("allow_capture", "tour", solver::Error::TourWithCaptures));
        }
        Ok(Goal::Tour(kind))
    }
}

impl Unary for pb::CheckPathRequest {
    type Response = pb::CheckPathResponse;

    fn remedies(&self, limit: Limit) -> Vec<Remedy> {
        if self.tour != 0 {
            return vec![Shrink.of("board")];
        }
        let nearer =
            if self.targets.is_empty() { Shorten.of("path") } else { Approach.of("targets") };
        let others =
            Remedy::those([fewer(self.board.as_ref(), &self.targets, limit == Limit::Work)]);
        search_remedies(self.board.as_ref(), others, vec![nearer])
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let reader = Reader { limits, budget };
        let terrain =
            reader.terrain(self.board.as_ref(), self.leaper.as_ref(), self.allow_capture)?;
        let route = reader.route(&self.path, terrain.board())?;
        let goal = self.goal(reader.squares("targets", &self.targets, terrain.board())?)?;
        let empty = || Error::invalid("path", "the route is empty; give at least its start");
        let (&start, moves) = route.split_first().ok_or_else(empty)?;
        let (has_goal, has_costs) = (goal != Goal::None, terrain.rules().costs.is_some());

        let puzzle = checked(&terrain, start, goal, budget)?;
        let judged = puzzle.judge(moves)?;
        let (legal_moves, cost) = numbers(Some(judged.legal), has_costs);
        let (best_moves, best_cost) = numbers(judged.best, has_costs);
        let next: &[_] = if has_goal || self.describe { &judged.next } else { &[] };
        let mut response = pb::CheckPathResponse {
            legal: Some(judged.fault.is_none()),
            legal_moves,
            fault: Some(fault_name(judged.fault).into()),
            optimal: Some(judged.is_optimal()),
            best_moves,
            cost,
            best_cost,
            solved: has_goal.then(|| judged.is_solved()),
            moves_left: numbers(judged.rest, false).0.filter(|_| has_goal),
            next_squares: square_list(next, budget)?,
            best_next_squares: square_list(&judged.best_next, budget)?,
            ..Default::default()
        };
        if !self.describe {
            return Ok(response);
        }
        let (size, described) =
            (SizeLimit::always(Omit, "describe", limits), puzzle.describe(moves)?);
        response.good_moves = has_goal.then_some(judged.good_moves as i64);
        response.attackers = square_list(&described.attackers, budget)?;
        response.position = Some(position(&described, self.board.as_ref(), size, budget)?);
        size.admit(response, budget)
    }
}

fn fault_name(fault: Option<MoveFault>) -> pb::MoveFault {
    match fault {
        None => pb::MoveFault::Unspecified,
        Some(MoveFault::NotAJump) => pb::MoveFault::NotAJump,
        Some(MoveFault::OffTheBoard) => pb::MoveFault::OffTheBoard,
        Some(MoveFault::Blocked) => pb::MoveFault::Blocked,
        Some(MoveFault::Attacked) => pb::MoveFault::Attacked,
        Some(MoveFault::Visited) => pb::MoveFault::Visited,
    }
}
