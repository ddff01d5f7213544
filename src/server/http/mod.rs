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

use http::header::{ALLOW, HOST, ORIGIN};
use http::{HeaderValue, Request, Response, StatusCode, Version};
use tonic::body::Body;
use tower::Layer;

use self::protocol::Protocol;
use super::grpc::{Method, is_grpc};
use super::transport::{Service, plain_text};

/// Answers what is not gRPC, and passes the rest on.
#[derive(Clone, Copy)]
pub(super) struct HttpLayer {
    pub(super) has_tls: bool,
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
        if is_grpc_call(&request) {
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

/// Whether a request is gRPC or gRPC-Web, which the service behind this takes as they are.
fn is_grpc_call(request: &Request<Body>) -> bool {
    let is = |kind| is_grpc(request.headers(), kind);
    request.method() == http::Method::POST
        && (is("") && request.version() == Version::HTTP_2 || is("-web") || is("-web-text"))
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

    /// The protocol of a call, or the whole answer to any other request.
    fn route(self, request: &Request<Body>) -> Result<Protocol, Box<Response<Body>>> {
        let (path, verb) = (request.uri().path(), request.method());
        let wrong_verb = StatusCode::METHOD_NOT_ALLOWED;
        let (status, problem, allowed) = match (Method::known_at(path), page::file(path)) {
            (Some(method), _) if verb == "POST" => match Protocol::of(method, request.headers()) {
                Some(protocol) => return Ok(protocol),
                None => (
                    StatusCode::UNSUPPORTED_MEDIA_TYPE,
                    "This RPC does not take that Content-Type.",
                    None,
                ),
            },
            (Some(_), _) if verb == "OPTIONS" && request.headers().contains_key(ORIGIN) => {
                let problem = "Another site's page may call only if --grpc-web-origins lists it.";
                (wrong_verb, problem, Some("POST"))
            }
            // Any site can make a browser send a GET, so none may start work.
            (Some(_), _) => (wrong_verb, "An RPC must be a POST.", Some("POST")),
            (_, Some(file)) if verb == "GET" || verb == "HEAD" => return Err(Box::new(file)),
            (_, Some(_)) => (wrong_verb, "This address is a page, not an RPC.", Some("GET, HEAD")),
            (None, None) => (StatusCode::NOT_FOUND, "There is no such page or RPC.", None),
        };
        let mut refusal = plain_text(status, format!("{problem} Try: {}\n", self.example(request)));
        if let Some(verbs) = allowed {
            refusal.headers_mut().insert(ALLOW, HeaderValue::from_static(verbs));
        }
        Err(Box::new(refusal))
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
