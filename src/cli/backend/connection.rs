//! Reaching a server, with TLS or without.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::runtime::Runtime;
use tonic::Status;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};

use crate::board::excerpt;
use crate::cli::Error;
use crate::server::explain_certificate_error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// A server that has died without a word is noticed after this long and as long again.
const PING_INTERVAL: Duration = Duration::from_secs(20);

/// h2 ends a connection whose unread frames, at 256 bytes each, exceed half of its window. A stream's
/// own window of 2 MiB still bounds what is unread, and can hold 60,000 tiny layers.
const CONNECTION_WINDOW: u32 = 64 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub(crate) struct ConnectionFlags {
    /// Ask this server, such as 127.0.0.1:50051; write https:// before it for TLS
    #[arg(long, value_name = "URL", env = "KNIGHT_SERVER")]
    server: Option<String>,
    /// Give up on a call to the server after this long
    #[arg(long, value_name = "TIME", env = "KNIGHT_TIMEOUT", value_parser = time)]
    #[arg(hide_short_help = true)]
    pub timeout: Option<Duration>,
    /// Trust the certificate authorities in this PEM file instead of the system's
    #[arg(long, value_name = "FILE", env = "KNIGHT_CA_CERT", hide_short_help = true)]
    ca_cert: Option<PathBuf>,
    /// Present this PEM certificate, for mutual TLS
    #[arg(long, value_name = "FILE", env = "KNIGHT_CLIENT_CERT", hide_short_help = true)]
    #[arg(requires = "client_key")]
    client_cert: Option<PathBuf>,
    /// The private key for --client-cert, in PEM
    #[arg(long, value_name = "FILE", env = "KNIGHT_CLIENT_KEY", hide_short_help = true)]
    #[arg(requires = "client_cert")]
    client_key: Option<PathBuf>,
    /// The name in the server's certificate, if it is not the host of the URL
    #[arg(long, value_name = "NAME", env = "KNIGHT_SERVER_NAME", hide_short_help = true)]
    server_name: Option<String>,
}

/// A channel, which reconnects by itself, and the runtime that drives it during a call.
pub(crate) struct Connection {
    pub channel: Channel,
    runtime: Runtime,
    /// Until the server has answered once, a broken connection suggests a wrong port or certificate.
    pub has_answered: Cell<bool>,
    timeout: Option<Duration>,
    url: String,
}

impl ConnectionFlags {
    pub fn server(&self) -> Option<&str> {
        self.server.as_deref().map(str::trim).filter(|url| !url.is_empty())
    }

    pub fn open(&self, server: &str) -> Result<Connection, Error> {
        let (url, endpoint) = self.endpoint(server)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::Failed(format!("cannot connect: {error}")))?;
        let channel = runtime.block_on(endpoint.connect()).map_err(|error| {
            Error::Failed(format!("cannot reach the server at {url}: {}", root_cause(&error)))
        })?;
        Ok(Connection {
            channel,
            runtime,
            has_answered: Cell::new(false),
            timeout: self.timeout,
            url,
        })
    }

    fn endpoint(&self, server: &str) -> Result<(String, Endpoint), Error> {
        let wants_tls =
            self.ca_cert.is_some() || self.client_cert.is_some() || self.server_name.is_some();
        let malformed = || {
            let advice = "write HOST:PORT, http://HOST:PORT or https://HOST:PORT";
            Error::invalid("--server", format!("{:?} is not an address; {advice}", excerpt(server)))
        };
        let (is_tls, address) = match server.split_once("://") {
            None => (wants_tls, server),
            Some(("https", address)) => (true, address),
            Some(("http", address)) if !wants_tls => (false, address),
            Some(("http", _)) => {
                return Err(Error::invalid("--server", "http:// has no TLS; write https://"));
            }
            Some(_) => return Err(malformed()),
        };
        let url = format!("{}://{address}", if is_tls { "https" } else { "http" });
        let mut endpoint = Endpoint::from_shared(url.clone()).map_err(|_| malformed())?;
        // `Uri` takes a port that is not a number for no port at all.
        let uri = endpoint.uri();
        let is_host_alone = uri.host() == Some(address.trim_end_matches('/'));
        if uri.path() != "/" || !(uri.port().is_some() || is_host_alone) {
            return Err(malformed());
        }
        if is_tls {
            endpoint = endpoint.tls_config(self.tls()?).map_err(|error| {
                Error::invalid("cannot use these certificates", root_cause(&error))
            })?;
        }
        let endpoint = endpoint
            .connect_timeout(CONNECT_TIMEOUT)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_INTERVAL);
        Ok((url, endpoint))
    }

    fn tls(&self) -> Result<ClientTlsConfig, Error> {
        let mut tls = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
        tls = match &self.ca_cert {
            Some(file) => tls.ca_certificate(Certificate::from_pem(pem(file, "CERTIFICATE")?)),
            None => tls.with_native_roots(),
        };
        if let (Some(certificate), Some(key)) = (&self.client_cert, &self.client_key) {
            let (certificate, key) = (pem(certificate, "CERTIFICATE")?, pem(key, "PRIVATE KEY")?);
            tls = tls.identity(Identity::from_pem(certificate, key));
        }
        if let Some(name) = &self.server_name {
            tls = tls.domain_name(name);
        }
        Ok(tls)
    }
}

/// Reads a PEM file. tonic would take one without a certificate for an empty list of them.
fn pem(file: &Path, section: &str) -> Result<String, Error> {
    let bytes = fs::read(file).map_err(|error| Error::invalid(file.display(), error))?;
    let text = String::from_utf8_lossy(&bytes);
    if !text.contains(&format!("{section}-----")) {
        return Err(Error::invalid(file.display(), format!("there is no {section} in PEM form")));
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

impl Connection {
    /// Drives a call to its end, or to the timeout.
    pub fn run<T>(&self, call: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let Some(timeout) = self.timeout else { return self.runtime.block_on(call) };
        let outcome = self.runtime.block_on(async { tokio::time::timeout(timeout, call).await });
        outcome.unwrap_or_else(|_| {
            let (url, time) = (&self.url, humantime::format_duration(timeout));
            Err(Error::Failed(format!(
                "the server at {url} took more than {time}; raise --timeout"
            )))
        })
    }

    /// A failed call as the user should read it.
    pub fn explain(&self, status: Status) -> Error {
        if !is_from_transport(&status) {
            return status.into();
        }
        let (url, cause) = (&self.url, root_cause(&status));
        let advice = match (self.has_answered.get(), url.starts_with("https")) {
            (true, _) => "",
            (false, false) => "; if the server uses TLS, write https://",
            (false, true) => "; if the server uses mutual TLS, check --client-cert",
        };
        Error::Failed(format!("the connection to {url} failed: {cause}{advice}"))
    }
}

/// Whether tonic made this status of a broken connection, where others are sent by the peer.
pub(super) fn is_from_transport(status: &Status) -> bool {
    std::error::Error::source(status).is_some()
}

/// The outer errors say only "transport error" and the like.
fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    let text = error.to_string();
    explain_certificate_error(&text).map_or(text, str::to_owned)
}

pub(super) fn time(text: &str) -> Result<Duration, &'static str> {
    humantime::parse_duration(text)
        .map_err(|_| "give a time with its unit, such as 500ms, 30s or 5m")
}
