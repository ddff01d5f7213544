//! How much of a connection's window is free, who may have it, and who gives way.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::Instant;

use super::updates::Update;
use crate::server::grpc::SMALL_MESSAGE;
use crate::server::transport::stall::{EVICTABLE_AFTER, Evictor};

/// The windows that HTTP/2 begins with.
const FIRST_WINDOW: i64 = 65_535;
/// A connection's window that is larger than this is shared, whatever a stream's may be.
const WIDE_WINDOW: i64 = 64 << 20;

const PARTS: i64 = 32;

pub(super) struct Ledger {
    /// What the peer has granted, less what hyper has been given. Small answers can take it below 0.
    free: i64,
    /// The most that has been free.
    size: i64,
    /// The largest window that the peer has set for a stream.
    stream_size: i64,
    /// Whether readers must leave a part to small answers.
    has_reserve: bool,
    readers: BTreeMap<u64, Reader>,
    next_id: u64,
    /// The readers that found the window full, in the order in which they did.
    queue: Vec<u64>,
    /// The last reader to take bytes, and how many it has taken since another did.
    run: (u64, i64),
    /// When the window filled or a reader moved, whichever was later.
    pub(super) moved: Instant,
    /// Whether a call has found the window full since the peer last made room.
    pub(super) is_wanted: bool,
    pub(super) is_watched: bool,
}

struct Reader {
    task: Evictor,
    /// Bytes that hyper has been given and has not written.
    unwritten: usize,
    /// Those of them that do not count as spent.
    discounted: usize,
    waits_for: Option<Wait>,
    moved: Instant,
}

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    Writing,
    Room,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            free: FIRST_WINDOW,
            size: FIRST_WINDOW,
            stream_size: FIRST_WINDOW,
            has_reserve: true,
            readers: BTreeMap::new(),
            next_id: 0,
            queue: Vec::new(),
            run: (0, 0),
            moved: Instant::now(),
            is_wanted: false,
            is_watched: false,
        }
    }
}

impl Ledger {
    /// gRPC's own libraries give the connection about one stream's window, and refill it whether or not
    /// anyone reads. They need no sharing.
    fn is_shared(&self) -> bool {
        self.size > WIDE_WINDOW.min(self.stream_size + self.stream_size / 4)
    }

    /// Bytes that wait in hyper count as spent, so a reader may have only so many there.
    fn part(&self) -> usize {
        SMALL_MESSAGE.max((self.size / PARTS) as usize)
    }

    /// What readers may take. Envoy grants more only in halves of the window, so the reserve must
    /// hold all the small answers that are sent until the window is relieved.
    fn room(&self) -> usize {
        let reserve = if self.has_reserve { self.part() } else { 0 };
        usize::try_from(self.free).unwrap_or(0).saturating_sub(reserve)
    }

    pub(super) fn is_full(&self) -> bool {
        self.is_shared() && self.room() == 0
    }

    pub(super) fn add_reader(&mut self, task: Evictor) -> u64 {
        self.next_id += 1;
        let reader =
            Reader { task, unwritten: 0, discounted: 0, waits_for: None, moved: Instant::now() };
        self.readers.insert(self.next_id, reader);
        self.next_id
    }

    pub(super) fn has_had_reader(&self) -> bool {
        self.next_id > 0
    }

    pub(super) fn remove_reader(&mut self, id: u64) {
        let Some(reader) = self.readers.remove(&id) else { return };
        self.take_anyway(reader.discounted);
        if reader.waits_for == Some(Wait::Room) {
            self.queue.retain(|&other| other != id);
        }
    }

    pub(super) fn take_anyway(&mut self, bytes: usize) {
        let was_full = self.is_full();
        self.free -= bytes as i64;
        if self.is_full() && !was_full {
            self.moved = Instant::now();
        }
    }

    /// How many of `wanted` bytes a reader may send now. If none, it is woken when that may have changed.
    pub(super) fn take(&mut self, id: u64, wanted: usize) -> Option<usize> {
        let (part, room) =
            if self.is_shared() { (self.part(), self.room()) } else { (usize::MAX, usize::MAX) };
        let reader = self.readers.get_mut(&id).filter(|it| it.waits_for != Some(Wait::Room))?;
        if reader.unwritten > 0 && reader.unwritten + wanted > part {
            reader.waits_for = Some(Wait::Writing);
            return None;
        }
        if room == 0 {
            reader.waits_for = Some(Wait::Room);
            self.queue.push(id);
            return None;
        }
        let bytes = wanted.min(part).min(room);
        (reader.unwritten, reader.waits_for) = (reader.unwritten + bytes, None);
        self.run = (id, bytes as i64 + if self.run.0 == id { self.run.1 } else { 0 });
        self.take_anyway(bytes);
        self.note_move(id);
        Some(bytes)
    }

