//! Throwaway certificates for TLS on loopback.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

/// A folder with an authority, `ca.pem` with `ca.key`, and two certificates that it signed, for `localhost` and
/// `127.0.0.1`: `server.pem` with `server.key`, and `client.pem` with `client.key`.
pub struct Certificates(TempDir);

impl Certificates {
    pub fn generate() -> Self {
        Self::expiring_in(4000)
    }

    /// Certificates that expire as this year begins.
    pub fn expiring_in(year: i32) -> Self {
        let folder = TempDir::new().unwrap();
        let write = |name: String, pem| std::fs::write(folder.path().join(name), pem).unwrap();

        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "test authority");
        let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        write("ca.pem".into(), authority.pem());
        write("ca.key".into(), authority.key().serialize_pem());

        for name in ["server", "client"] {
            let key = KeyPair::generate().unwrap();
            let mut params =
                CertificateParams::new(["localhost".into(), "127.0.0.1".into()]).unwrap();
            params.distinguished_name.push(DnType::CommonName, format!("test {name}"));
            params.not_after = rcgen::date_time_ymd(year, 1, 1);
            write(format!("{name}.pem"), params.signed_by(&key, &authority).unwrap().pem());
            write(format!("{name}.key"), key.serialize_pem());
        }
        Self(folder)
    }

    pub fn path(&self, file: &str) -> String {
        self.0.path().join(file).into_os_string().into_string().unwrap()
    }

    /// Replaces one of these files with the same file of `other`, in one step.
    pub fn replace(&self, file: &str, other: &Self) {
        std::fs::write(self.path("new"), other.read(file)).unwrap();
        std::fs::rename(self.path("new"), self.path(file)).unwrap();
    }

    pub fn read(&self, file: &str) -> Vec<u8> {
        std::fs::read(self.path(file)).unwrap()
    }
}
