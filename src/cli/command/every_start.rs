//! `--every-start`, for `knight survival` and `knight analyze`.

use super::table::{self, Column, TableFlags};
use super::walk_flags::RuleFlags;
use crate::api::{self, pb};
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::output::{Output, chance};
use crate::cli::picture::{Picture, Scenery};
use crate::cli::setup::{Setup, all_numbered};
use crate::solver;

/// With `steps` it prints the survivals, and without them the means.
pub(super) fn print(
    mut setup: Setup,
    (steps, rule, exact): (Option<i64>, &RuleFlags, bool),
    flags: &TableFlags,
    backend: BackendFlags,
    output: &mut Output,
) -> Result<(), Error> {
    let (targets, backend) = (rule.targets(&mut setup)?, backend.open()?);
    let window = flags.view.window.on(&setup)?.or(setup.board.bounds());
    let window = window.ok_or_else(|| api::Error::from(solver::Error::InfiniteAnalysis))?;
    let request = pb::MapWalksRequest {
        board: Some(setup.message.clone()),
        leaper: setup.leaper,
        edge_rule: rule.edge_rule().into(),
        targets: all_numbered(&targets),
        steps,
        window: Some(window.into()),
        exact,
    };
    let answer = setup.call(&backend, &request)?;
    let (name, values, fractions) = match steps {
        Some(_) => ("survival", &answer.survivals, &answer.exact_survivals),
        None => ("mean_steps", &answer.mean_steps, &answer.exact_mean_steps),
    };

    let scenery = Scenery::new(&setup, None, &targets);
    let picture = || Picture::every_start(&scenery, window, &request, values, fractions);
    let columns = [
        Column::doubles(name, values),
        Column::doubles("target_chance", &answer.target_chances),
        Column::fractions("numerator,denominator", fractions),
        Column::fractions("target_numerator,target_denominator", &answer.exact_target_chances),
    ];
    let text = |(index, &value): (usize, &f64)| match (fractions.get(index), steps) {
        (Some(fraction), _) if value.is_finite() => chance::fraction(fraction),
        _ if value == 0.0 => "0".into(),
        (_, Some(steps)) => chance::survival(value, libm::log10(value), steps),
        (_, None) => chance::mean(value, answer.error_bound()),
    };
    flags.show(&answer, picture, (&columns, window, setup.notation), output, |output| {
        table::write_rows(values.iter().enumerate().map(text), window, output)
    })
}
