//! The flags that the commands about random walks share.

use crate::api::pb;
use crate::board::Square;
use crate::cli::Error;
use crate::cli::input::{Squares, whole_number};
use crate::cli::setup::Setup;

/// What ends a walk.
#[derive(clap::Args)]
pub(super) struct RuleFlags {
    /// What happens to a move off the board or onto a blocked square; fall-off ends the walk, and
    /// legal-only never picks such a move
    #[arg(long, value_name = "RULE", default_value = "fall-off")]
    edge_rule: EdgeRule,
    /// End the walk when a move lands on one of these squares [default: the targets in the --grid
    /// file]
    #[arg(long, value_name = "SQUARES")]
    targets: Vec<Squares>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EdgeRule {
    /// The move ends the walk
    FallOff,
    /// The knight never picks such a move
    LegalOnly,
}

impl RuleFlags {
    pub fn edge_rule(&self) -> pb::EdgeRule {
        match self.edge_rule {
            EdgeRule::FallOff => pb::EdgeRule::FallOff,
            EdgeRule::LegalOnly => pb::EdgeRule::LegalOnly,
        }
    }

    /// Whether `--targets` was given.
    pub fn names_targets(&self) -> bool {
        !self.targets.is_empty()
    }

    pub fn targets(&self, setup: &mut Setup) -> Result<Vec<Square>, Error> {
        if self.targets.is_empty() {
            setup.sources.push(("targets", "the grid's target"));
            return Ok(setup.targets.clone());
        }
        setup.distinct("--targets", &self.targets)
    }
}

pub(super) fn steps(text: &str) -> Result<i64, &'static str> {
    let steps = whole_number(text).filter(|steps| *steps >= 0);
    steps.ok_or("write a whole number from 0 to 1e18, such as 30 or 1e9")
}