    /// Notes that hyper has written or dropped some `bytes` of a reader.
    pub(super) fn settle(&mut self, id: u64, bytes: usize) {
        let Some(reader) = self.readers.get_mut(&id) else { return };
        let uncounted = reader.discounted.min(bytes);
        reader.unwritten -= bytes;
        reader.discounted -= uncounted;
        if reader.unwritten == 0 && reader.waits_for == Some(Wait::Writing) {
            reader.task.wake();
        }
        self.take_anyway(uncounted);
        self.note_move(id);
    }

    /// Bytes that have waited so long are held by their stream's own window. They will go only when
    /// that is read, which returns as much.
    pub(super) fn discount_unwritten(&mut self, wait: Duration) {
        let mut bytes = 0;
        for reader in self.readers.values_mut().filter(|reader| reader.moved.elapsed() >= wait) {
            bytes += reader.unwritten - reader.discounted;
            reader.discounted = reader.unwritten;
        }
        self.give(bytes);
    }

    fn note_move(&mut self, id: u64) {
        self.moved = Instant::now();
        self.readers.entry(id).and_modify(|reader| reader.moved = self.moved);
    }

    pub(super) fn update(&mut self, update: &Update) {
        match *update {
            Update::Grant(bytes) => {
                self.give(bytes as usize);
                self.size = self.size.max(self.free);
                self.is_wanted &= self.is_full();
            }
            Update::StreamWindow(bytes) => {
                self.stream_size = self.stream_size.max(bytes.into());
                self.give(0);
            }
        }
    }

    /// Frees bytes, and wakes the readers that wait if there is now room.
    pub(super) fn give(&mut self, bytes: usize) {
        self.free = self.free.saturating_add(bytes as i64);
        if self.is_full() {
            return;
        }
        for id in self.queue.drain(..) {
            if let Some(reader) = self.readers.get_mut(&id) {
                reader.waits_for = None;
                reader.task.wake();
            }
        }
    }

    pub(super) fn release_reserve(&mut self) {
        self.has_reserve = false;
        self.give(0);
    }

    /// The readers that have bytes to send. Streams come first, since they can be resumed, and then
    /// the longest stalled.
    fn stalled(&self) -> Vec<u64> {
        let waits = |reader: &Reader| reader.waits_for.is_some() || reader.unwritten > 0;
        let mut stalled: Vec<_> = self.readers.iter().filter(|(_, it)| waits(it)).collect();
        stalled.sort_by_key(|(_, reader)| (!reader.task.is_stream, reader.moved));
        stalled.into_iter().map(|(&id, _)| id).collect()
    }

    /// Which readers hold the window cannot be seen, so halving finds them in a few rounds. The last
    /// call to wait is the one that this is done for, and it may be a small answer.
    pub(super) fn evict_half(&mut self) {
        let stalled = self.stalled();
        let waiting = stalled.len() + usize::from(self.free < 0);
        let streams = stalled.partition_point(|id| self.readers[id].task.is_stream);
        // A peer that is only frozen for a moment fills its window too, but it makes no new call.
        // Without one, only streams give way, and only to an answer.
        let most = match self.is_wanted {
            true => stalled.len(),
            false if streams < stalled.len() => streams,
            false => 0,
        };
        self.evict(&stalled[..most.min(waiting / 2)]);
    }

    /// Spares only a reader that has filled the window by itself, and keeps no other waiting. The peer
    /// may owe up to half of the window for earlier calls.
    pub(super) fn evict_all(&mut self) {
        let stalled = self.stalled();
        if stalled != [self.run.0] || self.run.1 + (self.part() as i64) < self.size / 2 {
            self.evict(&stalled);
        }
    }

    fn evict(&mut self, ids: &[u64]) {
        for id in ids {
            if self.readers[id].moved.elapsed() >= EVICTABLE_AFTER {
                self.readers[id].task.evict();
                self.remove_reader(*id);
            }
        }
    }
}
