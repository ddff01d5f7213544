//! What the server tells its operator. It only reads the state of the rest.

pub(super) mod logs;
pub(super) mod metrics;
