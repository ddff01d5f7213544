//! Finds the frames that set windows in what a client sends (RFC 9113, sections 6.5 and 6.9).
//!
//! It checks nothing: hyper ends a connection that breaks the protocol, and HTTP/1 uses no window.

const PREFACE: usize = 24;
const HEADER: usize = 9;

#[derive(Debug, PartialEq)]
pub(super) enum Update {
    /// So many more bytes may be sent on the connection.
    Grant(u32),
    /// The window that each stream begins with.
    StreamWindow(u32),
}

pub(super) struct Updates {
    /// The bytes left of the preface, or of a frame's payload.
    left: usize,
    /// The length of each entry in that payload, if it is one that we read.
    entry: Option<usize>,
    /// The start of a header or an entry.
    seen: Vec<u8>,
}

impl Default for Updates {
    fn default() -> Self {
        Self { left: PREFACE, entry: None, seen: Vec::new() }
    }
}

impl Updates {
    pub(super) fn read(&mut self, mut bytes: &[u8], mut found: impl FnMut(Update)) {
        while !bytes.is_empty() {
            let length = if self.left == 0 { Some(HEADER) } else { self.entry };
            let wanted = length.map_or(self.left, |length| length - self.seen.len());
            let (part, rest) = bytes.split_at(wanted.min(bytes.len()));
            (bytes, self.left) = (rest, self.left.saturating_sub(part.len()));
            if length.is_some() {
                self.seen.extend_from_slice(part);
            }
            if length == Some(self.seen.len()) {
                self.decode().into_iter().for_each(&mut found);
                self.seen.clear();
            }
        }
    }

    fn decode(&mut self) -> Option<Update> {
        match *self.seen {
            [high, middle, low, kind, _flags, ref stream @ ..] if stream.len() == 4 => {
                self.left = u32::from_be_bytes([0, high, middle, low]) as usize;
                self.entry = match (kind, number(stream)?) {
                    (4, 0) => Some(6),
                    (8, 0) => Some(4),
                    _ => None,
                };
                None
            }
            [0, 4, ref value @ ..] if value.len() == 4 => number(value).map(Update::StreamWindow),
            ref increment => number(increment).map(Update::Grant),
        }
    }
}

/// Four bytes, of which the first bit is reserved.
fn number(bytes: &[u8]) -> Option<u32> {
    Some(u32::from_be_bytes(bytes.try_into().ok()?) & 0x7fff_ffff)
}

#[cfg(test)]
mod tests {
    use super::Update::{Grant, StreamWindow};
    use super::*;

    fn frame(kind: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
        let length = (payload.len() as u32).to_be_bytes();
        [&length[1..], &[kind, 0], &stream.to_be_bytes(), payload].concat()
    }

    #[test]
    fn only_the_connections_updates_are_found_wherever_the_bytes_are_split() {
        let update = |stream, bytes: u32| frame(8, stream, &bytes.to_be_bytes());
        let bytes = [
            b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".to_vec(),
            frame(4, 0, &[0, 3, 0, 0, 0, 9, 0, 4, 0, 1, 0, 0]),
            frame(4, 0, &[]),
            update(0, 0x4_0000),
            update(1, 5),
            frame(0, 1, &update(0, 9).repeat(30)),
            update(1 << 31, (1 << 31) + 300),
        ]
        .concat();
        for size in 1..=bytes.len() {
            let (mut updates, mut found) = (Updates::default(), Vec::new());
            bytes.chunks(size).for_each(|chunk| updates.read(chunk, |it| found.push(it)));
            assert_eq!(found, [StreamWindow(0x1_0000), Grant(0x4_0000), Grant(300)], "by {size}");
        }
    }

    #[test]
    fn any_bytes_are_read_in_constant_memory() {
        let (mut updates, mut random) = (Updates::default(), fastrand::Rng::with_seed(1));
        for _ in 0..10_000 {
            let payload: Vec<_> = (0..random.usize(..14)).map(|_| random.u8(..5)).collect();
            updates.left = updates.left.min(20);
            updates.read(&frame(4 << random.u8(..2), 0, &payload), drop);
            assert!(updates.seen.len() < HEADER);
        }
    }
}
