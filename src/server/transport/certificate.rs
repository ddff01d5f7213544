//! What an X.509 certificate says.

use std::time::{Duration, SystemTime};

use x509_parser::extensions::GeneralName;
use x509_parser::parse_x509_certificate;

/// Enough for a subject and a few names.
const IDENTITY_CHARS: usize = 256;

const IS_AUTHORITY: &str = "the certificate is a certificate authority's, so it cannot also identify \
    a server or a client; make it with -addext basicConstraints=CA:FALSE";
const IS_VERSION_1: &str = "the certificate is X.509 version 1; give it an extension, such as \
                            subjectAltName, to make it version 3";

/// The subject and the alternative names, as in `CN=shop, URI:spiffe://example.com/shop`.
pub(super) fn identity(der: &[u8]) -> Option<String> {
    let (_, certificate) = parse_x509_certificate(der).ok()?;
    let alternatives = certificate.subject_alternative_name().ok().flatten();
    let alternatives = alternatives.iter().flat_map(|names| &names.value.general_names);
    let alternatives = alternatives.filter_map(|name| match name {
        GeneralName::URI(uri) => Some(format!("URI:{uri}")),
        GeneralName::DNSName(host) => Some(format!("DNS:{host}")),
        GeneralName::RFC822Name(address) => Some(format!("email:{address}")),
        _ => None,
    });
    let subject = Some(certificate.subject().to_string()).filter(|subject| !subject.is_empty());
    let names: Vec<_> = subject.into_iter().chain(alternatives).collect();
    Some(names.join(", ").chars().take(IDENTITY_CHARS).collect())
}

pub(super) fn expiry(der: &[u8]) -> Option<SystemTime> {
    let (_, certificate) = parse_x509_certificate(der).ok()?;
    let seconds = certificate.validity().not_after.timestamp().max(0);
    Some(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds as u64))
}

/// Why some clients will refuse a server's certificate, if they will.
pub(super) fn flaw(der: &[u8]) -> Option<&'static str> {
    parse_x509_certificate(der).ok()?.1.is_ca().then_some(IS_AUTHORITY)
}

/// The cause, in plain words, of the two errors that rustls gives for OpenSSL's default certificates.
pub(crate) fn explain_certificate_error(error: &str) -> Option<&'static str> {
    [("CaUsedAsEndEntity", IS_AUTHORITY), ("UnsupportedCertVersion", IS_VERSION_1)]
        .into_iter()
        .find_map(|(name, cause)| error.contains(name).then_some(cause))
}
