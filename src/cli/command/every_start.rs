//! `--every-start`, for `knight survival` and `knight analyze`.

use super::table::{self, Column};
use super::view::{ViewFlags, canvas};
use crate::api::{self, pb};
use crate::board::Square;
use crate::cli::Error;
use crate::cli::backend::Backend;
use crate::cli::output::{Output, chance};
use crate::cli::picture::{Picture, Scenery};
use crate::cli::setup::{Setup, all_numbered};
use crate::solver;

pub(super) struct EveryStart<'a> {
    /// With these it asks for the survivals, and without them for the means.
    pub steps: Option<i64>,
    pub edge_rule: pb::EdgeRule,
    pub targets: &'a [Square],
    pub exact: bool,
    pub draw: bool,
    pub csv: bool,
    pub view: &'a ViewFlags,
}

impl EveryStart<'_> {
    pub fn run(self, setup: &Setup, backend: &Backend, output: &mut Output) -> Result<(), Error> {
        let window = self.view.window.on(setup)?.or(setup.board.bounds());
        let window = window.ok_or_else(|| api::Error::from(solver::Error::InfiniteAnalysis))?;
        let request = pb::MapWalksRequest {
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            edge_rule: self.edge_rule.into(),
            targets: all_numbered(self.targets),
            steps: self.steps,
            window: Some(window.into()),
            exact: self.exact,
        };
        let answer = setup.call(backend, &request)?;
        let (name, values, fractions) = match self.steps {
            Some(_) => ("survival", &answer.survivals, &answer.exact_survivals),
            None => ("mean_steps", &answer.mean_steps, &answer.exact_mean_steps),
        };

        let scenery = Scenery::new(setup, None, self.targets);
        let picture = || Picture::every_start(&scenery, window, &request, values, fractions);
        self.view.save(picture)?;
        if self.view.json {
            output.json(&answer)?;
        } else if self.csv {
            let columns = [
                Column::doubles(name, values),
                Column::doubles("target_chance", &answer.target_chances),
                Column::fractions("numerator,denominator", fractions),
                Column::fractions(
                    "target_numerator,target_denominator",
                    &answer.exact_target_chances,
                ),
            ];
            table::write_csv(&columns, window, setup.notation, output)?;
        } else if self.draw || output.screen().is_some() {
            picture().write(output, canvas(output))?;
        } else {
            let text = |(index, &value): (usize, &f64)| match (fractions.get(index), self.steps) {
                (Some(fraction), _) if value.is_finite() => chance::fraction(fraction),
                _ if value == 0.0 => "0".into(),
                (_, Some(steps)) => chance::survival(value, libm::log10(value), steps),
                (_, None) => chance::mean(value, answer.error_bound()),
            };
            table::write_rows(values.iter().enumerate().map(text), window, output)?;
        }
        Ok(())
    }
}
