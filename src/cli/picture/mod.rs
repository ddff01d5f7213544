//! Answers as pictures. Each is a few marks on a window, which [`text`] and [`svg`] both draw the
//! way a chess diagram is drawn, with rank 1 at the bottom.

mod mark;
mod raster;
mod scene;
mod svg;
mod text;

pub(super) use scene::Picture;
pub(super) use svg::Sheet;
pub(super) use text::Canvas;
