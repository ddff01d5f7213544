//! From a request's bytes to its response's bytes, by way of [`api`](crate::api) and the compute
//! pool. Nothing here knows of sockets or deadlines.

mod codec;
mod dispatch;
mod handlers;
mod json;
mod outline;
mod stream;

pub(super) use dispatch::{Dispatcher, shorten_encoding};
pub(super) use handlers::CallContext;
