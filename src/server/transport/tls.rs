//! TLS and mutual TLS, from PEM files that are read again when they change.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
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
    /// What they held when they were last tried, good or bad.
    files: Files,
    offers_http1: bool,
    expiry: SystemTime,
    acceptor: watch::Sender<TlsAcceptor>,
}

#[derive(Clone, PartialEq)]
struct Files {
    cert: File,
    key: File,
    client_ca: Option<File>,
}

impl Files {
    fn read_again(self) -> Self {
        let read = |file: File| File::read(file.flag, &file.path);
        Self { cert: read(self.cert), key: read(self.key), client_ca: self.client_ca.map(read) }
    }

    /// The acceptor, and when the first certificate of its chain expires.
    fn parse(&self, offers_http1: bool) -> Result<(TlsAcceptor, SystemTime), Error> {
        let Self { cert, key, client_ca } = self;
        let crypto = Arc::new(aws_lc_rs::default_provider());
        let clients = match client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(file) => {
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
        let (Some(cert), Some(key)) = (&settings.tls_cert, &settings.tls_key) else {
            return Ok(None);
        };
        let files = Files {
            cert: File::read("--tls-cert", cert),
            key: File::read("--tls-key", key),
            client_ca: settings.tls_client_ca.as_ref().map(|it| File::read("--tls-client-ca", it)),
        };
        let offers_http1 = settings.serves_browsers();
        let (acceptor, expiry) = files.parse(offers_http1)?;
        Ok(Some(Self { files, offers_http1, expiry, acceptor: watch::Sender::new(acceptor) }))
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
                let files = self.files.clone();
                let Ok(files) = spawn_blocking(|| files.read_again()).await else { return };
                if is_asked || files != self.files {
                    self.files = files;
                    self.reload(&expiry);
                }
            }
        }
    }

    fn reload(&mut self, gauge: &Gauge) {
        match self.files.parse(self.offers_http1) {
            Ok((acceptor, expiry)) => {
                self.acceptor.send_replace(acceptor);
                self.expiry = expiry;
                gauge.set(self.expiry_seconds());
                tracing::info!(expiry = self.expiry_text(), "reloaded the certificates");
            }
            Err(error) => tracing::warn!(error = error.to_string(), "kept the old certificates"),
        }
    }

    fn expiry_seconds(&self) -> i64 {
        self.expiry.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs() as i64
    }

    fn expiry_text(&self) -> String {
        humantime::format_rfc3339_seconds(self.expiry).to_string()
    }
}

#[derive(Clone, PartialEq)]
struct File {
    flag: &'static str,
    path: PathBuf,
    contents: Result<Vec<u8>, String>,
}

impl File {
    fn read(flag: &'static str, path: &Path) -> Self {
        Self { flag, path: path.into(), contents: std::fs::read(path).map_err(|it| it.to_string()) }
    }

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
