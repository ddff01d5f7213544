//! Refuses a browser's request that names a foreign host.
//!
//! Any site can point its own name at 127.0.0.1, and its pages may then call a server there as their
//! own (DNS rebinding). The name in the request gives that away. A browser cannot send gRPC itself.

use std::net::IpAddr;
use std::sync::Arc;

use http::header::{CONTENT_TYPE, HOST, X_CONTENT_TYPE_OPTIONS};
use http::uri::Authority;
use http::{Request, Response, StatusCode, Version};
use tonic::body::Body;

use crate::board::excerpt;
use crate::server::grpc::is_grpc;

/// The names that a request may give, besides `localhost` and addresses. `None` allows any.
#[derive(Clone, Default)]
pub(crate) struct AllowedHosts(Option<Arc<[String]>>);

impl AllowedHosts {
    /// With no `names`, a server that other machines can reach answers to any, as proxies need.
    pub(crate) fn new(names: &[String], listens_on: IpAddr) -> Self {
        let is_open = names.is_empty() && !listens_on.to_canonical().is_loopback();
        Self((!is_open && !names.iter().any(|name| name == "*")).then(|| names.into()))
    }

    /// The answer to a request that may not go on.
    pub(super) fn refusal<B>(&self, request: &Request<B>) -> Option<Response<Body>> {
        let names = self.0.as_ref()?;
        if request.version() == Version::HTTP_2 && is_grpc(request.headers(), "") {
            return None;
        }
        let in_target = request.uri().authority().map(|it| it.as_str().as_bytes());
        let in_headers = request.headers().get_all(HOST).iter().map(http::HeaderValue::as_bytes);
        let foreign = in_target.into_iter().chain(in_headers).find(|it| !is_allowed(it, names))?;
        let text = format!(
            "This server does not answer to the name {:?}. Use localhost or its address, or start it \
             with that name in --allowed-hosts.\n",
            excerpt(&String::from_utf8_lossy(foreign))
        );
        Some(plain_text(StatusCode::FORBIDDEN, text))
    }
}

/// No site can own an address, or `localhost` and the names under it (RFC 6761).
fn is_allowed(authority: &[u8], names: &[String]) -> bool {
    let Ok(authority) = Authority::try_from(authority) else { return authority.is_empty() };
    let host = authority.host().trim_end_matches('.').to_ascii_lowercase();
    host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || host.rsplit('.').next() == Some("localhost")
        || names.contains(&host)
}

/// A response that no browser takes for a page, whatever the text.
pub(crate) fn plain_text(status: StatusCode, text: String) -> Response<Body> {
    let response = Response::builder()
        .status(status)
        .header(CONTENT_TYPE, "text/plain; charset=utf-8")
        .header(X_CONTENT_TYPE_OPTIONS, "nosniff");
    response.body(Body::new(text)).expect("its parts are constants")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_checked_on_loopback_or_once_some_are_given() {
        for (names, address, is_refused) in [
            (&[][..], "127.0.0.1", true),
            (&[], "127.8.8.8", true),
            (&[], "::1", true),
            (&[], "::ffff:127.0.0.1", true),
            (&[], "0.0.0.0", false),
            (&[], "192.0.2.1", false),
            (&["knight.example".to_owned()], "0.0.0.0", true),
            (&["*".to_owned()], "127.0.0.1", false),
        ] {
            let hosts = AllowedHosts::new(names, address.parse().unwrap());
            let request = Request::get("http://other.example/").body(()).unwrap();
            assert_eq!(hosts.refusal(&request).is_some(), is_refused, "{names:?} on {address}");
        }
    }
}
