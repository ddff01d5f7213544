//! TLS and mutual TLS.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustix::process::Signal;
use tokio::net::TcpStream;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};
use tonic_health::pb::health_check_response::ServingStatus;

use crate::connections::closed;
use crate::discovery::{health, probe_channel};
use crate::support::certificates::Certificates;
use crate::support::requests::path;
use crate::support::{Client, Server, knight};

fn start(certificates: &Certificates, flags: &[&str]) -> Server {
    let (cert, key) = (certificates.path("server.pem"), certificates.path("server.key"));
    Server::start(&[&["--tls-cert", &cert, "--tls-key", &key], flags].concat())
}

/// Whether a client that trusts `ours`, and shows the client certificate of `shown`, is answered.
async fn is_answered(server: &Server, ours: &Certificates, shown: Option<&Certificates>) -> bool {
    let mut tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(ours.read("ca.pem")));
    if let Some(shown) = shown {
        tls = tls.identity(Identity::from_pem(shown.read("client.pem"), shown.read("client.key")));
    }
    let endpoint = Endpoint::from_shared(format!("https://{}", server.address)).unwrap();
    let channel = endpoint.tls_config(tls).unwrap().connect_lazy();
    Client::new(channel).find_path(path("A1", "B3")).await.is_ok()
}

#[tokio::test]
async fn tls_covers_the_calls_but_not_the_probes() {
    let ours = Certificates::generate();
    let server = start(&ours, &[]);
    assert!(is_answered(&server, &ours, None).await);
    let plain = Endpoint::from_shared(server.url()).unwrap().connect_lazy();
    assert!(health(&plain, "").await.is_err());
    assert_eq!(health(&probe_channel(&server), "").await, Ok(ServingStatus::Serving));
}

#[tokio::test]
async fn mutual_tls_admits_only_certificates_from_the_authority() {
    let (ours, strangers) = (Certificates::generate(), Certificates::generate());
    let server = start(&ours, &["--tls-client-ca", &ours.path("ca.pem"), "--log-level=debug"]);
    assert!(!is_answered(&server, &ours, None).await);
    assert!(!is_answered(&server, &ours, Some(&strangers)).await);
    assert!(is_answered(&server, &ours, Some(&ours)).await);
    server.logged("TLS handshake failed").await;
    assert_eq!(server.metric("grpc_server_call_started_total"), 1);
    let line = server.logged("FindPath").await;
    assert!(line.contains(r#"identity="CN=test client, DNS:localhost""#), "{line}");
}

const EXPIRY: &str = "knight_tls_certificate_expiry_timestamp_seconds";

#[tokio::test]
async fn changed_files_are_loaded_but_bad_ones_are_not() {
    let (old, new) = (Certificates::generate(), Certificates::expiring_in(3000));
    let server = start(&old, &[]);
    assert_eq!(server.metric(EXPIRY), 64_060_588_800);

    old.replace("server.pem", &new);
    let line = server.logged("kept the old certificates").await;
    assert!(line.contains("WARN") && line.contains("does not match --tls-cert"), "{line}");
    assert!(is_answered(&server, &old, None).await);

    old.replace("server.key", &new);
    server.logged("reloaded the certificates").await;
    assert!(is_answered(&server, &new, None).await);
    assert!(!is_answered(&server, &old, None).await);
    assert_eq!(server.metric(EXPIRY), 32_503_680_000);
}

#[tokio::test]
async fn a_changed_authority_decides_who_gets_in() {
    let [ours, old, new] = [(); 3].map(|()| Certificates::generate());
    let server = start(&ours, &["--tls-client-ca", &old.path("ca.pem")]);
    old.replace("ca.pem", &new);
    server.logged("reloaded the certificates").await;
    assert!(is_answered(&server, &ours, Some(&new)).await);
    assert!(!is_answered(&server, &ours, Some(&old)).await);
}

#[tokio::test]
async fn sighup_reloads_and_never_stops_the_server() {
    let ours = Certificates::generate();
    let (secure, plain) = (start(&ours, &[]), Server::start(&[]));
    plain.signal(Signal::HUP);
    secure.signal(Signal::HUP);
    secure.logged("reloaded the certificates").await;
    assert!(is_answered(&secure, &ours, None).await);
    assert!(plain.client().await.find_path(path("A1", "B3")).await.is_ok());
    assert!(!plain.get("/metrics").contains(EXPIRY));
}

#[tokio::test]
async fn an_expired_certificate_is_warned_of() {
    let server = start(&Certificates::expiring_in(2001), &[]);
    let line = server.logged("the certificate has expired").await;
    assert!(line.contains("WARN") && line.contains("2001-01-01"), "{line}");
}

fn error_of(arguments: &[&str]) -> String {
    let output = knight().args(arguments).output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

/// `openssl req -x509` makes such a certificate.
#[tokio::test]
async fn both_ends_say_that_an_authority_cannot_name_a_server() {
    let ours = Certificates::generate();
    let (cert, key) = (ours.path("ca.pem"), ours.path("ca.key"));
    let server = Server::start(&["--tls-cert", &cert, "--tls-key", &key]);
    assert!(server.logged("CA:FALSE").await.contains("WARN"));
    let url = format!("https://{}", server.address);
    let error = error_of(&["path", "A1", "B3", "--server", &url, "--ca-cert", &cert]);
    assert!(error.contains("CA:FALSE"), "{error}");
}

/// `openssl x509 -req` makes such a certificate.
#[test]
fn a_certificate_of_version_1_is_named_as_that() {
    const VERSION_3: [u8; 5] = [0xa0, 3, 2, 1, 2];
    let ours = Certificates::generate();
    let mut der = CertificateDer::from_pem_slice(&ours.read("server.pem")).unwrap().to_vec();
    let version = der.windows(5).position(|bytes| bytes == VERSION_3).unwrap() + 4;
    der[version] = 0;
    let (cert, key) = (ours.path("old.pem"), ours.path("server.key"));
    let text = STANDARD.encode(der);
    std::fs::write(
        &cert,
        format!("-----BEGIN CERTIFICATE-----\n{text}\n-----END CERTIFICATE-----\n"),
    )
    .unwrap();
    let error = error_of(&["serve", "--listen=:0", "--tls-cert", &cert, "--tls-key", &key]);
    assert!(error.contains("version 1"), "{error}");
}

#[tokio::test]
async fn a_handshake_that_never_comes_is_given_up() {
    let server = start(&Certificates::generate(), &["--stall-timeout=100ms"]);
    assert_eq!(closed(TcpStream::connect(server.address).await.unwrap()).await, b"");
}
