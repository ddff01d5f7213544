//! A picture, whatever it is drawn with. Symbols are made on demand, since an overview may stand for
//! millions of squares.

use std::collections::BTreeMap;

use super::background::Background;
use super::symbol::{Stop, Symbol};
use crate::board::{Square, Window};

type Values<'a> = Box<dyn Fn(Square) -> Option<Symbol<'a>> + 'a>;

pub(crate) struct Picture<'a> {
    pub(super) subject: Subject,
    pub(super) caption: String,
    /// The lines under the caption of a rich picture.
    pub(super) subtitles: Vec<String>,
    /// What the symbols mean where that is not plain, each with the forms that need it.
    keys: Vec<(String, &'static [Form])>,
    /// What a puzzle asks, to go under the board.
    pub(super) task: Option<String>,
    pub(super) legend: Option<Legend>,
    pub(super) window: Window,
    pub(super) background: &'a Background<'a>,
    /// These cover the background.
    values: Option<Values<'a>>,
    /// The squares of a route in order. They may leave the window.
    pub(super) route: Vec<Square>,
    /// Whether its last move is illegal.
    pub(super) ends_in_fault: bool,
    /// The squares of the route, and its targets. These cover the values.
    pub(super) stops: BTreeMap<Square, Stop>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Route,
    Tour,
    Distances,
    Duel,
    Chances,
    Fractions,
}

/// What a picture is drawn with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Pipe,
    Terminal,
    Svg,
}

impl Form {
    pub const ALL: &[Self] = &[Self::Pipe, Self::Terminal, Self::Svg];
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
        background: &'a Background,
        window: Window,
    ) -> Self {
        Self {
            subject,
            caption,
            subtitles: vec![background.describe()],
            keys: Vec::from_iter(background.key().map(|key| (key, Form::ALL))),
            task: None,
            legend: None,
            window,
            background,
            values: None,
            route: Vec::new(),
            ends_in_fault: false,
            stops: BTreeMap::new(),
        }
    }

    pub(super) fn set_values(&mut self, values: impl Fn(Square) -> Option<Symbol<'a>> + 'a) {
        self.values = Some(Box::new(values));
    }

    /// The symbol on a square of the window.
    pub(super) fn symbol(&self, square: Square) -> Option<Symbol<'_>> {
        self.stops.get(&square).map(Symbol::Stop).or_else(|| self.symbol_under_stops(square))
    }

    pub(super) fn symbol_under_stops(&self, square: Square) -> Option<Symbol<'_>> {
        let value = self.values.as_ref().and_then(|values| values(square));
        value.or_else(|| self.background.symbol(square))
    }

    pub(super) fn add_key(&mut self, key: impl Into<String>, forms: &'static [Form]) {
        self.keys.push((key.into(), forms));
    }

    pub(super) fn keys(&self, form: Form) -> impl Iterator<Item = String> {
        self.keys.iter().filter(move |key| key.1.contains(&form)).map(|key| key.0.clone())
    }

    /// Every symbol in the window, some perhaps twice. Without values, the window can be of any size.
    pub(super) fn symbols(&self) -> impl Iterator<Item = (Square, Symbol<'_>)> {
        let squares: Box<dyn Iterator<Item = Square>> = if self.values.is_some() {
            Box::new(self.window.squares())
        } else {
            Box::new(
                self.background.squares_with_symbols(self.window).chain(self.stops.keys().copied()),
            )
        };
        let inside = squares.filter(|&square| self.window.contains(square));
        inside.filter_map(|square| Some((square, self.symbol(square)?)))
    }
}
