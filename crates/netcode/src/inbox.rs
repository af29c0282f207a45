//! Events that wait for the program to read them.

use std::collections::VecDeque;

use crate::Error;

const MAX_UNREAD: usize = 1 << 16;

pub struct Inbox<T> {
    unread: VecDeque<T>,
    dropped: usize,
}

impl<T> Default for Inbox<T> {
    fn default() -> Self {
        Self { unread: VecDeque::new(), dropped: 0 }
    }
}

impl<T> Inbox<T> {
    pub fn push(&mut self, event: T) {
        if self.unread.len() == MAX_UNREAD {
            self.unread.pop_front();
            self.dropped += 1;
        }
        self.unread.push_back(event);
    }

    /// `as_event` wraps the error that stands for those that were dropped.
    pub fn take(&mut self, as_event: fn(Error) -> T) -> Vec<T> {
        let dropped = std::mem::take(&mut self.dropped);
        let loss = (dropped > 0).then(|| as_event(Error::EventsDropped(dropped)));
        loss.into_iter().chain(self.unread.drain(..)).collect()
    }
}
