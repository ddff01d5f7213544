//! The survivals from every start, in big integers over one denominator.

use dashu_int::UBig;

use super::walks::Walks;
use crate::solver::Error;
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::table::Table;

pub(super) fn survivals(
    walks: &Walks<'_>,
    steps: u64,
    survivals: &mut Table,
    chances: Option<&mut Table>,
) -> Result<(), Error> {
    let Walks { board, leaper, targets, rule, window, budget } = *walks;
    let (reach, ways) = (walks.reach(steps), leaper.moves().len());
    // A multiple of every number of moves that a step can pick among.
    let whole = if rule == EdgeRule::FallOff { ways } else { (1..=ways).fold(1, num_integer::lcm) };
    let bits = steps.saturating_mul(whole.next_power_of_two().ilog2().into());
    let step_work = reach.area().saturating_mul(120 + bits / 20);
    budget.foresee(
        step_work.saturating_mul(steps).saturating_mul(1 + u64::from(chances.is_some())),
    )?;
    let _lease = budget.lease(reach.area().saturating_mul(200 + bits / 4))?;

    // For each square, the squares that a step can land on, and what each counts for.
    let mut moves = Vec::new();
    for square in reach.squares() {
        budget.charge(200)?;
        let mut legal: Vec<_> = board.neighbours(square, leaper).collect();
        if rule == EdgeRule::LegalOnly && legal.is_empty() {
            legal.push(square);
        }
        let weight = whole / if rule == EdgeRule::LegalOnly { legal.len() } else { ways };
        let places: Vec<_> = legal.into_iter().filter_map(|next| reach.position(next)).collect();
        moves.push((places, weight));
    }

    let tables = [(Some(survivals), true), (chances, false)];
    for (table, counts_survivors) in
        tables.into_iter().filter_map(|(table, kind)| Some((table?, kind)))
    {
        let (mut numerators, mut denominator) =
            (vec![UBig::from(counts_survivors); moves.len()], UBig::ONE);
        for _ in 0..steps {
            for place in targets.iter().filter_map(|&target| reach.position(target)) {
                numerators[place] = &denominator * u8::from(!counts_survivors);
            }
            let next = moves.iter().map(|(places, weight)| {
                budget.charge(step_work / reach.area())?;
                Ok(places.iter().fold(UBig::ZERO, |sum, &place| sum + &numerators[place]) * weight)
            });
            numerators = next.collect::<Result<_, Error>>()?;
            denominator *= whole;
        }
        for square in window.squares().filter(|&square| board.is_free(square)) {
            table.set_exact(
                square,
                std::mem::take(&mut numerators[reach.index(square)]),
                &denominator,
                budget,
            )?;
        }
    }
    Ok(())
}
