//! The walk as a Markov chain: how long it lasts, what it reaches, and where it spends its time.
//!
//! A walk that ends is an absorbing chain, whose means solve a linear [`system`]. Its first move is
//! counted apart, so that a target on the start needs no case of its own. A walk that never ends
//! needs no solving: its time on each square is in proportion to that square's moves.

mod cholesky;
mod coarse_grid;
mod conjugate_gradients;
mod doubles;
mod every_start;
mod exact;
mod result;
mod system;

use conjugate_gradients::ConjugateGradients;
use dashu_int::UBig;
use doubles::WORST_ERROR;
pub(super) use every_start::every_mean;
pub use result::{Analysis, ExactAnalysis};
use system::{Place, System};

use super::options::{EdgeRule, Options, check_targets};
use super::region::{self, WalkRegion};
use super::result::Fraction;
use super::scaled_float::ScaledFloat;
use super::simd::Stencil;
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::{Budget, Error};

/// The means of a walk from `start` that ends when it falls off or when a move lands on one of
/// `targets`. The start is not a landing, so a target there asks about the first return.
///
/// The shares of time are given for the squares of `window`, if there is one. `options.conditional`
/// has no effect.
///
/// # Errors
/// If the board is infinite; a square or the window is off it; a target is blocked and not the start;
/// the error cannot be brought under 1e-6; or the budget runs out.
///
/// ```
/// use knight_service::board::{Board, Leaper};
/// use knight_service::solver::Budget;
/// use knight_service::solver::walk::{self, EdgeRule, Options};
///
/// let (corner, mut options) = ("A1".parse()?, Options::default());
/// options.edge_rule = EdgeRule::LegalOnly;
/// let round_trip = walk::analyze(&Board::default(), Leaper::KNIGHT, corner, &[corner], None, options, &Budget::default())?;
/// assert!((round_trip.mean_steps() / 168.0 - 1.0).abs() <= round_trip.error_bound());
/// # Ok::<(), knight_service::solver::Error>(())
/// ```
pub fn analyze(
    board: &Board,
    leaper: Leaper,
    start: Square,
    targets: &[Square],
    window: Option<Window>,
    options: Options,
    budget: &Budget,
) -> Result<Analysis, Error> {
    board.bounds().ok_or(Error::InfiniteAnalysis)?;
    board.check(start)?;
    check_targets(board, Some(start), targets)?;
    window.map_or(Ok(()), |window| board.check_window(window))?;
    let squares = window.map_or(0, Window::area);
    let _lease = budget.lease(squares.saturating_mul(if options.exact { 128 } else { 8 }))?;
    budget.foresee(30 * squares)?;
    let answer = Answer { window, is_exact: options.exact, budget };

    let is_legal_only = options.edge_rule == EdgeRule::LegalOnly;
    if is_legal_only
        && (region::is_stuck(board, leaper, start) || targets.is_empty() && window.is_none())
    {
        // The knight stays where it is, or nothing is asked that depends on where it goes.
        let ends = targets.contains(&start);
        let visits = |square| UBig::from(square == start);
        return answer.of_counts(ends.then_some(&UBig::ONE), &UBig::from(ends), &UBig::ONE, visits);
    }

    let region = WalkRegion::new(board, leaper, start, u64::MAX, budget)?.with_targets(targets);
    budget.foresee_memory(Stencil::bytes(&region, EdgeRule::FallOff, 4))?;
    if region.board.is_open() && !(is_legal_only && targets.is_empty()) {
        budget.foresee(ConjugateGradients::least_work(&region))?;
    }
    let chain = Chain::new(
        System::joined_to(&region, options.edge_rule, &[region.start], budget)?,
        options.edge_rule,
    );
    if is_legal_only && chain.last_moves().next().is_none() && chain.first_hits == 0 {
        let total: f64 = chain.system.cells().map(|place| chain.choices(place)).sum();
        let visits =
            |square| UBig::from(chain.place(square).map_or(0, |place| chain.choices(place) as u8));
        answer.of_counts(None, &UBig::ZERO, &UBig::from(total as u64), visits)
    } else if options.exact {
        chain.exactly(&answer)
    } else {
        chain.in_doubles(window)
    }
}

/// What form an answer must take.
struct Answer<'a> {
    window: Option<Window>,
    is_exact: bool,
    budget: &'a Budget,
}

