//! `knight serve`: the RPCs over gRPC, bounded, observable and safe to restart.
//!
//! A request passes through these folders in order:
//!
//! ```text
//! transport   accepts sockets, speaks TLS, HTTP and gRPC-Web, and closes idle and old connections
//! http        turns a Connect or JSON request into a gRPC call, and serves the page
//! call        what every call shares: its deadline, panics, and its record in `telemetry`
//! rpc         picks the handler, which tries the work inline and then on a thread of the `pool`
//! ```
//!
//! Requests are checked and solved in [`api`](crate::api). The server looks inside one only to
//! convert it from JSON, to count its lists before it is decoded, and to summarise it for the log.

mod call;
mod error;
mod grpc;
mod http;
mod lifecycle;
mod monitor;
mod pool;
mod rpc;
mod serve;
mod settings;
mod signals;
mod telemetry;
mod transport;

use std::time::Duration;

pub(crate) use self::error::Error;
pub(crate) use self::grpc::VERSION_HEADER;
use self::serve::{Sockets, serve};
pub(crate) use self::settings::Settings;
use self::telemetry::logs;
use self::transport::Tls;
pub(crate) use self::transport::explain_certificate_error;

/// Serves until SIGTERM or SIGINT, and returns once the open calls have ended.
pub(crate) fn run(settings: &Settings) -> Result<(), Error> {
    settings.check()?;
    let _flush_on_return = logs::start(settings.log_format, settings.log_level);
    let tls = Tls::load(settings)?;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(settings::cores())
        .enable_all()
        .build()
        .map_err(Error::Runtime)?;
    runtime.spawn(return_free_memory());
    let outcome = runtime.block_on(async {
        let stops = signals::stops().map_err(Error::Runtime)?;
        let hangups = signals::hangups().map_err(Error::Runtime)?;
        serve(settings, Sockets::bind(settings).await?, tls, stops, hangups).await
    });
    // Any work that still runs has lost its caller.
    runtime.shutdown_background();
    outcome
}

/// The allocator gives freed memory back some seconds later, but only if something calls it then. A
/// server that has gone quiet would keep its peak.
async fn return_free_memory() {
    loop {
        tokio::time::sleep(Duration::from_secs(2)).await;
        _ = tokio::task::spawn_blocking(|| mimalloc::collect(false)).await;
    }
}
