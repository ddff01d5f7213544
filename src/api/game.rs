//! `VisitSquares`, which solves a puzzle, and `CheckPath`, which judges an attempt at one.

use super::Change::{Approach, Lower, Omit, Shorten};
use super::path::{DEFAULT_MAX_SQUARES, RouteWriter, numbers};
use super::terrain::{Terrain, search_remedies};
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::board::Square;
use crate::solver::path::{Length, MoveFault};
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
        let terrain = Terrain::read(self.board.as_ref(), limits, budget)?;
        let rules = (request::leaper(self.leaper.as_ref())?, self.allow_capture);
        let mut writer =
            RouteWriter::new(self.max_squares, DEFAULT_MAX_SQUARES, &terrain, limits, budget)?;
        let start = request::square("start", self.start.as_ref(), &terrain.board)?;
        let targets = request::squares("targets", &self.targets, &terrain.board, limits, budget)?;

        let best = terrain.with_router(rules, Some(start), budget, |router| {
            let best = router.itinerary(start, &targets, writer.most_squares(), self.count_paths);
            best.map_err(|error| {
                blame(
                    error,
                    &targets,
                    self.count_paths || self.board.iter().any(pb::Board::has_changing_attacks),
                )
            })
        })?;
        let (route, order, count) = match best {
            Some(best) => {
                writer.foresee(best.length)?;
                let order = best.order.iter().map(|&index| index as i32).collect();
                (writer.answer(Some(best.length), &best.squares)?, order, best.count)
            }
            None => (writer.answer(None, &[])?, Vec::new(), self.count_paths.then(|| "0".into())),
        };
        let pb::FindPathResponse { reachable, moves, cost, truncated, path, .. } = route;
        let best_path_count = count.unwrap_or_default();
        writer.size.admit(
            pb::VisitSquaresResponse {
                reachable,
                moves,
                cost,
                path,
                truncated,
                order,
                best_path_count,
            },
            budget,
        )
    }
}

/// Fewer targets are no remedy where the pieces make the states, whether they are targets or not.
fn fewer(board: Option<&pb::Board>, targets: &[pb::Square], helps: bool) -> (bool, Remedy) {
    (
        helps && targets.len() > 1 && !board.is_some_and(pb::Board::has_changing_attacks),
        Shorten.of("targets"),
    )
}

/// Names the target at fault, or the list if its length alone makes too many states.
fn blame(error: solver::Error, targets: &[Square], has_other_causes: bool) -> Error {
    match error {
        solver::Error::DoubleTarget(target) => {
            let index = targets.iter().rposition(|&other| other == target).unwrap_or_default();
            Error::from(error).at(|list| format!("{list}[{index}]"))
        }
        solver::Error::TooManyStates { .. } if !has_other_causes => {
            Error::from(error).because_of(Shorten, "targets")
        }
        _ => error.into(),
    }
}

impl Unary for pb::CheckPathRequest {
    type Response = pb::CheckPathResponse;

    fn remedies(&self, limit: Limit) -> Vec<Remedy> {
        let nearer =
            if self.targets.is_empty() { Shorten.of("path") } else { Approach.of("targets") };
        let others =
            Remedy::those([fewer(self.board.as_ref(), &self.targets, limit == Limit::Work)]);
        search_remedies(self.board.as_ref(), others, vec![nearer])
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let terrain = Terrain::read(self.board.as_ref(), limits, budget)?;
        let rules = (request::leaper(self.leaper.as_ref())?, self.allow_capture);
        let route = request::route(&self.path, &terrain.board, limits, budget)?;
        let targets = request::squares("targets", &self.targets, &terrain.board, limits, budget)?;
        let has_costs = terrain.costs.is_some();
        terrain.with_router(rules, route.first().copied(), budget, |router| {
            if targets.is_empty() {
                let judged = router.check(&route)?;
                return Ok(verdict(
                    judged.legal,
                    judged.fault,
                    judged.best,
                    judged.is_optimal(),
                    has_costs,
                ));
            }
            let attempt = router.check_attempt(&route, &targets);
            let attempt = attempt.map_err(|error| {
                blame(error, &targets, self.board.iter().any(pb::Board::has_changing_attacks))
            })?;
            let squares = |squares: &[Square]| squares.iter().copied().map(Into::into).collect();
            Ok(pb::CheckPathResponse {
                solved: Some(attempt.is_solved()),
                moves_left: numbers(attempt.rest, false).0,
                next_squares: squares(&attempt.next),
                best_next_squares: squares(&attempt.best_next),
                ..verdict(
                    attempt.legal,
                    attempt.fault,
                    attempt.best,
                    attempt.is_optimal(),
                    has_costs,
                )
            })
        })
    }
}

fn verdict(
    legal: Length,
    fault: Option<MoveFault>,
    best: Option<Length>,
    is_optimal: bool,
    has_costs: bool,
) -> pb::CheckPathResponse {
    let (legal_moves, cost) = numbers(Some(legal), has_costs);
    let (best_moves, best_cost) = numbers(best, has_costs);
    let name = match fault {
        None => pb::MoveFault::Unspecified,
        Some(MoveFault::NotAJump) => pb::MoveFault::NotAJump,
        Some(MoveFault::OffTheBoard) => pb::MoveFault::OffTheBoard,
        Some(MoveFault::Blocked) => pb::MoveFault::Blocked,
        Some(MoveFault::Attacked) => pb::MoveFault::Attacked,
    };
    pb::CheckPathResponse {
        legal: Some(fault.is_none()),
        legal_moves,
        fault: Some(name.into()),
        optimal: Some(is_optimal),
        best_moves,
        cost,
        best_cost,
        ..Default::default()
    }
}
