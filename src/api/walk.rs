//! `ComputeSurvival` and `AnalyzeWalk`, and the fields that all walks share.

use super::Change::{Lower, Omit, Shrink};
use super::request::Reader;
use super::response::SizeLimit;
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::board::{Board, Square, Window};
use crate::solver::Budget;
use crate::solver::walk::{self, EdgeRule, Options};

/// On a larger board, a window that is left out does not stand for the whole board.
pub(crate) const WHOLE_BOARD_SQUARES: u64 = 250_000;

/// The whole board, if a window that is left out stands for it.
pub(super) fn whole_board(board: &Board) -> Option<Window> {
    board.bounds().filter(|bounds| bounds.area() <= WHOLE_BOARD_SQUARES)
}

impl Reader<'_> {
    /// Reads the `board` and the `start` of a walk.
    pub(super) fn walk(
        self,
        board: Option<&pb::Board>,
        start: Option<&pb::Square>,
    ) -> Result<(Board, Square), Error> {
        self.safe_board(board, |board| request::square("start", start, board))
    }

    /// Reads the `targets` of a walk. An empty stream never calls the solver, so they are checked here.
    pub(super) fn walk_targets(
        self,
        messages: &[pb::Square],
        board: &Board,
        start: Option<Square>,
    ) -> Result<Vec<Square>, Error> {
        let targets = self.squares("targets", messages, board)?;
        for (index, target) in targets.chunks(1).enumerate() {
            walk::check_targets(board, start, target)
                .map_err(|error| Error::from(error).at_index("targets", Some(index)))?;
        }
        Ok(targets)
    }
}

pub(super) fn steps(steps: Option<i64>) -> Result<u64, Error> {
    let steps = steps.ok_or_else(|| {
        Error::invalid("steps", "missing; give the length of the walk, from 0 to 10^18")
    })?;
    Ok(walk::check_steps(request::count("steps", steps)?)?)
}

pub(super) fn options(edge_rule: i32, exact: bool, conditional: bool) -> Result<Options, Error> {
    let edge_rule = match pb::EdgeRule::try_from(edge_rule) {
        Ok(pb::EdgeRule::Unspecified | pb::EdgeRule::FallOff) => EdgeRule::FallOff,
        Ok(pb::EdgeRule::LegalOnly) => EdgeRule::LegalOnly,
        Err(_) => {
            let problem = "is not an edge rule; use EDGE_RULE_FALL_OFF or EDGE_RULE_LEGAL_ONLY";
            return Err(Error::invalid("edge_rule", format!("{edge_rule} {problem}")));
        }
    };
    Ok(Options { edge_rule, exact, conditional })
}

impl Unary for pb::ComputeSurvivalRequest {
    type Response = pb::ComputeSurvivalResponse;

    fn remedies(&self, _: Limit) -> Vec<Remedy> {
        Remedy::those([
            (self.exact, Omit.of("exact")),
            (true, Lower.of("steps")),
            (true, Shrink.of("board")),
        ])
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let reader = Reader { limits, budget };
        let (board, start) = reader.walk(self.board.as_ref(), self.start.as_ref())?;
        let leaper = request::leaper(self.leaper.as_ref())?;
        let steps = steps(self.steps)?;
        let (survival, exact) = if self.exact {
            walk::exact_survival(&board, leaper, start, steps, budget)
                .map(|(survival, exact)| (survival, Some(exact.into())))?
        } else {
            (walk::survival(&board, leaper, start, steps, budget)?, None)
        };
        let response = pb::ComputeSurvivalResponse {
            survival: Some(survival.value()),
            log10_survival: Some(survival.log10()),
            exact,
        };
        SizeLimit::by_exact(limits).admit(response, budget)
    }
}

impl Unary for pb::AnalyzeWalkRequest {
    type Response = pb::AnalyzeWalkResponse;

    fn remedies(&self, _: Limit) -> Vec<Remedy> {
        Remedy::those([(self.exact, Omit.of("exact")), (true, Shrink.of("board"))])
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let reader = Reader { limits, budget };
        let (board, start) = reader.walk(self.board.as_ref(), self.start.as_ref())?;
        let leaper = request::leaper(self.leaper.as_ref())?;
        let targets = reader.walk_targets(&self.targets, &board, Some(start))?;
        let options = options(self.edge_rule, self.exact, false)?;
        let window = request::window(self.window.as_ref(), &board)?.or(whole_board(&board));

        let size = SizeLimit::by_window(self.window.is_some(), limits);
        // The shortest fraction takes eight bytes, as a double does.
        let least_bytes =
            window.map_or(0, Window::area).saturating_mul(if self.exact { 16 } else { 8 });
        size.check(least_bytes)?;
        let analysis = walk::analyze(&board, leaper, start, &targets, window, options, budget)?;
        let mut response = pb::AnalyzeWalkResponse {
            mean_steps: Some(analysis.mean_steps),
            target_chance: Some(analysis.target_chance),
            error_bound: Some(analysis.error_bound),
            window: window.map(Into::into),
            time_shares: analysis.time_shares,
            ..Default::default()
        };
        if let Some(exact) = analysis.exact {
            response.exact_mean_steps = exact.mean_steps.map(Into::into);
            response.exact_target_chance = Some(exact.target_chance.into());
            response.exact_time_shares = exact.time_shares.into_iter().map(Into::into).collect();
        }
        budget.hold(prost::Message::encoded_len(&response) as u64)?;
        size.admit(response, budget)
    }
}
