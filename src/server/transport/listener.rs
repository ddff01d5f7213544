//! Accepts connections, up to a limit.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use tokio::net::TcpListener;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::sleep;
use tokio_stream::StreamExt;
use tonic::transport::server::TcpIncoming;

use super::connection::{Rules, Service};
use super::stall;

/// The pause after a failed accept. Out of file descriptors, the next would fail at once.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);

/// TCP probes a peer after each such silence, and gives up on the third. HTTP/2's pings would not do:
/// a proxy stops answering them while its own client is not reading.
const KEEPALIVE: Option<Duration> = Some(Duration::from_secs(10));

pub(crate) struct Listener {
    pub(crate) socket: TcpListener,
    pub(crate) rules: Rules,
    pub(crate) max_connections: u32,
    pub(crate) when_full: WhenFull,
    /// It is kept at the number of open connections.
    pub(crate) open: Gauge,
}

/// Which connection is closed when there is one too many.
pub(crate) enum WhenFull {
    /// Unlike a wait in the backlog, this sends the client on to another replica. Each is counted.
    Newest(Counter),
    /// For probes, which are brief and must always get in.
    Oldest,
}

impl Listener {
    /// Serves until the futures from `closing` resolve, and then until every connection has closed.
    pub(crate) async fn serve<F>(self, service: impl Service, closing: impl Fn() -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let Self { socket, rules, max_connections, when_full, open } = self;
        let mut incoming = TcpIncoming::from(socket)
            .with_nodelay(Some(true))
            .with_keepalive(KEEPALIVE)
            .with_keepalive_interval(KEEPALIVE)
            .with_keepalive_retries(Some(2));
        let rules = Arc::new(rules);
        let mut connections = JoinSet::new();
        let mut by_age = VecDeque::<AbortHandle>::new();
        let mut closed = pin!(closing());
        loop {
            open.set(connections.len() as i64);
            let accepted = tokio::select! {
                biased;
                () = &mut closed => break,
                Some(_) = connections.join_next() => continue,
                Some(accepted) = incoming.next() => accepted,
            };
            let socket = match accepted {
                Ok(socket) => socket,
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(ACCEPT_BACKOFF).await;
                    continue;
                }
            };
            by_age.retain(|connection| !connection.is_finished());
            if connections.len() >= max_connections as usize {
                if let WhenFull::Newest(refusals) = &when_full {
                    refusals.inc();
                    tracing::warn!("refused a connection because --max-connections is reached");
                    continue;
                }
                by_age.pop_front().inspect(AbortHandle::abort);
                connections.join_next().await;
            }
            let serving = Arc::clone(&rules).serve(socket, service.clone(), closing());
            let connection = connections.spawn(stall::guard(serving, rules.stall));
            if matches!(when_full, WhenFull::Oldest) {
                by_age.push_back(connection);
            }
        }
        drop(incoming);
        while connections.join_next().await.is_some() {
            open.dec();
        }
    }
}
