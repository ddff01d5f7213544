//! Shares out the process's file descriptors, so that idle clients cannot shut out the probes.

/// Enough for the standard streams, the runtime, the listeners and a reload of the certificates.
const OWN_FILES: u64 = 24;

/// How many connections each port may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ConnectionLimits {
    pub(crate) grpc: u32,
    pub(crate) monitor: u32,
}

impl ConnectionLimits {
    /// Up to `wanted` on each port. It raises the limit on open files as far as that needs, if it may.
    pub(crate) fn obtain(wanted: u32, has_monitor: bool) -> Self {
        let monitor = if has_monitor { wanted } else { 0 };
        // The spare ones are for descriptors that were inherited.
        let files = raise_limit(2 * (u64::from(wanted) + u64::from(monitor) + OWN_FILES));
        let limits = Self { grpc: wanted, monitor }.within(files);
        if limits.grpc < wanted {
            tracing::warn!(
                open_files = files,
                max_connections = limits.grpc,
                "the hard limit on open files allows fewer connections than --max-connections"
            );
        }
        limits
    }

    fn within(self, files: u64) -> Self {
        let room = u32::try_from(files.saturating_sub(OWN_FILES)).unwrap_or(u32::MAX);
        let monitor = self.monitor.min(room.saturating_sub(self.grpc).max(room / 16).max(2));
        Self { grpc: self.grpc.min(room.saturating_sub(monitor)).max(1), monitor }
    }
}

/// Gives the limit that is then in force.
#[cfg(unix)]
fn raise_limit(wanted: u64) -> u64 {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.unwrap_or(u64::MAX);
    let raised = wanted.min(maximum.unwrap_or(u64::MAX)).max(current);
    setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum })
        .map_or(current, |()| raised)
}

#[cfg(not(unix))]
fn raise_limit(wanted: u64) -> u64 {
    wanted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_probes_keep_a_part_of_any_limit() {
        for (files, grpc, monitor) in
            [(9999, 1024, 1024), (1500, 1024, 452), (1024, 938, 62), (32, 6, 2)]
        {
            let wanted = ConnectionLimits { grpc: 1024, monitor: 1024 };
            assert_eq!(wanted.within(files), ConnectionLimits { grpc, monitor });
        }
    }
}
