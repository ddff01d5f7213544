//! `MapWalks`.

use prost::Message;

use super::Change::{Lower, Omit, Shrink};
use super::request::Reader;
use super::response::SizeLimit;
use super::walk::{options, steps};
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::solver::walk::{self, Table};
use crate::solver::{self, Budget};

impl Unary for pb::MapWalksRequest {
    type Response = pb::MapWalksResponse;

    fn remedies(&self, limit: Limit) -> Vec<Remedy> {
        Remedy::those([
            (self.exact, Omit.of("exact")),
            (self.steps.is_some() && (limit == Limit::Work || self.exact), Lower.of("steps")),
            (self.steps.is_some(), Shrink.of("window")),
            (true, Shrink.of("board")),
        ])
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let reader = Reader { limits, budget };
        let board = &reader.safe_board(self.board.as_ref(), |_| Ok(None))?.0;
        let bounds = board.bounds().ok_or(solver::Error::InfiniteAnalysis)?;
        let leaper = request::leaper(self.leaper.as_ref())?;
        let targets = reader.walk_targets(&self.targets, board, None)?;
        let steps = self.steps.map(|_| steps(self.steps)).transpose()?;
        let options = options(self.edge_rule, self.exact, false)?;
        let window = request::window(self.window.as_ref(), board)?.unwrap_or(bounds);

        let size = SizeLimit::by_window(self.window.is_some(), limits);
        // The fraction of an infinite mean takes two bytes, and the shortest other one eight.
        let bytes = (if self.exact { 10 } else { 8 }) * (1 + u64::from(!targets.is_empty()));
        size.check(window.area().saturating_mul(bytes))?;
        let mut map = walk::map(board, leaper, &targets, steps, window, options, budget)?;
        let logarithms = map.survivals.as_mut().map(|it| std::mem::take(&mut it.logarithms));
        let (survivals, exact_survivals) = fields(map.survivals);
        let (mean_steps, exact_mean_steps) = fields(map.mean_steps);
        let (target_chances, exact_target_chances) = fields(map.target_chances);
        let mut response = pb::MapWalksResponse {
            window: Some(window.into()),
            survivals,
            mean_steps,
            target_chances,
            error_bound: map.error_bound,
            exact_survivals,
            exact_mean_steps,
            exact_target_chances,
            log10_survivals: logarithms.unwrap_or_default(),
        };
        // Logarithms that say nothing new are not worth making an answer too large for a client.
        let is_large = response.encoded_len() as u64 > SizeLimit::by_window(false, limits).bytes();
        if is_large && !response.has_underflow() {
            response.log10_survivals = Vec::new();
        }
        size.admit(response, budget)
    }
}

impl pb::MapWalksResponse {
    /// Whether some survival is too small for a double to hold in full.
    pub(crate) fn has_underflow(&self) -> bool {
        let mut pairs = self.survivals.iter().zip(&self.log10_survivals);
        pairs.any(|(value, log10)| !value.is_normal() && log10.is_finite())
    }
}

fn fields(table: Option<Table>) -> (Vec<f64>, Vec<pb::Fraction>) {
    let (values, fractions) = table.map(|it| (it.values, it.fractions)).unwrap_or_default();
    (values, fractions.into_iter().map(|it| it.map(Into::into).unwrap_or_default()).collect())
}
