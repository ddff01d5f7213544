//! Reaching a far step without taking every step before it, for layers and for survival alike.
//!
//! Most walks *settle*: after a while the layer keeps its shape and only shrinks, at a rate that
//! [`rate_bounds`] finds. A small board on which the walk does not settle is left to a [`Jump`].

mod jump;
mod long_float;
mod rate_bounds;
mod settling;
mod squaring;

pub(super) use jump::Jump;
pub(super) use long_float::LongFloat;
pub(super) use rate_bounds::{RateBounds, next_look};
pub(super) use settling::{MixingTest, settled_rate, settling_step};
