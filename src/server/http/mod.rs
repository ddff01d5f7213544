//! HTTP without gRPC: the Connect protocol, one layer a line for plain clients, and the page.
//!
//! A request for an RPC is rewritten as a gRPC call, and its response is rewritten back. So limits,
//! deadlines, draining, metrics and logs are those of any call. JSON is converted by the handlers,
//! which have the threads and the memory for it.

mod error;
mod page;
mod protocol;
mod response;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::Pin;
use std::task::{Context, Poll};

use http::header::{ALLOW, CONTENT_TYPE, HOST, X_CONTENT_TYPE_OPTIONS};
use http::{Request, Response, Version};
use tonic::body::Body;
use tower::Layer;

use self::protocol::Protocol;
use super::grpc::{Method, is_grpc};
use super::transport::Service;

/// Answers what is not gRPC, and passes the rest on.
#[derive(Clone, Copy)]
pub(super) struct HttpLayer {
    pub(super) has_tls: bool,
    /// Whether the service behind this takes gRPC-Web.
    pub(super) passes_grpc_web: bool,
}

#[derive(Clone)]
pub(super) struct Http<S> {
    layer: HttpLayer,
    grpc: S,
}

impl<S> Layer<S> for HttpLayer {
    type Service = Http<S>;

    fn layer(&self, grpc: S) -> Http<S> {
        Http { layer: *self, grpc }
    }
}

type Answer = Pin<Box<dyn Future<Output = Result<Response<Body>, Infallible>> + Send>>;

impl<S: Service> tower::Service<Request<Body>> for Http<S> {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = Answer;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.grpc.poll_ready(cx)
    }

    fn call(&mut self, mut request: Request<Body>) -> Answer {
        if self.layer.is_grpc(&request) {
            return Box::pin(self.grpc.call(request));
        }
        let response = match self.layer.route(&request) {
            Ok(protocol) => match protocol.rewrite(&mut request) {
                Ok(()) => {
                    let call = self.grpc.call(request);
                    return Box::pin(async move { Ok(response::rewrite(protocol, call.await?)) });
                }
                Err(error) => response::rewrite(protocol, tonic::Status::from(error).into_http()),
            },
            Err(response) => *response,
        };
        Box::pin(std::future::ready(Ok(response)))
    }
}

impl HttpLayer {
    /// Where a browser on this machine finds the page.
    pub(super) fn page_url(self, address: SocketAddr) -> String {
        let host = if address.ip().is_unspecified() {
            format!("localhost:{}", address.port())
        } else {
            address.to_string()
        };
        format!("{}://{host}/", self.scheme())
    }

    fn scheme(self) -> &'static str {
        if self.has_tls { "https" } else { "http" }
    }

    fn is_grpc(self, request: &Request<Body>) -> bool {
        let is = |kind| is_grpc(request.headers(), kind);
        is("") && request.version() == Version::HTTP_2
            || self.passes_grpc_web && (is("-web") || is("-web-text"))
    }

    /// The protocol of a call, or the whole answer to any other request.
    fn route(self, request: &Request<Body>) -> Result<Protocol, Box<Response<Body>>> {
        let (path, verb) = (request.uri().path(), request.method());
        let (status, problem, allowed) = match (Method::known_at(path), page::file(path)) {
            (Some(method), _) if verb == "POST" => match Protocol::of(method, request.headers()) {
                Some(protocol) => return Ok(protocol),
                None => (415, "This RPC does not take that Content-Type.", None),
            },
            // Any site can make a browser send a GET, so none may start work.
            (Some(_), _) => (405, "An RPC must be a POST.", Some("POST")),
            (_, Some(file)) if verb == "GET" || verb == "HEAD" => return Err(Box::new(file)),
            (_, Some(_)) => (405, "This address is a page, not an RPC.", Some("GET, HEAD")),
            (None, None) => (404, "There is no such page or RPC.", None),
        };
        let mut refusal = Response::builder()
            .status(status)
            .header(CONTENT_TYPE, "text/plain; charset=utf-8")
            .header(X_CONTENT_TYPE_OPTIONS, "nosniff");
        if let Some(verbs) = allowed {
            refusal = refusal.header(ALLOW, verbs);
        }
        let text = format!("{problem} Try: {}\n", self.example(request));
        Err(Box::new(refusal.body(Body::new(text)).expect("its parts are constants")))
    }

    fn example(self, request: &Request<Body>) -> String {
        // The line is meant to be pasted into a shell, so the caller's host is kept only if it is plain.
        let is_plain = |host: &&str| {
            host.len() < 256
                && host.bytes().all(|mark| mark.is_ascii_alphanumeric() || b".:-[]".contains(&mark))
        };
        let header = request.headers().get(HOST).and_then(|host| host.to_str().ok());
        let host =
            request.uri().authority().map(http::uri::Authority::as_str).or(header).filter(is_plain);
        let (scheme, host) = (self.scheme(), host.unwrap_or("localhost:50051"));
        format!(
            "curl -H 'Content-Type: application/json' -d '{}' '{scheme}://{host}/knight.v1.KnightService/FindPath'",
            r#"{"start": {"name": "D4"}, "target": {"name": "G7"}}"#
        )
    }
}
