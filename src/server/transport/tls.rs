//! TLS and mutual TLS, from PEM files that are read again when they change.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::watch;
use tokio::time::sleep;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};
use tokio_stream::{Stream, StreamExt};

use super::certificate::{self, explain_certificate_error};
use crate::server::error::Error;
use crate::server::settings::Settings;

/// How often the files are read. Unlike a watch on them, that sees through swapped symbolic links.
const POLL: Duration = Duration::from_secs(1);

/// The certificates in force. A connection keeps those that it began with.
pub(crate) struct Tls {
    paths: Files<PathBuf>,
    offers_http1: bool,
    /// What the files held when they were last tried, good or bad.
    tried: Contents,
    expiry: SystemTime,
    acceptor: watch::Sender<TlsAcceptor>,
}

#[derive(Clone, PartialEq)]
struct Files<T> {
    cert: T,
    key: T,
    client_ca: Option<T>,
}

type Contents = Files<Result<Vec<u8>, String>>;

impl Files<PathBuf> {
    fn read(&self) -> Contents {
        let read = |path: &PathBuf| std::fs::read(path).map_err(|cause| cause.to_string());
        Files {
            cert: read(&self.cert),
            key: read(&self.key),
            client_ca: self.client_ca.as_ref().map(read),
        }
    }

    /// The acceptor for these contents, and when the first certificate of its chain expires.
    fn parse(
        &self,
        contents: &Contents,
        offers_http1: bool,
    ) -> Result<(TlsAcceptor, SystemTime), Error> {
        let cert = File { flag: "--tls-cert", path: &self.cert, contents: &contents.cert };
        let key = File { flag: "--tls-key", path: &self.key, contents: &contents.key };

        let crypto = Arc::new(aws_lc_rs::default_provider());
        let clients = match self.client_ca.as_ref().zip(contents.client_ca.as_ref()) {
            None => WebPkiClientVerifier::no_client_auth(),
            Some((path, contents)) => {
                let file = File { flag: "--tls-client-ca", path, contents };
                let mut roots = RootCertStore::empty();
                for authority in file.certificates()? {
                    roots.add(authority).map_err(|cause| file.error(cause))?;
                }
                let verifier =
                    WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&crypto));
                verifier.build().map_err(|cause| file.error(cause))?
            }
        };
        let chain = cert.certificates()?;
        let expiry = certificate::expiry(&chain[0]);
        let expiry = expiry.ok_or_else(|| cert.error("its first certificate is not X.509"))?;
        let flaw = certificate::flaw(&chain[0]);
        let mut config = ServerConfig::builder_with_provider(crypto)
            .with_safe_default_protocol_versions()
            .expect("the provider has the default versions")
            .with_client_cert_verifier(clients)
            .with_single_cert(chain, key.private_key()?)
            .map_err(|cause| match explain_certificate_error(&cause.to_string()) {
                Some(cause) => cert.error(cause),
                None => key.error(format!("it does not match {}: {cause}", cert.flag)),
            })?;
        config.alpn_protocols.push(b"h2".into());
        if offers_http1 {
            config.alpn_protocols.push(b"http/1.1".into());
        }
        if let Some(flaw) = flaw {
            tracing::warn!("clients built on rustls will refuse --tls-cert: {flaw}");
        }
        Ok((Arc::new(config).into(), expiry))
    }
}

impl Tls {
    /// Loads the certificates that the settings ask for, if any.
    pub(crate) fn load(settings: &Settings) -> Result<Option<Self>, Error> {
        let (Some(cert), Some(key)) = (settings.tls_cert.clone(), settings.tls_key.clone()) else {
            return Ok(None);
        };
        let paths = Files { cert, key, client_ca: settings.tls_client_ca.clone() };
        let (tried, offers_http1) = (paths.read(), settings.serves_http1());
        let (acceptor, expiry) = paths.parse(&tried, offers_http1)?;
        Ok(Some(Self {
            paths,
            offers_http1,
            tried,
            expiry,
            acceptor: watch::Sender::new(acceptor),
        }))
    }

    pub(crate) fn acceptor(&self) -> watch::Receiver<TlsAcceptor> {
        self.acceptor.subscribe()
    }

    /// Reloads for ever: when the files change, and for each of the `requests`. It sets the gauge to
    /// the time of expiry at once, and keeps it there.
    pub(crate) fn keep_current(
        mut self,
        mut requests: impl Stream<Item = ()> + Unpin,
        expiry: Gauge,
    ) -> impl Future<Output = ()> {
        expiry.set(self.expiry_seconds());
        async move {
            let mut warned_of = None;
            loop {
                if self.expiry <= SystemTime::now()
                    && warned_of.replace(self.expiry) != Some(self.expiry)
                {
                    tracing::warn!(expiry = self.expiry_text(), "the certificate has expired");
                }
                let is_asked = tokio::select! {
                    Some(()) = requests.next() => true,
                    () = sleep(POLL) => false,
                };
                let paths = self.paths.clone();
                let Ok(contents) = tokio::task::spawn_blocking(move || paths.read()).await else {
                    return;
                };
                if is_asked || contents != self.tried {
                    self.reload(contents, &expiry);
                }
            }
        }
    }

    fn reload(&mut self, contents: Contents, gauge: &Gauge) {
        match self.paths.parse(&contents, self.offers_http1) {
            Ok((acceptor, expiry)) => {
                self.acceptor.send_replace(acceptor);
                self.expiry = expiry;
                gauge.set(self.expiry_seconds());
                tracing::info!(expiry = self.expiry_text(), "reloaded the certificates");
            }
            Err(error) => tracing::warn!(error = error.to_string(), "kept the old certificates"),
        }
        self.tried = contents;
    }

    fn expiry_seconds(&self) -> i64 {
        self.expiry.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs() as i64
    }

    fn expiry_text(&self) -> String {
        humantime::format_rfc3339_seconds(self.expiry).to_string()
    }
}

struct File<'a> {
    flag: &'static str,
    path: &'a Path,
    contents: &'a Result<Vec<u8>, String>,
}

impl File<'_> {
    fn bytes(&self) -> Result<&[u8], Error> {
        self.contents.as_deref().map_err(|cause| self.error(cause))
    }

    fn certificates(&self) -> Result<Vec<CertificateDer<'static>>, Error> {
        let certificates: Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(self.bytes()?).collect();
        let certificates = certificates.map_err(|cause| self.error(cause))?;
        if certificates.is_empty() {
            return Err(self.error("it holds no certificate in PEM"));
        }
        Ok(certificates)
    }

    fn private_key(&self) -> Result<PrivateKeyDer<'static>, Error> {
        PrivateKeyDer::from_pem_slice(self.bytes()?).map_err(|cause| match cause {
            pem::Error::NoItemsFound => self.error("it holds no unencrypted private key in PEM"),
            cause => self.error(cause),
        })
    }

    fn error(&self, cause: impl Display) -> Error {
        let problem = format!("cannot use {}: {cause}", self.path.display());
        Error::Setting { flag: self.flag, problem }
    }
}
