//! Finds the squares that blocks or a narrow board cut off from the root, which a guided search
//! would otherwise seek for ever.

use super::context::SearchContext;
use crate::board::Square;
use crate::solver::Error;
use crate::solver::flood::{self, Flood};
use crate::solver::squeeze::Squeeze;

/// The largest squeezed board that is worth flooding.
const MAX_SQUEEZED_AREA: u64 = 1 << 24;

/// A test for squares that have no route to the root.
pub(super) struct Connectivity<'a> {
    context: SearchContext<'a>,
    /// The root's component on the squeezed board, if that is small enough. It settles every square.
    component: Option<(Squeeze<'a>, flood::Component)>,
}

impl<'a> Connectivity<'a> {
    pub(super) fn new(context: SearchContext<'a>) -> Result<Self, Error> {
        let SearchContext { board, leaper, root, start, budget, .. } = context;
        let squeeze = board
            .bounds()
            .map(|bounds| Squeeze::for_connection(board, bounds, leaper, &[root, start], budget));
        let component =
            match squeeze.transpose()?.filter(|squeeze| squeeze.area() <= MAX_SQUEEZED_AREA) {
                Some(squeeze) => {
                    let region = Flood::new(&squeeze.board, leaper, budget)?
                        .rooted(squeeze.image(root))?
                        .into_component()?;
                    Some((squeeze, region))
                }
                None => None,
            };
        Ok(Self { context, component })
    }

    /// Whether a free square other than the root is certain to have no route.
    pub(super) fn cut_off(&self, square: Square) -> Result<bool, Error> {
        if let Some((squeeze, region)) = &self.component {
            return Ok(!squeeze.image(square).is_some_and(|image| region.contains(image)));
        }
        let SearchContext { board, leaper, root, budget, .. } = self.context;
        let mut pocket = Flood::new(board, leaper, budget)?.exempting(root).rooted([square])?;
        Ok(pocket.fill(flood::pocket_tiles(board, leaper))? && !pocket.has_seen(root))
    }
}
