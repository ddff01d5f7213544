//! Serves one connection, and closes it when it is idle, old, blocked or no longer wanted.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryFutureExt;
use futures_util::future::Either;
use http::{HeaderValue, Method, Request, Response, Version};
use hyper::body::Incoming;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::{oneshot, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::io::InspectReader;
use tonic::body::Body;
use tower::ServiceExt;

use super::certificate::{self, explain_certificate_error};
use super::hosts::AllowedHosts;
use super::linger::Lingering;
use super::peer::{OpenCallGuard, Peer};
use super::stall::{self, MAX_CHUNK};
use super::window::{Metered, Window};
use crate::server::grpc::VERSION_HEADER;
use crate::server::settings::Settings;

/// The least time that a connection has to answer a GOAWAY.
const GOAWAY_GRACE: Duration = Duration::from_secs(1);

/// What answers the requests of a connection.
pub(crate) trait Service:
    tower::Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
    + Clone
    + Send
    + 'static
{
}

impl<S> Service for S
where
    S: tower::Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>,
    S: Clone + Send + 'static,
{
}

/// How each connection is served.
pub(crate) struct Rules {
    tls: Option<watch::Receiver<TlsAcceptor>>,
    http1: bool,
    hosts: AllowedHosts,
    max_streams: u32,
    pub(super) stall: stall::Policy,
    idle_timeout: Duration,
    max_age: Option<Duration>,
}

impl Rules {
    pub(crate) fn new(
        settings: &Settings,
        tls: Option<watch::Receiver<TlsAcceptor>>,
        http1: bool,
        hosts: AllowedHosts,
    ) -> Self {
        Self {
            tls,
            http1,
            hosts,
            max_streams: settings.max_streams,
            stall: stall::Policy {
                timeout: settings.stall_timeout(),
                spares_readers: settings.spares_readers(),
            },
            idle_timeout: settings.idle_timeout,
            max_age: settings.max_connection_age,
        }
    }

    pub(super) async fn serve(
        self: Arc<Self>,
        socket: TcpStream,
        service: impl Service,
        closing: impl Future<Output = ()> + Send + 'static,
    ) {
        let Ok(address) = socket.peer_addr() else { return };
        let Some(tls) = self.tls.as_ref().map(|current| current.borrow().clone()) else {
            return self.serve_http(socket, Peer::new(address, None), service, closing).await;
        };
        let mut closing = Box::pin(closing);
        let handshake = tokio::select! {
            handshake = timeout(self.stall.timeout, tls.accept(socket)) => handshake,
            () = &mut closing => return,
        };
        match handshake.unwrap_or_else(|elapsed| Err(elapsed.into())) {
            Ok(stream) => {
                let shown = stream.get_ref().1.peer_certificates().and_then(<[_]>::first);
                let peer = Peer::new(address, shown.and_then(|der| certificate::identity(der)));
                self.serve_http(stream, peer, service, closing).await;
            }
            Err(error) => {
                let error = error.to_string();
                let error = explain_certificate_error(&error).unwrap_or(&error);
                tracing::info!(peer = %address, error, "TLS handshake failed");
            }
        }
    }

    async fn serve_http(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + 'static,
        peer: Peer,
        service: impl Service,
        closing: impl Future<Output = ()> + Send + 'static,
    ) {
        let (peer, window) = (Arc::new(peer), Window::new(self.stall));
        let stream = Lingering::new(stream, self.stall.timeout, Arc::clone(&window));
        let stream = InspectReader::new(stream, window.inspector());
        let (counted, shared, hosts) = (Arc::clone(&peer), Arc::clone(&window), self.hosts.clone());
        let service = hyper::service::service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(OpenCallGuard::new(&counted));
            let is_head = request.method() == Method::HEAD;
            let window = (request.version() == Version::HTTP_2).then(|| Arc::clone(&shared));
            shared.note_new_call();
            let answer = match hosts.refusal(&request) {
                Some(refusal) => Either::Left(std::future::ready(Ok(refusal))),
                None => Either::Right(service.clone().oneshot(request.map(Body::new))),
            };
            answer.map_ok(move |it| finish(it, is_head).map(|body| Metered::new(body, window)))
        });
        let http = self.http();
        let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            biased;
            _ = peer.batch_writes(connection.as_mut()) => return,
            _ = self.should_close(Arc::clone(&peer), window, closing) => {}
        }
        // GOAWAY: open calls finish here, and new ones go elsewhere.
        connection.as_mut().graceful_shutdown();
        let given_up = async {
            sleep(GOAWAY_GRACE).await;
            // A call ends when its last byte is in our buffers, which the client has yet to read.
            if peer.has_called() {
                peer.idle_for(self.stall.timeout).await;
            }
        };
        tokio::select! {
            _ = connection => {}
            () = given_up => {}
        }
    }

    fn http(&self) -> auto::Builder<stall::Executor> {
        let mut http = auto::Builder::new(stall::Executor(self.stall));
        http.http1().timer(TokioTimer::new()).header_read_timeout(self.idle_timeout);
        http.http2()
            .max_concurrent_streams(self.max_streams)
            // By default, 20 calls that are cancelled before they are read end the whole connection.
            .max_pending_accept_reset_streams(self.max_streams as usize)
            // The default of 16 KiB takes three system calls for each such piece of an upload.
            .max_frame_size(64 << 10)
            .max_send_buf_size(MAX_CHUNK);
        if self.http1 { http } else { http.http2_only() }
    }

    /// Resolves when the connection should take no more calls. The causes are watched in a task of
    /// their own, so they are not polled with each read and write.
    fn should_close(
        &self,
        peer: Arc<Peer>,
        window: Arc<Window>,
        closing: impl Future<Output = ()> + Send + 'static,
    ) -> oneshot::Receiver<Infallible> {
        // Within a tenth either way, so clients that connected together do not return together.
        let age = self.max_age.map(|age| age.mul_f64(0.9 + 0.2 * fastrand::f64()));
        let (idle_timeout, (mut open, closed)) = (self.idle_timeout, oneshot::channel());
        tokio::spawn(async move {
            tokio::select! {
                () = peer.idle_for(idle_timeout) => {}
                () = sleep(age.unwrap_or_default()), if age.is_some() => {}
                () = window.given_up() => {}
                () = closing => {}
                () = open.closed() => {}
            }
        });
        closed
    }
}

/// What every response needs. hyper leaves out the body of a HEAD only in HTTP/1.
fn finish(mut response: Response<Body>, is_head: bool) -> Response<Body> {
    let version = HeaderValue::from_static(env!("CARGO_PKG_VERSION"));
    response.headers_mut().insert(VERSION_HEADER, version);
    if is_head { response.map(|_| Body::empty()) } else { response }
}
