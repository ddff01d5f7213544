//! `--every-start`, for `knight survival` and `knight analyze`.

use std::io::Write;

use super::table::{self, Column, TableFlags};
use super::walk_flags::RuleFlags;
use crate::api::{self, pb};
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::error::warn;
use crate::cli::output::{Output, chance};
use crate::cli::picture::{Background, Picture};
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

    let background = Background::new(&setup, None, &targets);
    let picture = || Picture::every_start(&background, window, &request, values, fractions);
    let log10 = |index: usize| {
        answer.log10_survivals.get(index).copied().unwrap_or_else(|| libm::log10(values[index]))
    };
    let columns = [
        Column::new(name, values.len(), |index, output| match steps {
            Some(_) => write!(output, "{}", chance::survival_in_full(values[index], log10(index))),
            None => write!(output, "{:?}", values[index]),
        }),
        Column::doubles("target_chance", &answer.target_chances),
        Column::fractions("numerator,denominator", fractions),
        Column::fractions("target_numerator,target_denominator", &answer.exact_target_chances),
    ];
    let text = |(index, &value): (usize, &f64)| match (fractions.get(index), steps) {
        (Some(fraction), _) if value.is_finite() => chance::fraction(fraction),
        (_, Some(steps)) => chance::survival(value, log10(index), steps),
        _ if value == 0.0 => "0".into(),
        (_, None) => chance::mean(value, answer.error_bound()),
    };
    let rows = |output: &mut Output| {
        table::write_rows(values.iter().enumerate().map(text), window, output)
    };
    // A picture holds only doubles, so a terminal then gets the rows too.
    if answer.has_underflow() && !exact {
        if flags.draw || flags.view.svg.is_some() {
            warn(
                "survivals under 1e-308 are too small to draw; the plain table and --csv have them",
            );
        } else if !flags.csv && !flags.view.json {
            return Ok(rows(output)?);
        }
    }
    flags.show(&answer, picture, (&columns, window, setup.notation), output, rows)
}
