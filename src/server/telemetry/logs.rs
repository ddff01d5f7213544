//! The log: one line for each event, on stderr.
//!
//! A client's text is always a string field, never part of a message, so both formats escape it.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use http::HeaderValue;
use tonic::Code;
use tracing::{Level, field};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::server::grpc::{Method, status_name};
use crate::server::pool::Spending;
use crate::server::settings::{LogFormat, Settings};
use crate::server::transport::Peer;
use crate::solver::walk;

/// A successful call that takes this long is logged without being asked for.
const SLOW: Duration = Duration::from_secs(1);

/// Lines beyond this backlog are dropped, so a log that nobody reads cannot hold up calls.
const BACKLOG: usize = 8192;

/// Enough of a header for any real trace or request id.
const ID_BYTES: usize = 128;

/// Starts logging, panics included. Dropping the guard writes out the backlog.
pub(crate) fn start(format: LogFormat, level: Level) -> WorkerGuard {
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(BACKLOG).finish(std::io::stderr());
    let lines = tracing_subscriber::fmt::layer().with_writer(writer).with_target(false);
    let lines = match format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    tracing_subscriber::registry().with(lines).with(ours).init();
    std::panic::set_hook(Box::new(|panic| tracing::error!(panic = panic.to_string(), "a bug")));
    guard
}

/// Logs the settings in force, each under its flag's name. A flag that is off is left out.
pub(crate) fn starting(settings: &Settings, max_connections: u32) {
    let time = |time| field::display(humantime::format_duration(time));
    let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
    let origins: Vec<_> = settings.grpc_web_origins.iter().map(id).collect();
    let hosts = &settings.allowed_hosts;
    let (capacity, limits) = (settings.capacity(), settings.limits);
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        threads = capacity.threads,
        simd = walk::instruction_set(),
        listen = %settings.listen,
        metrics_listen = settings.metrics_listen.map(field::display),
        grpc_web_origins = (!origins.is_empty()).then(|| origins.join(",")),
        allowed_hosts = (!hosts.is_empty()).then(|| hosts.join(",")),
        no_http = settings.no_http,
        max_queue = capacity.queue.all,
        max_queue_long = capacity.queue.long,
        max_total_memory = capacity.memory,
        max_connections,
        max_streams = settings.max_streams,
        stall_timeout = time(settings.stall_timeout()),
        stall_timeout_spares_readers = settings.spares_readers(),
        idle_timeout = time(settings.idle_timeout),
        max_connection_age = settings.max_connection_age.map(time),
        tls_cert = path(&settings.tls_cert),
        tls_key = path(&settings.tls_key),
        tls_client_ca = path(&settings.tls_client_ca),
        shutdown_delay = time(settings.shutdown_delay),
        shutdown_grace = time(settings.shutdown_grace),
        log_format = settings.log_format.to_possible_value().map(|name| name.get_name().to_owned()),
        log_level = settings.log_level.as_str().to_lowercase(),
        max_work = limits.work,
        max_call_memory = limits.memory,
        max_request_bytes = limits.request_bytes,
        max_response_bytes = limits.response_bytes,
        max_queries = limits.queries,
        max_list_squares = limits.squares,
        max_alternatives = limits.alternatives,
        "starting"
    );
}

/// A call that has ended.
pub(crate) struct Entry<'a> {
    pub(crate) method: Method,
    pub(crate) code: Code,
    pub(crate) message: Option<&'a str>,
    pub(crate) duration: Duration,
    pub(crate) spending: Spending,
    /// Whether it failed because the server was full.
    pub(crate) is_overload: bool,
    /// Summarises the request, which is worth doing only for a line that is written.
    pub(crate) request: &'a dyn Fn() -> Option<String>,
    pub(crate) peer: Option<&'a Peer>,
    pub(crate) traceparent: Option<&'a HeaderValue>,
    pub(crate) request_id: Option<&'a HeaderValue>,
}

pub(crate) fn call(entry: &Entry<'_>) {
    // `tracing` needs the level as a constant.
    macro_rules! log {
        ($level:expr) => {
            tracing::event!(
                $level,
                method = entry.method.name,
                status = status_name(entry.code),
                seconds = seconds(entry.duration),
                queue_seconds = seconds(entry.spending.queued.unwrap_or_default()),
                compute_seconds = seconds(entry.spending.computed),
                work = entry.spending.work,
                memory_bytes = entry.spending.memory,
                request = (entry.request)(),
                peer = entry.peer.map(|peer| field::display(peer.address)),
                identity = entry.peer.and_then(|peer| peer.identity.as_deref()),
                traceparent = entry.traceparent.map(id).as_deref(),
                "x-request-id" = entry.request_id.map(id).as_deref(),
                error = entry.message,
                "call"
            )
        };
    }
    match entry.code {
        Code::Internal => log!(Level::ERROR),
        _ if entry.is_overload => log!(Level::WARN),
        Code::Ok if entry.duration < SLOW => log!(Level::DEBUG),
        _ => log!(Level::INFO),
    }
}

fn seconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}

fn id(header: &HeaderValue) -> Cow<'_, str> {
    String::from_utf8_lossy(&header.as_bytes()[..header.len().min(ID_BYTES)])
}
