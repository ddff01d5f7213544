//! Answers as pictures. Each is a few marks on a window, which [`text`] and [`svg`] both draw the
//! way a chess diagram is drawn, with rank 1 at the bottom.
//!
//! A picture in a pipe is read by programs and stays plain. On a terminal and in a file it is
//! *rich*: it also has a subtitle, a legend, chess pieces and shorter labels.

mod colour;
mod mark;
mod model;
mod raster;
mod scene;
mod scenery;
mod svg;
mod text;

pub(super) use model::Picture;
pub(super) use scene::{Route, WalkStyle};
pub(super) use scenery::Scenery;
pub(super) use svg::Sheet;
pub(super) use text::Canvas;
