//! Who is at the other end of a connection.

use std::net::SocketAddr;
use std::sync::Arc;

use crate::server::pool::Share;

pub(crate) struct Peer {
    pub(crate) address: SocketAddr,
    /// The names in its certificate, under mutual TLS.
    pub(crate) identity: Option<String>,
    pub(crate) share: Arc<Share>,
}

impl Peer {
    pub(super) fn new(address: SocketAddr, identity: Option<String>) -> Self {
        Self { address, identity, share: Arc::default() }
    }
}
