//! Follows the framing of a gRPC body, to measure it.

/// Counts the messages in a body and their bytes, leaving out the five that frame each.
#[derive(Debug, Default)]
pub(crate) struct FrameCounter {
    pub(crate) messages: u64,
    pub(crate) bytes: u64,
    header_seen: u8,
    /// The bytes left in this message, or the part of its length that has been seen.
    length: u32,
}

/// What a body holds, apart from its framing.
pub(crate) enum Piece<'a> {
    /// Part of a message.
    Bytes(&'a [u8]),
    /// The end of a message.
    End,
}

impl FrameCounter {
    const HEADER: u8 = 5;

    /// The bytes so far, and those that the current message has announced.
    pub(crate) fn expected_bytes(&self) -> u64 {
        self.bytes + if self.header_seen == Self::HEADER { self.length.into() } else { 0 }
    }

    pub(crate) fn add(&mut self, data: &[u8]) {
        self.read(data, |_| {});
    }

    pub(crate) fn read(&mut self, mut data: &[u8], mut take: impl FnMut(Piece<'_>)) {
        while let [first, rest @ ..] = data {
            if self.header_seen < Self::HEADER {
                // The fifth shift pushes out the compression flag.
                self.length = self.length << 8 | u32::from(*first);
                self.header_seen += 1;
                data = rest;
            } else {
                let taken = data.len().min(self.length as usize);
                self.length -= taken as u32;
                self.bytes += taken as u64;
                take(Piece::Bytes(&data[..taken]));
                data = &data[taken..];
            }
            if (self.header_seen, self.length) == (Self::HEADER, 0) {
                self.header_seen = 0;
                self.messages += 1;
                take(Piece::End);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_is_the_same_wherever_the_body_is_split() {
        let body = [&[0, 0, 0, 0, 2, 7, 7][..], &[0; 5], &[1, 0, 0, 1, 4], &[9; 260]].concat();
        for size in 1..=body.len() {
            let mut frames = FrameCounter::default();
            body.chunks(size).for_each(|chunk| frames.add(chunk));
            assert_eq!((frames.messages, frames.bytes), (3, 262), "in chunks of {size}");
        }
    }
}
