//! Answers as pictures. Each is a few symbols on a window, which [`text`] and [`svg`] both draw the
//! way a chess diagram is drawn, with rank 1 at the bottom.
//!
//! A picture in a pipe is read by programs and stays plain. On a terminal and in a file it is
//! *rich*: it also has a subtitle, a legend, chess pieces and shorter labels.

mod background;
mod colour;
mod diagram;
mod layout;
mod markup;
mod model;
mod raster;
mod route;
mod scene;
mod sheet;
mod svg;
mod symbol;
mod text;

pub(super) use background::Background;
pub(super) use model::Picture;
pub(super) use route::Route;
pub(super) use scene::WalkStyle;
pub(super) use sheet::Sheet;
pub(super) use text::Canvas;
