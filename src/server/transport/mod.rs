//! Sockets, TLS and HTTP connections. Nothing here knows what an RPC is.
//!
//! tonic's own transport cannot hold a deadline over a stream, cut off a stalled reader or bound a
//! shutdown, so connections are served on hyper directly.

mod certificate;
mod connection;
mod fair_read;
pub(super) mod grpc_web;
mod hosts;
mod linger;
mod listener;
mod open_files;
mod peer;
pub(super) mod stall;
mod tls;
mod window;

pub(crate) use certificate::explain_certificate_error;
pub(super) use connection::{Rules, Service};
pub(super) use hosts::{AllowedHosts, plain_text};
pub(super) use listener::{Listener, WhenFull};
pub(super) use open_files::ConnectionLimits;
pub(super) use peer::{OpenCallGuard, Peer};
pub(super) use tls::Tls;
