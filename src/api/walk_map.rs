//! `MapWalks`.

use super::Change::{Lower, Omit, Shrink};
use super::response::SizeLimit;
use super::terrain::Terrain;
use super::walk::{edge_rule, steps, targets};
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::solver::walk::{self, Options, Table};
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
        let board = Terrain::read_plain(self.board.as_ref(), limits, budget)?
            .into_safe_board(None, budget)?;
        let bounds = board.bounds().ok_or(solver::Error::InfiniteAnalysis)?;
        let leaper = request::leaper(self.leaper.as_ref())?;
        let targets = targets(&self.targets, &board, None, limits, budget)?;
        let steps = self.steps.map(|_| steps(self.steps)).transpose()?;
        let options = Options {
            edge_rule: edge_rule(self.edge_rule)?,
            exact: self.exact,
            conditional: false,
        };
        let window = request::window(self.window.as_ref(), &board)?.unwrap_or(bounds);

        let size = SizeLimit::by_window(self.window.is_some(), limits);
        // The fraction of an infinite mean takes two bytes, and the shortest other one eight.
        let bytes = (if self.exact { 10 } else { 8 }) * (1 + u64::from(!targets.is_empty()));
        size.check(window.area().saturating_mul(bytes))?;
        let map = walk::map(&board, leaper, &targets, steps, window, options, budget)?;
        let [
            (survivals, exact_survivals),
            (mean_steps, exact_mean_steps),
            (target_chances, exact_target_chances),
        ] = [map.survivals, map.mean_steps, map.target_chances]
            .map(|table| table.map(fields).unwrap_or_default());
        let response = pb::MapWalksResponse {
            window: Some(window.into()),
            survivals,
            mean_steps,
            target_chances,
            error_bound: map.error_bound,
            exact_survivals,
            exact_mean_steps,
            exact_target_chances,
        };
        size.admit(response, budget)
    }
}

fn fields(Table { values, fractions, .. }: Table) -> (Vec<f64>, Vec<pb::Fraction>) {
    (values, fractions.into_iter().map(|it| it.map(Into::into).unwrap_or_default()).collect())
}
