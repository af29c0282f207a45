//! Fails when the wire changes and [`WIRE_VERSION`] does not.

use super::connection::Frame;
use super::fragments::Fragments;
use super::framing::Laminar;
use super::handshake::{Step, WIRE_VERSION};
use super::queue_delay::Feedback;
use super::stream::{Incoming, Outgoing};
use super::{Protocol, Reason};
use crate::messages::*;
use crate::toy::{FIRST, Toy};
use crate::{Tick, delta, wire};

/// The checksum of the samples in each version, from the first. Add to it, and never change an entry.
const RELEASED: &[u32] = &[0x228d_9367];

fn handshake() -> Vec<u8> {
    let cookie = [1; 16];
    let bytes = &[2, 3][..];
    let reasons = [Reason::Quit, Reason::OtherVersion { ours: 1, theirs: 2 }, Reason::Misbehaved, Reason::FellBehind];
    let steps = [
        Step::Hello { padding: bytes },
        Step::Challenge { cookie, has_password: true },
        Step::Offer { cookie, spake: bytes },
        Step::Counteroffer { spake: bytes },
        Step::Confirm { noise: bytes },
        Step::Accept { noise: bytes },
        Step::Search { padding: bytes },
        Step::Found { advert: bytes },
    ];
    let protocol = Protocol { version: 1, ..Protocol::new("a name of over eight bytes", 1) };
    steps.into_iter().chain(reasons.map(Step::Refuse)).flat_map(|step| protocol.write([4; 8], &step)).collect()
}

fn frames() -> Vec<u8> {
    let mut outgoing = Outgoing::default();
    let mut incoming = Incoming::new(1);
    outgoing.push(&[5; 300]);
    incoming.owes_ack = true;
    let frames = [
        Frame::Unreliable,
        Frame::Fragment(Fragments::default().split(&[6; 1000]).last().unwrap()),
        Frame::Segment(outgoing.next_segment(10, 10, 1.0, 0.0).unwrap()),
        Frame::Ack(incoming.take_ack().unwrap()),
        Frame::Feedback(Feedback::new(7, 8.0, 9000, 0.1, 8.011)),
        Frame::Goodbye(Reason::Kicked),
        Frame::PathChallenge([12; 8]),
        Frame::PathProof([13; 8]),
        Frame::Probe([14; 8]),
    ];
    Laminar::new(0.0).frame(wire::encode(&frames), 0.0)
}

fn messages() -> Vec<u8> {
    let tick = Tick(1000).truncated();
    let ack = Tick(990).truncated();
    let words = || "hello".to_owned();
    let press = PressMessage { press: 1.5, age: 2, view: Some(ViewMessage { from_age: 3, to_age: 4, progress: 500 }) };
    let input = InputMessage::<Toy> { tick, ack, runs: vec![(-1, 6)], first_press: 7, presses: vec![press] };
    let encodings = [Encoding::Whole, Encoding::Delta { age: 8 }, Encoding::Stepped { age: 9, checksum: [10; 4] }];
    let parts = [
        SnapshotSection::<Toy>::PressesDone(11),
        SnapshotSection::Timing(InputTiming { ticks_ahead: 12, margin: -13 }),
        SnapshotSection::Event { age: 14, event: FIRST },
    ];
    let to_guest: [ToGuest<Toy>; 3] = [
        ToGuest::Start { you: FIRST, is_delta: true, game: &[15] },
        ToGuest::Whole { tick: Tick(16), snapshot: &[17] },
        ToGuest::Message(Some(FIRST), words()),
    ];
    let to_host = [ToHost::<Toy>::Ready, ToHost::Mismatch, ToHost::Message(words()), ToHost::Broadcast(words())];
    let worlds = encodings.map(|encoding| SnapshotSection::<Toy>::World { tick, encoding });
    let moved = delta::encode(b"the quick brown fox jumps over the lazy dog", b"the quack fox jumps over the lazy cat");
    wire::encode(&(input, parts, worlds, to_guest, to_host, moved))
}

#[test]
fn the_wire_is_that_of_its_version() {
    let checksum = crc32fast::hash(&[handshake(), frames(), messages()].concat());
    assert!(
        RELEASED.len() == usize::from(WIRE_VERSION) && RELEASED.last() == Some(&checksum),
        "the wire has changed: raise WIRE_VERSION, and add {checksum:#x} to RELEASED"
    );
}
