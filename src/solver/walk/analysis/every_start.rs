//! The means of the walks from all the squares of a region.

use dashu_int::UBig;

use super::conjugate_gradients::ConjugateGradients;
use super::doubles::{self, WORST_ERROR};
use super::exact;
use super::system::{Place, System};
use crate::board::{Square, Window};
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::simd::Stencil;
use crate::solver::walk::table::Table;
use crate::solver::{Budget, Error};

/// Sets the entries of the squares from which the walk ends, and gives the bound on their error.
pub(crate) fn every_mean(
    region: &WalkRegion,
    rule: EdgeRule,
    means: &mut Table,
    chances: Option<&mut Table>,
    budget: &Budget,
) -> Result<f64, Error> {
    budget.foresee_memory(Stencil::bytes(region, EdgeRule::FallOff, 12))?;
    if region.board.is_open() {
        budget.foresee(ConjugateGradients::least_work(region))?;
    }
    let system = match rule {
        EdgeRule::FallOff => {
            let free = region.bounds.squares().filter(|&square| region.board.is_free(square));
            System::new(region, rule, free, budget)?
        }
        EdgeRule::LegalOnly => System::joined_to(region, rule, &region.targets, budget)?,
    };
    let starts = Starts { system: &system, rule };
    budget.charge(30 * means.window.area())?;
    if means.is_exact() {
        starts.exactly(means, chances)
    } else {
        starts.in_doubles(means, chances)
    }
}

struct Starts<'a> {
    system: &'a System<'a>,
    rule: EdgeRule,
}

/// How a square's number follows from the solution: (`constant` + the sum over `places`) / `divisor`.
struct Entry {
    square: Square,
    /// For the mean, and for the chance of a target.
    constants: [u8; 2],
    places: [Option<Place>; 8],
    divisor: u8,
}

impl Starts<'_> {
    /// A transient square has its own unknown. From a target, the first move is counted apart.
    fn entries(&self, window: Window) -> impl Iterator<Item = Entry> {
        let (system, region) = (self.system, self.system.region);
        region.view(window).into_iter().flat_map(Window::squares).filter_map(move |local| {
            let (square, mut places) = (region.real(local), [None; 8]);
            if let Some(place) = system.place(local) {
                places[0] = Some(place);
                return Some(Entry { square, constants: [0, 0], places, divisor: 1 });
            }
            if !region.is_target(local) || !system.covers(local) {
                return None;
            }
            places
                .iter_mut()
                .zip(system.neighbours(local))
                .for_each(|(slot, place)| *slot = Some(place));
            // A knight with no legal move lands on its target by staying.
            let divisor = region.choices(local, self.rule).max(1);
            Some(Entry { square, constants: [divisor, region.hits(local)], places, divisor })
        })
    }

    fn in_doubles(&self, means: &mut Table, chances: Option<&mut Table>) -> Result<f64, Error> {
        let fill = |table: &mut Table, kind: usize, solution: &doubles::Solution, most: f64| {
            for Entry { square, constants, places, divisor } in self.entries(table.window) {
                let sum: f64 = places.into_iter().flatten().map(|place| solution.get(place)).sum();
                table.set(
                    square,
                    ((f64::from(constants[kind]) + sum) / f64::from(divisor)).min(most),
                );
            }
        };
        let solver = ConjugateGradients::new(self.system)?;
        let steps = doubles::mean_steps(&solver)?;
        fill(means, 0, &steps, f64::INFINITY);
        let mut error_bound = steps.error_bound;
        match (chances, self.rule) {
            (None, _) => {}
            // A walk that cannot fall off ends on a target, since it ends.
            (Some(chances), EdgeRule::LegalOnly) => {
                self.entries(chances.window).for_each(|entry| chances.set(entry.square, 1.0));
            }
            (Some(chances), EdgeRule::FallOff) => {
                let arrivals = doubles::target_chances(&solver, steps)?;
                fill(chances, 1, &arrivals, 1.0);
                error_bound = error_bound.max(arrivals.error_bound);
            }
        }
        if error_bound <= WORST_ERROR { Ok(error_bound) } else { Err(Error::Inaccurate) }
    }

    fn exactly(&self, means: &mut Table, chances: Option<&mut Table>) -> Result<f64, Error> {
        let (system, region) = (self.system, self.system.region);
        let fill = |table: &mut Table, kind: usize, solution: exact::Solution| {
            self.entries(table.window).try_for_each(|entry| {
                let exact::Solution { numerators, denominator, .. } = &solution;
                let terms = entry.places.iter().flatten().map(|place| &numerators[place]);
                let sum = denominator * entry.constants[kind] + terms.sum::<UBig>();
                table.set_exact(entry.square, sum, &(denominator * entry.divisor), system.budget)
            })
        };
        fill(means, 0, exact::solve(system, |square| region.choices(square, self.rule))?)?;
        match (chances, self.rule) {
            (None, _) => {}
            (Some(chances), EdgeRule::LegalOnly) => {
                self.entries(chances.window).try_for_each(|entry| {
                    chances.set_exact(entry.square, UBig::ONE, &UBig::ONE, system.budget)
                })?;
            }
            (Some(chances), EdgeRule::FallOff) => {
                fill(chances, 1, exact::solve(system, |square| region.hits(square))?)?;
            }
        }
        // Two integers are rounded, and then their quotient.
        Ok(2.0 * f64::EPSILON)
    }
}