impl Answer<'_> {
    /// Of `walks` walks, if they end, `arrivals` end on a target. They make `moves` moves in all, and
    /// `visits` gives how many of those from each square.
    fn of_counts(
        &self,
        walks: Option<&UBig>,
        arrivals: &UBig,
        moves: &UBig,
        visits: impl Fn(Square) -> UBig,
    ) -> Result<Analysis, Error> {
        let mut lease = self.budget.lease(0)?;
        let (mut time_shares, mut exact_shares) = (Vec::new(), Vec::new());
        for visits in self.window.into_iter().flat_map(Window::squares).map(visits) {
            self.budget.charge(100)?;
            time_shares.push(ScaledFloat::ratio(&visits, moves).to_f64());
            if self.is_exact {
                let share = Fraction::new(visits, moves, self.budget)?;
                lease.grow((share.numerator.len() + share.denominator.len()) as u64)?;
                exact_shares.push(share);
            }
        }
        let fraction = |top: &UBig, bottom: &UBig| Fraction::new(top.clone(), bottom, self.budget);
        let exact = self.is_exact.then(|| {
            let mean_steps = walks.map(|walks| fraction(moves, walks)).transpose()?;
            Ok::<_, Error>(ExactAnalysis {
                mean_steps,
                target_chance: fraction(arrivals, walks.unwrap_or(&UBig::ONE))?,
                time_shares: exact_shares,
            })
        });
        Ok(Analysis {
            mean_steps: walks
                .map_or(f64::INFINITY, |walks| ScaledFloat::ratio(moves, walks).to_f64()),
            target_chance: walks.map_or(0.0, |walks| ScaledFloat::ratio(arrivals, walks).to_f64()),
            // Two integers are rounded, and then their quotient.
            error_bound: if walks.is_some() { 2.0 * f64::EPSILON } else { 0.0 },
            window: self.window,
            time_shares,
            exact: exact.transpose()?,
        })
    }
}

/// A walk's system, with its first and last moves.
struct Chain<'a> {
    system: System<'a>,
    rule: EdgeRule,
    /// The moves that the first step picks among, and how many of them land on a target.
    first_choices: u8,
    first_hits: u8,
}

impl<'a> Chain<'a> {
    fn new(system: System<'a>, rule: EdgeRule) -> Self {
        let region = system.region;
        Self {
            system,
            rule,
            first_choices: region.choices(region.start, rule),
            first_hits: region.hits(region.start),
        }
    }

    fn choices(&self, (colour, at): Place) -> f64 {
        self.system.choices[colour][at]
    }

    /// The place of a square of the real board, if it is transient.
    fn place(&self, square: Square) -> Option<Place> {
        self.system.place(self.system.region.view(Window::around(square, 0))?.first())
    }

    fn is_start(&self, square: Square) -> bool {
        self.system.region.real(self.system.region.start) == square
    }

    /// Where each move from a transient square onto a target begins.
    fn last_moves(&self) -> impl Iterator<Item = Place> {
        self.system.region.targets.iter().flat_map(|&target| self.system.neighbours(target))
    }

    fn exactly(&self, answer: &Answer<'_>) -> Result<Analysis, Error> {
        let (start, leaper) = (self.system.region.start, self.system.region.leaper);
        let is_first = |square| leaper.move_list().iter().any(|&step| start + step == square);
        let solved = exact::solve(&self.system, |square| is_first(square).into())?;
        let walks = &solved.denominator * self.first_choices;
        let later_visits = |place| &solved.numerators[&place] * self.choices(place) as u8;
        let moves =
            solved.numerators.keys().fold(walks.clone(), |sum, &place| sum + later_visits(place));
        let arrivals =
            self.last_moves().fold(&solved.denominator * self.first_hits, |sum, place| {
                sum + &solved.numerators[&place]
            });
        answer.of_counts(Some(&walks), &arrivals, &moves, |square| {
            self.place(square).map_or(UBig::ZERO, later_visits)
                + &walks * u8::from(self.is_start(square))
        })
    }

    fn in_doubles(&self, window: Option<Window>) -> Result<Analysis, Error> {
        let (system, first_choices) = (&self.system, f64::from(self.first_choices));
        let solver = ConjugateGradients::new(system)?;
        let means = doubles::mean_steps(&solver)?;
        let mean_steps = 1.0
            + system.neighbours(system.region.start).map(|place| means.get(place)).sum::<f64>()
                / first_choices;
        // A walk that cannot fall off ends on a target, since it ends.
        let target_chance = if self.rule == EdgeRule::LegalOnly {
            1.0
        } else {
            f64::from(self.first_hits) / first_choices
        };
        let mut analysis = Analysis {
            mean_steps,
            target_chance,
            error_bound: means.error_bound,
            window,
            time_shares: Vec::new(),
            exact: None,
        };
        drop(means);

        let last_moves = if self.rule == EdgeRule::FallOff { self.last_moves().count() } else { 0 };
        if window.is_some() || last_moves > 0 {
            let visits = doubles::visits(&solver)?;
            if last_moves > 0 {
                let later: f64 = self.last_moves().map(|place| visits.get(place)).sum();
                analysis.target_chance = (target_chance + later / first_choices).min(1.0);
                analysis.error_bound =
                    analysis.error_bound.max(visits.error_bound + last_moves as f64 * f64::EPSILON);
            }
            let share = |square| {
                let later =
                    self.place(square).map_or(0.0, |place| visits.get(place) * self.choices(place));
                ((f64::from(self.is_start(square)) + later / first_choices) / mean_steps).min(1.0)
            };
            system.budget.charge(30 * window.map_or(0, Window::area))?;
            analysis.time_shares =
                window.into_iter().flat_map(Window::squares).map(share).collect();
        }
        if analysis.error_bound <= WORST_ERROR { Ok(analysis) } else { Err(Error::Inaccurate) }
    }
}
