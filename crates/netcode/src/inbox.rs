//! Events that wait for the program to read them.

use std::collections::VecDeque;

use crate::Error;

/// In bytes, for the events and for the messages in them.
const MAX_UNREAD: usize = 16 << 20;

pub struct Inbox<T> {
    /// Each with its size.
    unread: VecDeque<(T, usize)>,
    size: usize,
    dropped: usize,
}

impl<T> Default for Inbox<T> {
    fn default() -> Self {
        Self { unread: VecDeque::new(), size: 0, dropped: 0 }
    }
}

impl<T> Inbox<T> {
    pub fn push(&mut self, event: T) {
        self.push_message(event, 0);
    }

    pub fn push_message(&mut self, event: T, length: usize) {
        let size = length + size_of::<(T, usize)>();
        self.unread.push_back((event, size));
        self.size += size;
        while self.size > MAX_UNREAD {
            self.size -= self.unread.pop_front().map_or(0, |(_, size)| size);
            self.dropped += 1;
        }
    }

    /// Also returns an error if some were dropped.
    pub fn take(&mut self) -> (impl Iterator<Item = T> + use<T>, Option<Error>) {
        let Self { unread, dropped, .. } = std::mem::take(self);
        (unread.into_iter().map(|(event, _)| event), (dropped > 0).then_some(Error::EventsDropped(dropped)))
    }
}
