//! `VisitSquares`, which solves a puzzle, and `CheckPath`, which judges an attempt at one.

use super::Change::{Approach, Lower, Omit, Shorten};
use super::path::{DEFAULT_MAX_SQUARES, RouteWriter, numbers};
use super::terrain::{Terrain, has_changing_attacks, search_remedies};
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::board::Square;
use crate::solver::path::{Judgement, MoveFault};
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
        let mut writer = RouteWriter::new(self.max_squares, DEFAULT_MAX_SQUARES, &terrain)?;
        let start = request::square("start", self.start.as_ref(), &terrain.board)?;
        let targets = terrain.squares("targets", &self.targets)?;

        let best = terrain.with_router(rules, Some(start), |router| {
            let best = router.itinerary(start, &targets, writer.most_squares(), self.count_paths);
            let has_other_causes = self.count_paths || has_changing_attacks(self.board.as_ref());
            best.map_err(|error| blame(error, &targets, has_other_causes))
        })?;
        let length = best.as_ref().map(|best| best.length);
        length.map(|length| writer.foresee(length)).transpose()?;
        let route = writer.answer(length, best.as_ref().map_or(&[], |best| &best.squares))?;
        let response = pb::VisitSquaresResponse {
            reachable: route.reachable,
            moves: route.moves,
            cost: route.cost,
            path: route.path,
            truncated: route.truncated,
            order: best.iter().flat_map(|best| &best.order).map(|&index| index as i32).collect(),
            best_path_count: match best {
                None if self.count_paths => "0".into(),
                best => best.and_then(|best| best.count).unwrap_or_default(),
            },
        };
        writer.size.admit(response, budget)
    }
}

/// Fewer targets are no remedy where the pieces make the states, whether they are targets or not.
fn fewer(board: Option<&pb::Board>, targets: &[pb::Square], helps: bool) -> (bool, Remedy) {
    (helps && targets.len() > 1 && !has_changing_attacks(board), Shorten.of("targets"))
}

/// Names the target at fault, or the list if its length alone makes too many states.
fn blame(error: solver::Error, targets: &[Square], has_other_causes: bool) -> Error {
    match error {
        solver::Error::DoubleTarget(target) => {
            Error::from(error).at_index("targets", targets.iter().rposition(|&it| it == target))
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
        let targets = terrain.squares("targets", &self.targets)?;
        let has_costs = terrain.costs.is_some();
        terrain.with_router(rules, route.first().copied(), |router| {
            if targets.is_empty() {
                return Ok(verdict(router.check(&route)?, has_costs));
            }
            let attempt = router.check_attempt(&route, &targets);
            let has_other_causes = has_changing_attacks(self.board.as_ref());
            let attempt = attempt.map_err(|error| blame(error, &targets, has_other_causes))?;
            let squares = |squares: &[Square]| squares.iter().copied().map(Into::into).collect();
            let (legal, fault, best) = (attempt.legal, attempt.fault, attempt.best);
            Ok(pb::CheckPathResponse {
                solved: Some(attempt.is_solved()),
                optimal: Some(attempt.is_optimal()),
                moves_left: numbers(attempt.rest, false).0,
                next_squares: squares(&attempt.next),
                best_next_squares: squares(&attempt.best_next),
                ..verdict(Judgement { legal, fault, best }, has_costs)
            })
        })
    }
}

fn verdict(judged: Judgement, has_costs: bool) -> pb::CheckPathResponse {
    let Judgement { legal, fault, best } = judged;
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
        optimal: Some(judged.is_optimal()),
        best_moves,
        cost,
        best_cost,
        ..Default::default()
    }
}
