//! Sockets, TLS and HTTP connections. Nothing here knows what an RPC is.
//!
//! tonic's own transport cannot hold a deadline over a stream, cut off a stalled reader or bound a
//! shutdown, so connections are served on hyper directly.

pub(super) mod grpc_web;
mod idle;
mod linger;
mod listener;
pub(super) mod stall;
pub(super) mod tls;

pub(super) use idle::OpenCallGuard;
pub(super) use listener::{Listener, Service};
