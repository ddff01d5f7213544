//! Walks from every start at once.
//!
//! A walk's chances and means are those of the squares one move away, averaged. So one pass over the
//! board takes every start a step further, and one linear system has every start's mean.

mod exact;
mod walks;

use self::walks::Walks;
use super::options::{Options, check_steps, check_targets};
use super::table::Table;
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::{Budget, Error};

/// What becomes of the walk from each square of a window. A blocked square has 0 in every table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkMap {
    /// With a number of steps, the chance that the walk has not ended by then. Up to 1,000 steps its
    /// relative error is at most 1e-12. One that is too small for a double is 0, but
    /// [`Table::log10`] stays accurate.
    pub survivals: Option<Table>,
    /// Without a number of steps, the mean number of moves. It is infinite if the walk never ends.
    pub mean_steps: Option<Table>,
    /// With targets, the chance that the walk ends on one, within the steps if they were given.
    pub target_chances: Option<Table>,
    /// With the means, a proven bound on their relative error and on the absolute error of the chances.
    pub error_bound: Option<f64>,
}

/// For each square of a window as the start, what a [`Walk`](super::Walk) gives after `steps` or,
/// without them, what [`analyze`](super::analyze) gives. So a target's own entry is about the first
/// return. Every step is taken, and `options.conditional` has no effect.
///
/// # Errors
/// If the board is infinite; a target or the window is off it; a target is blocked; the error of the
/// means cannot be brought under 1e-6; or the budget runs out.
///
/// ```
/// use knight_service::board::{Board, Leaper};
/// use knight_service::solver::Budget;
/// use knight_service::solver::walk::{self, Options};
///
/// let (board, options) = (Board::rectangle(3, 3)?, Options::default());
/// let map = walk::map(&board, Leaper::KNIGHT, &[], Some(2), board.bounds().unwrap(), options, &Budget::default())?;
/// let survivals = map.survivals.unwrap();
/// assert_eq!((survivals.get("A1".parse()?), survivals.get("B2".parse()?)), (Some(0.0625), Some(0.0)));
/// assert_eq!(survivals.log10("B2".parse()?), Some(f64::NEG_INFINITY));
/// # Ok::<(), knight_service::solver::Error>(())
/// ```
pub fn map(
    board: &Board,
    leaper: Leaper,
    targets: &[Square],
    steps: Option<u64>,
    window: Window,
    options: Options,
    budget: &Budget,
) -> Result<WalkMap, Error> {
    board.bounds().ok_or(Error::InfiniteAnalysis)?;
    board.check_window(window)?;
    steps.map(check_steps).transpose()?;
    check_targets(board, None, targets)?;
    let walks = Walks { board, leaper, targets, rule: options.edge_rule, window, budget };
    let table = || Table::zeros(window, options.exact, budget);
    let (mut values, mut target_chances) =
        (table()?, (!targets.is_empty()).then(table).transpose()?);
    if steps.is_some() {
        values.keep_logarithms(budget)?;
    }
    let chances = target_chances.as_mut();

    // A walk that cannot end is the same after any number of steps.
    let error_bound = match steps.map(|steps| if walks.can_end() { steps } else { 0 }) {
        None => Some(walks.means(&mut values, chances)?),
        Some(steps) if options.exact => {
            exact::survivals(&walks, steps, &mut values, chances).map(|()| None)?
        }
        Some(steps) => walks.survivals(steps, &mut values, chances).map(|()| None)?,
    };
    let (survivals, mean_steps) =
        if steps.is_some() { (Some(values), None) } else { (None, Some(values)) };
    Ok(WalkMap { survivals, mean_steps, target_chances, error_bound })
}
