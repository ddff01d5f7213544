//! `FindTour`.

use super::Change::{Lower, Omit, Shrink};
use super::request::Reader;
use super::route_writer::{DEFAULT_MAX_SQUARES, RouteWriter};
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::solver::Budget;
use crate::solver::path::TourKind;

impl Unary for pb::FindTourRequest {
    type Response = pb::FindTourResponse;

    fn remedies(&self, limit: Limit) -> Vec<Remedy> {
        Remedy::those([
            (self.count_tours && limit == Limit::Work, Omit.of("count_tours")),
            (
                self.max_squares() > DEFAULT_MAX_SQUARES && limit == Limit::Memory,
                Lower.of("max_squares"),
            ),
            (true, Shrink.of("board")),
        ])
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let reader = Reader { limits, budget };
        let terrain = reader.terrain(self.board.as_ref(), self.leaper.as_ref(), false)?;
        let mut writer = RouteWriter::new(self.max_squares, DEFAULT_MAX_SQUARES, &terrain, reader)?;
        let start = request::optional_start(self.start.as_ref(), terrain.board())?;
        let kind = if self.closed { TourKind::Closed } else { TourKind::Open };

        let tour = writer.first(terrain.tours(start, kind, budget)?.as_mut(), self.count_tours)?;
        let response = pb::FindTourResponse {
            exists: tour.reachable,
            moves: tour.moves,
            path: tour.path,
            truncated: tour.truncated,
            tour_count: tour.path_count,
        };
        writer.size.admit(response, budget)
    }
}
