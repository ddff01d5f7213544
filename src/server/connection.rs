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
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_stream::StreamExt;
use tonic::body::Body;
use tonic::transport::server::TcpIncoming;
use tower::ServiceExt;

use super::activity::{Activity, Visit};
use super::download::PIECE;
use super::{Error, Settings, stall};

/// How long a connection with no open call has to answer a goodbye.
const LINGER: Duration = Duration::from_secs(1);

/// The pause after a failed accept. Out of file descriptors, the next would fail at once.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);

/// The silence after which TCP checks that a peer is still there.
const KEEPALIVE: Duration = Duration::from_mins(1);

/// What answers the requests of a connection.
pub(super) trait Service:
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

pub(super) struct Listener {
    incoming: TcpIncoming,
    address: SocketAddr,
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
    /// Binds a port for plain HTTP/2. `flag` is the one that gave the address.
    pub(super) fn bind(
        flag: &'static str,
        address: SocketAddr,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let failed = |cause| Error::Listen { flag, address, cause };
        let incoming = TcpIncoming::bind(address).map_err(failed)?;
        Ok(Self {
            address: incoming.local_addr().map_err(failed)?,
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
        })
    }

    pub(super) fn with_tls(mut self, tls: Option<TlsAcceptor>) -> Self {
        self.rules.tls = tls;
        self
    }

    pub(super) fn with_http1(mut self, http1: bool) -> Self {
        self.rules.http1 = http1;
        self
    }

    /// Keeps a gauge at the number of open connections.
    pub(super) fn counted_in(self, open: Gauge) -> Self {
        Self { open, ..self }
    }

    pub(super) fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until the futures from `closing` resolve, and then until every connection has closed.
    pub(super) async fn serve<F>(self, service: impl Service, closing: impl Fn() -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let Self { mut incoming, max_connections, open, rules, .. } = self;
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
        let activity = Arc::new(Activity::new(peer));
        let visited = Arc::clone(&activity);
        let service = hyper::service::service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(Visit::new(&visited));
            service.clone().oneshot(request.map(Body::new))
        });
        let http = self.http();
        let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            biased;
            _ = activity.after_its_calls(connection.as_mut()) => return,
            () = self.retirement(&activity, closing) => {}
        }
        // GOAWAY: open calls finish here, and new ones go elsewhere.
        connection.as_mut().graceful_shutdown();
        tokio::select! {
            _ = connection => {}
            () = async { sleep(LINGER).await; activity.idle_for(LINGER).await } => {}
        }
    }

    fn http(&self) -> auto::Builder<stall::Executor> {
        let mut http = auto::Builder::new(stall::Executor { timeout: self.stall_timeout });
        http.http1().timer(TokioTimer::new()).header_read_timeout(self.idle_timeout);
        http.http2()
            .max_concurrent_streams(self.max_streams)
            // By default, 20 calls that are cancelled before they are read end the whole connection.
            .max_pending_accept_reset_streams(self.max_streams as usize)
            .max_send_buf_size(PIECE)
            .auto_date_header(false);
        if self.http1 { http } else { http.http2_only() }
    }

    /// Resolves when the connection should take no more calls.
    async fn retirement(&self, activity: &Activity, closing: impl Future<Output = ()>) {
        let old = async {
            let Some(age) = self.max_age else { return pending().await };
            // Within a tenth either way, so clients that connected together do not return together.
            let jitter = RandomState::new().hash_one(activity.peer) as f64 / u64::MAX as f64;
            sleep(age.mul_f64(0.9 + 0.2 * jitter)).await;
        };
        tokio::select! {
            () = activity.idle_for(self.idle_timeout) => {}
            () = old => {}
            () = closing => {}
        }
    }
}
