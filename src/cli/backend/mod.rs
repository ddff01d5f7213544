//! Who answers: this process or a server, over the same messages.

mod connection;
mod local;
mod progress;
mod remote;

use std::num::NonZeroUsize;
use std::time::Duration;

use super::Error;
use crate::api::{LIMITS_HEADING, Limit, Limits, pb};
pub(super) use connection::ConnectionFlags;
use connection::time;
use local::Local;
use progress::Meter;
use remote::Remote;
pub(super) use remote::Rpc;

#[derive(clap::Args)]
#[command(mut_args = hide_limit)]
pub(super) struct BackendFlags {
    #[command(flatten)]
    connection: ConnectionFlags,
    /// How long to keep retrying if the server is busy or a stream breaks
    #[arg(long, value_name = "TIME", env = "KNIGHT_RETRY_FOR", default_value = "15s")]
    #[arg(value_parser = time, hide_short_help = true, help_heading = "Server")]
    retry_for: Duration,
    /// The most threads to compute on [default: one for each core]
    #[arg(long, value_name = "N", env = "KNIGHT_THREADS", help_heading = LIMITS_HEADING)]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    limits: Limits,
}

/// Few users need the limits, and a refusal names the one to raise, so only the long help has them.
fn hide_limit(flag: clap::Arg) -> clap::Arg {
    let is_limit = flag.get_help_heading() == Some(LIMITS_HEADING);
    // No request is encoded in this process.
    let is_unused = flag.get_long() == Some(Limit::RequestBytes.long());
    if is_limit { flag.hide_short_help(true).hide(is_unused) } else { flag }
}

impl BackendFlags {
    pub fn open(self) -> Result<Backend, Error> {
        Ok(match self.connection.server() {
            Some(url) => {
                Backend::Remote(Box::new(Remote::new(self.connection.open(url)?, self.retry_for)))
            }
            None => Backend::Local(Local::new(self.limits, self.threads)),
        })
    }
}

pub(super) enum Backend {
    Local(Local),
    Remote(Box<Remote>),
}

impl Backend {
    pub fn call<R: Rpc>(&self, request: &R) -> Result<R::Response, Error> {
        match self {
            Self::Local(local) => Ok(local.call(request)?),
            Self::Remote(remote) => remote.call(request),
        }
    }

    /// Hands over each layer as it arrives. Success means that the last one was among them.
    pub fn layers(
        &self,
        request: &pb::StreamLayersRequest,
        mut show: impl FnMut(pb::StreamLayersResponse) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let meter = Meter::start();
        let show = |layer| {
            meter.make_way();
            show(layer)
        };
        match self {
            Self::Local(local) => local.layers(request, &meter, show),
            Self::Remote(remote) => remote.layers(request, &meter, show),
        }
    }
}
