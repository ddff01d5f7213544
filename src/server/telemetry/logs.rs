//! The log: one line for each event, on stderr.
//!
//! A client's text is always a string field, never part of a message, so both formats escape it.

use std::borrow::Cow;
use std::net::SocketAddr;
use std::time::Duration;

use http::HeaderValue;
use tonic::Code;
use tracing::{Level, field};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::server::grpc::{Method, status_name};
use crate::server::settings::LogFormat;

/// A successful call that takes this long is logged without being asked for.
const SLOW: Duration = Duration::from_secs(1);

/// Lines beyond this backlog are dropped, so a log that nobody reads cannot hold up calls.
const BACKLOG: usize = 8192;

/// Enough of a header for any real trace or request id.
const ID_BYTES: usize = 128;

/// Starts logging, panics included. Dropping the guard writes out the backlog.
pub(in crate::server) fn start(format: LogFormat, level: Level) -> WorkerGuard {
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

/// A call that has ended.
pub(in crate::server) struct Entry<'a> {
    pub(in crate::server) method: Method,
    pub(in crate::server) code: Code,
    pub(in crate::server) message: Option<&'a str>,
    pub(in crate::server) duration: Duration,
    pub(in crate::server) peer: Option<SocketAddr>,
    pub(in crate::server) traceparent: Option<&'a HeaderValue>,
    pub(in crate::server) request_id: Option<&'a HeaderValue>,
}

pub(in crate::server) fn call(entry: &Entry<'_>) {
    // `tracing` needs the level as a constant.
    macro_rules! log {
        ($level:expr) => {
            tracing::event!(
                $level,
                method = entry.method.name,
                status = status_name(entry.code),
                seconds = entry.duration.as_micros() as f64 / 1e6,
                peer = entry.peer.map(field::display),
                traceparent = entry.traceparent.map(id).as_deref(),
                "x-request-id" = entry.request_id.map(id).as_deref(),
                error = entry.message,
                "call"
            )
        };
    }
    match entry.code {
        Code::Internal => log!(Level::ERROR),
        Code::Ok if entry.duration < SLOW => log!(Level::DEBUG),
        _ => log!(Level::INFO),
    }
}

fn id(header: &HeaderValue) -> Cow<'_, str> {
    String::from_utf8_lossy(&header.as_bytes()[..header.len().min(ID_BYTES)])
}
