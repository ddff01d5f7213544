//! TLS and mutual TLS, from PEM files that are read once at the start.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use crate::server::error::Error;
use crate::server::settings::Settings;

/// The acceptor that the settings ask for, if any.
pub(in crate::server) fn acceptor(settings: &Settings) -> Result<Option<TlsAcceptor>, Error> {
    let (Some(cert), Some(key)) = (&settings.tls_cert, &settings.tls_key) else { return Ok(None) };
    let cert = File { flag: "--tls-cert", path: cert };
    let key = File { flag: "--tls-key", path: key };

    let crypto = Arc::new(aws_lc_rs::default_provider());
    let clients = match &settings.tls_client_ca {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(path) => {
            let file = File { flag: "--tls-client-ca", path };
            let mut roots = RootCertStore::empty();
            for authority in file.certificates()? {
                roots.add(authority).map_err(|cause| file.error(cause))?;
            }
            let verifier =
                WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&crypto));
            verifier.build().map_err(|cause| file.error(cause))?
        }
    };
    let mut config = ServerConfig::builder_with_provider(crypto)
        .with_safe_default_protocol_versions()
        .expect("the provider has the default versions")
        .with_client_cert_verifier(clients)
        .with_single_cert(cert.certificates()?, key.private_key()?)
        .map_err(|cause| key.error(format!("it does not go with {}: {cause}", cert.flag)))?;
    config.alpn_protocols.push(b"h2".into());
    if settings.serves_web() {
        config.alpn_protocols.push(b"http/1.1".into());
    }
    Ok(Some(Arc::new(config).into()))
}

struct File<'a> {
    flag: &'static str,
    path: &'a Path,
}

impl File<'_> {
    fn certificates(&self) -> Result<Vec<CertificateDer<'static>>, Error> {
        let certificates = CertificateDer::pem_file_iter(self.path)
            .and_then(Iterator::collect::<Result<Vec<_>, _>>)
            .map_err(|cause| self.error(cause))?;
        if certificates.is_empty() {
            return Err(self.error("it holds no certificate in PEM"));
        }
        Ok(certificates)
    }

    fn private_key(&self) -> Result<PrivateKeyDer<'static>, Error> {
        PrivateKeyDer::from_pem_file(self.path).map_err(|cause| match cause {
            pem::Error::NoItemsFound => self.error("it holds no unencrypted private key in PEM"),
            cause => self.error(cause),
        })
    }

    fn error(&self, cause: impl Display) -> Error {
        let problem = format!("cannot use {}: {cause}", self.path.display());
        Error::Setting { flag: self.flag, problem }
    }
}
