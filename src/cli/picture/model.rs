//! A picture, whatever it is drawn with. Marks are made on demand, since an overview may stand for
//! millions of squares.

use std::collections::BTreeMap;

use super::mark::{Mark, Role};
use super::scenery::Scenery;
use crate::board::{Square, Window};

type Values<'a> = Box<dyn Fn(Square) -> Option<Mark<'a>> + 'a>;

pub(crate) struct Picture<'a> {
    pub(super) subject: Subject,
    pub(super) caption: String,
    /// The lines under the caption of a rich picture.
    pub(super) subtitles: Vec<String>,
    /// What the marks mean, where that is not plain.
    pub(super) keys: Vec<String>,
    pub(super) legend: Option<Legend>,
    pub(super) window: Window,
    pub(super) scenery: &'a Scenery<'a>,
    /// These cover the scenery.
    values: Option<Values<'a>>,
    /// The squares of a route in order. They may leave the window.
    pub(super) route: Vec<Square>,
    /// The label of each square of the route, or none for a target that it misses. These cover the values.
    pub(super) stops: BTreeMap<Square, Option<(String, Role)>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Route,
    Distances,
    Duel,
    Chances,
    Fractions,
}

/// A ramp of colours, between the words for its two ends.
pub(super) struct Legend {
    pub low: String,
    pub ramp: &'static [u8],
    pub high: String,
}

impl<'a> Picture<'a> {
    pub(super) fn new(
        subject: Subject,
        caption: String,
        scenery: &'a Scenery,
        window: Window,
    ) -> Self {
        Self {
            subject,
            caption,
            subtitles: vec![scenery.describe()],
            keys: scenery.key().into_iter().collect(),
            legend: None,
            window,
            scenery,
            values: None,
            route: Vec::new(),
            stops: BTreeMap::new(),
        }
    }

    pub(super) fn set_values(&mut self, values: impl Fn(Square) -> Option<Mark<'a>> + 'a) {
        self.values = Some(Box::new(values));
    }

    /// The mark on a square of the window.
    pub(super) fn mark(&self, square: Square) -> Option<Mark<'_>> {
        match self.stops.get(&square) {
            Some(&Some((ref label, role))) => Some(Mark::Stop(label, role)),
            Some(None) => Some(Mark::Target),
            None => {
                let value = self.values.as_ref().and_then(|values| values(square));
                value.or_else(|| self.scenery.mark(square))
            }
        }
    }

    /// Every mark in the window, some perhaps twice. Without values, the window can be of any size.
    pub(super) fn marks(&self) -> impl Iterator<Item = (Square, Mark<'_>)> {
        let squares: Box<dyn Iterator<Item = Square>> = if self.values.is_some() {
            Box::new(self.window.squares())
        } else {
            Box::new(self.scenery.marked_squares(self.window).chain(self.stops.keys().copied()))
        };
        let inside = squares.filter(|&square| self.window.contains(square));
        inside.filter_map(|square| Some((square, self.mark(square)?)))
    }
}
