//! `knight health`

use std::io::Write;
use std::time::Duration;

use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::cli::Error;
use crate::cli::backend::ConnectionFlags;
use crate::cli::output::Output;

const DEFAULT_SERVER: &str = "127.0.0.1:50051";

/// A probe must end, even against a server that accepts the connection and says nothing.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

const EXAMPLES: &str = "\
Examples:
  knight health    # asks 127.0.0.1:50051, and waits up to 5 seconds
  knight health --server https://localhost:50051 --ca-cert ca.pem";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Health {
    /// The service to ask about; an empty name means the whole server
    #[arg(long, value_name = "NAME", default_value = "knight.v1.KnightService")]
    service: String,
    #[command(flatten)]
    connection: ConnectionFlags,
}

impl Health {
    pub fn run(mut self, output: &mut Output) -> Result<(), Error> {
        self.connection.timeout.get_or_insert(DEFAULT_TIMEOUT);
        let connection =
            self.connection.open(self.connection.server().unwrap_or(DEFAULT_SERVER))?;
        let status = connection.run(async {
            let request = HealthCheckRequest { service: self.service };
            let answer = HealthClient::new(connection.channel.clone()).check(request).await;
            Ok(answer.map_err(|status| connection.explain(status))?.into_inner().status())
        })?;
        if status != ServingStatus::Serving {
            return Err(Error::Failed(format!("the server is {}", status.as_str_name())));
        }
        Ok(writeln!(output, "{}", status.as_str_name())?)
    }
}
