//! Proto3 JSON to and from the binary encoding, in one pass and by the proto's descriptors.
//!
//! `prost-reflect` can do this through a tree of dynamic values, but that takes 56 bytes for each
//! number and about 700 for each square. Here memory follows the bytes, and a request in JSON meets
//! the same checks as any other once it is converted. The tests compare the two ways.

mod read;
#[cfg(test)]
mod tests;
mod write;

pub(super) use read::{GROWTH, to_binary};
pub(super) use write::from_binary;
