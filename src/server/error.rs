//! Why the server did not start.

use std::io;
use std::net::SocketAddr;

/// A failure to start, as one line that names the flag to change.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{flag}: {problem}")]
    Setting { flag: &'static str, problem: String },
    #[error("cannot listen on {address}: {cause}; choose another address with {flag}")]
    Listen { flag: &'static str, address: SocketAddr, cause: io::Error },
    #[error("cannot start the runtime: {0}")]
    Runtime(io::Error),
}

impl Error {
    /// Whether the settings are at fault, and not the machine.
    pub(crate) fn is_bad_setting(&self) -> bool {
        matches!(self, Self::Setting { .. })
    }
}
