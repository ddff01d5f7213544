//! Who is at the other end of a connection.

use std::net::SocketAddr;
use std::sync::Arc;

use crate::server::pool::Share;

pub(in crate::server) struct Peer {
    pub(in crate::server) address: SocketAddr,
    /// The names in its certificate, under mutual TLS.
    pub(in crate::server) identity: Option<String>,
    pub(in crate::server) share: Arc<Share>,
}

impl Peer {
    pub(super) fn new(address: SocketAddr, identity: Option<String>) -> Self {
        Self { address, identity, share: Arc::default() }
    }
}
