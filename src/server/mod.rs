//! `knight serve`: the contract over gRPC, bounded, observable and safe to restart.
//!
//! A request passes through these modules in order:
//!
//! ```text
//! connection   accepts sockets, speaks TLS and HTTP, closes the idle and the old
//! web          turns gRPC-Web into gRPC, when that is on
//! call         what every call shares: deadline, panics, metrics, the log line
//! routes       picks health, reflection or the knight service
//! service      tries the work inline, then on the compute pool of `admission`
//! ```
//!
//! tonic frames the messages, but its transport cannot hold a deadline over a stream, cut off a
//! stalled reader or bound a shutdown, so connections are served on hyper directly.
//! What a request means is decided in [`api`](crate::api), never here.

mod activity;
mod admission;
mod call;
mod census;
mod codec;
mod connection;
mod download;
mod error;
mod layers;
mod lifecycle;
mod logs;
mod metrics;
mod monitor;
mod routes;
mod service;
mod settings;
mod stall;
mod tally;
mod tls;
mod upload;
mod web;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use error::Error;
pub(crate) use settings::{LimitFlags, Settings};
use tokio_rustls::TlsAcceptor;
use tower::ServiceBuilder;

use self::admission::Pool;
use self::call::Shared;
use self::connection::Listener;
use self::lifecycle::{Lifecycle, Phase, Signals};
use self::metrics::Metrics;
use self::routes::Routes;
use self::service::Knight;
use crate::solver::walk;

/// Serves until SIGTERM or SIGINT, and returns once the open calls have ended.
pub(crate) fn run(settings: Settings) -> Result<(), Error> {
    settings.check()?;
    let tls = tls::acceptor(&settings)?;
    let _flush_on_return = logs::start(settings.log_format, settings.log_level);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(settings::cores())
        .enable_all()
        .build()
        .map_err(Error::Runtime)?;
    runtime.spawn(return_free_memory());
    let outcome = runtime.block_on(serve(settings, tls));
    // Any work that still runs has lost its caller.
    runtime.shutdown_background();
    outcome
}

async fn serve(settings: Settings, tls: Option<TlsAcceptor>) -> Result<(), Error> {
    let signals = Signals::new().map_err(Error::Runtime)?;
    let lifecycle = Lifecycle::start().await;
    let pool = Arc::new(Pool::new(
        settings.threads(),
        settings.max_queue as usize,
        settings.max_total_memory.as_u64(),
    ));
    let metrics = Metrics::new(Arc::clone(&pool));
    let knight = Knight::new(settings.limits.into(), Arc::clone(&pool));
    let routes = Routes::new(knight, lifecycle.health());
    let shared = Arc::new(Shared { pool, metrics, lifecycle });

    let listener = Listener::bind("--listen", settings.listen, &settings)?
        .with_tls(tls)
        .with_http1(settings.serves_web())
        .counted_in(shared.metrics.open_connections.clone());
    if let Some(address) = settings.metrics_listen {
        let monitor = Listener::bind("--metrics-listen", address, &settings)?.with_http1(true);
        tracing::info!("metrics and probes on {}", monitor.address());
        // It never closes, so a draining server can still be watched.
        tokio::spawn(monitor.serve(monitor::service(Arc::clone(&shared)), std::future::pending));
    }
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        threads = settings.threads(),
        simd = walk::instruction_set(),
        "starting"
    );
    tracing::info!("listening on {}", listener.address());

    let calls = call::service(Arc::clone(&shared), routes);
    let service =
        ServiceBuilder::new().option_layer(web::layer(&settings.grpc_web_origins)).service(calls);
    let closing = {
        let shared = Arc::clone(&shared);
        move || shared.lifecycle.reaches(Phase::Closing)
    };
    let serving = tokio::spawn(listener.serve(service, closing));
    shared.lifecycle.stop_on(signals, &settings, serving).await;
    Ok(())
}

/// The allocator gives freed memory back some seconds later, but only if something calls it then. A
/// server that has gone quiet would keep its peak.
async fn return_free_memory() {
    loop {
        tokio::time::sleep(Duration::from_secs(2)).await;
        _ = tokio::task::spawn_blocking(|| mimalloc::collect(false)).await;
    }
}
