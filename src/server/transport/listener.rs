//! Accepts connections, and closes them when they are idle, old or no longer wanted.

use std::convert::Infallible;
use std::future::pending;
use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::{Request, Response};
use hyper::body::Incoming;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use prometheus_client::metrics::gauge::Gauge;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_stream::StreamExt;
use tonic::body::Body;
use tonic::transport::server::TcpIncoming;
use tower::ServiceExt;

use super::idle::{OpenCallGuard, OpenCalls};
use super::linger::Lingering;
use super::stall::{self, MAX_CHUNK};
use crate::server::settings::Settings;

/// The least time that a connection has to answer a GOAWAY.
const GOAWAY_GRACE: Duration = Duration::from_secs(1);

/// The pause after a failed accept. Out of file descriptors, the next would fail at once.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);

/// The silence after which TCP checks that a peer is still there.
const KEEPALIVE: Duration = Duration::from_mins(1);

/// What answers the requests of a connection.
pub(in crate::server) trait Service:
    tower::Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
    + Clone
    + Send
    + 'static
{
}

impl<S> Service for S
where
    S: tower::Service<Request<Body>, Response = Response<Body>, Error = Infallible>
        + Clone
        + Send
        + 'static,
    S::Future: Send,
{
}

pub(in crate::server) struct Listener {
    incoming: TcpIncoming,
    max_connections: usize,
    open: Gauge,
    rules: Rules,
}

/// How each connection is served.
struct Rules {
    tls: Option<TlsAcceptor>,
    http1: bool,
    max_streams: u32,
    stall_timeout: Duration,
    idle_timeout: Duration,
    max_age: Option<Duration>,
}

impl Listener {
    /// Serves plain HTTP/2 on a socket that is already bound.
    pub(in crate::server) fn new(socket: TcpListener, settings: &Settings) -> Self {
        let incoming = TcpIncoming::from(socket);
        Self {
            incoming: incoming.with_nodelay(Some(true)).with_keepalive(Some(KEEPALIVE)),
            max_connections: settings.max_connections as usize,
            open: Gauge::default(),
            rules: Rules {
                tls: None,
                http1: false,
                max_streams: settings.max_streams,
                stall_timeout: settings.stall_timeout,
                idle_timeout: settings.idle_timeout,
                max_age: settings.max_connection_age,
            },
        }
    }

    pub(in crate::server) fn with_tls(mut self, tls: Option<TlsAcceptor>) -> Self {
        self.rules.tls = tls;
        self
    }

    pub(in crate::server) fn with_http1(mut self, http1: bool) -> Self {
        self.rules.http1 = http1;
        self
    }

    /// Keeps a gauge at the number of open connections.
    pub(in crate::server) fn counted_in(self, open: Gauge) -> Self {
        Self { open, ..self }
    }

    /// Serves until the futures from `closing` resolve, and then until every connection has closed.
    pub(in crate::server) async fn serve<F>(self, service: impl Service, closing: impl Fn() -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let Self { mut incoming, max_connections, open, rules } = self;
        let rules = Arc::new(rules);
        let mut connections = JoinSet::new();
        let mut closed = pin!(closing());
        loop {
            tokio::select! {
                biased;
                () = &mut closed => break,
                Some(_) = connections.join_next() => {}
                Some(accepted) = incoming.next() => match accepted {
                    // Unlike a wait in the backlog, this sends the client on to another replica.
                    Ok(_) if connections.len() >= max_connections => {
                        tracing::warn!("turned a connection away at --max-connections");
                    }
                    Ok(socket) => {
                        let serving = Arc::clone(&rules).serve(socket, service.clone(), closing());
                        connections.spawn(stall::guard(serving, rules.stall_timeout));
                    }
                    Err(error) => {
                        tracing::warn!(%error, "cannot accept a connection");
                        sleep(ACCEPT_BACKOFF).await;
                    }
                },
            }
            open.set(connections.len() as i64);
        }
        drop(incoming);
        while connections.join_next().await.is_some() {
            open.dec();
        }
    }
}

impl Rules {
    async fn serve(
        self: Arc<Self>,
        socket: TcpStream,
        service: impl Service,
        closing: impl Future<Output = ()>,
    ) {
        let Ok(peer) = socket.peer_addr() else { return };
        let socket = Lingering::new(socket, self.stall_timeout);
        let Some(tls) = &self.tls else {
            return self.serve_http(socket, peer, service, closing).await;
        };
        let mut closing = pin!(closing);
        let handshake = tokio::select! {
            handshake = timeout(self.stall_timeout, tls.accept(socket)) => handshake,
            () = &mut closing => return,
        };
        match handshake.unwrap_or_else(|elapsed| Err(elapsed.into())) {
            Ok(stream) => self.serve_http(stream, peer, service, closing).await,
            Err(error) => tracing::info!(%peer, error = error.to_string(), "TLS handshake failed"),
        }
    }

    async fn serve_http(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + 'static,
        peer: SocketAddr,
        service: impl Service,
        closing: impl Future<Output = ()>,
    ) {
        let open_calls = Arc::new(OpenCalls::new(peer));
        let counted = Arc::clone(&open_calls);
        let service = hyper::service::service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(OpenCallGuard::new(&counted));
            service.clone().oneshot(request.map(Body::new))
        });
        let http = self.http();
        let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            biased;
            _ = open_calls.batch_writes(connection.as_mut()) => return,
            () = self.should_close(&open_calls, closing) => {}
        }
        // GOAWAY: open calls finish here, and new ones go elsewhere.
        connection.as_mut().graceful_shutdown();
        let given_up = async {
            sleep(GOAWAY_GRACE).await;
            // A call ends when its last byte is in our buffers, which the client has yet to read.
            if open_calls.has_had_any() {
                open_calls.idle_for(self.stall_timeout).await;
            }
        };
        tokio::select! {
            _ = connection => {}
            () = given_up => {}
        }
    }

    fn http(&self) -> auto::Builder<stall::Executor> {
        let mut http = auto::Builder::new(stall::Executor { timeout: self.stall_timeout });
        http.http1().timer(TokioTimer::new()).header_read_timeout(self.idle_timeout);
        http.http2()
            .max_concurrent_streams(self.max_streams)
            // By default, 20 calls that are cancelled before they are read end the whole connection.
            .max_pending_accept_reset_streams(self.max_streams as usize)
            .max_send_buf_size(MAX_CHUNK)
            .auto_date_header(false);
        if self.http1 { http } else { http.http2_only() }
    }

    /// Resolves when the connection should take no more calls.
    async fn should_close(&self, open_calls: &OpenCalls, closing: impl Future<Output = ()>) {
        let old = async {
            let Some(age) = self.max_age else { return pending().await };
            // Within a tenth either way, so clients that connected together do not return together.
            let jitter = RandomState::new().hash_one(open_calls.peer) as f64 / u64::MAX as f64;
            sleep(age.mul_f64(0.9 + 0.2 * jitter)).await;
        };
        tokio::select! {
            () = open_calls.idle_for(self.idle_timeout) => {}
            () = old => {}
            () = closing => {}
        }
    }
}
