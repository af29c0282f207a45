//! When to send inputs, and what.
//!
//! Headers are most of an input's datagram, so only fewer datagrams save anything. The host takes silence for "no
//! change". A change leaves at once, with as many repeats as the link's loss calls for. Otherwise a message goes only
//! now and then, to acknowledge snapshots and to keep the clock true.

use super::prediction::Prediction;
use crate::link::LinkStats;
use crate::messages::{InputMessage, MAX_REPEATED_TICKS, MAX_RUNS, PressMessage, ViewMessage};
use crate::{Game, Seconds, Tick};

/// How long after a change each repeat leaves, and the loss that calls for it. The last is for losses that come in
/// runs.
const REPEATS: [(Seconds, f32); 3] = [(0.0015, 0.0005), (0.003, 0.04), (0.015, LOSSY)];
const LOSSY: f32 = 0.012;
const SHORTEST_REST: Seconds = 0.05;
const LONGEST_REST: Seconds = 0.09;
/// A longer wait than this is a program that stood still, and says nothing of what is usual.
const LONGEST_USUAL_WAIT: Seconds = 0.1;

#[derive(Default)]
pub struct Sender {
    /// When the first tick since the last message was due that had a change in it, and that had anything in it.
    change_due_at: Option<Seconds>,
    tick_due_at: Option<Seconds>,
    /// How many ticks in a row have had a change.
    streak: u32,
    /// Latest first.
    repeats_at: Vec<Seconds>,
    sent_at: Seconds,
}

impl Sender {
    pub fn on_tick(&mut self, has_change: bool, due_at: Seconds) {
        self.tick_due_at.get_or_insert(due_at);
        self.streak = if has_change { self.streak + 1 } else { 0 };
        if has_change {
            self.change_due_at.get_or_insert(due_at);
        }
    }

    /// If a message is due: since when its oldest news has been ready.
    pub fn due(&mut self, snapshot_interval: Seconds, link: &LinkStats, now: Seconds) -> Option<Seconds> {
        let rest = match link.limit {
            // What room there is, is kept for changes.
            Some(_) => LONGEST_REST,
            None if link.usual_loss > LOSSY => SHORTEST_REST,
            None => (2.0 * snapshot_interval).clamp(SHORTEST_REST, LONGEST_REST),
        };
        let tick_due_at = self.tick_due_at.take();
        let routine = tick_due_at.filter(|_| now - self.sent_at >= rest - 0.002);
        let mut repeat = None;
        while self.repeats_at.pop_if(|at| *at <= now).is_some() {
            repeat = tick_due_at.or(Some(now));
        }
        self.change_due_at.or(routine).or(repeat).map(|ready_at| ready_at.max(now - LONGEST_USUAL_WAIT))
    }

    pub fn on_sent(&mut self, tick_interval: Seconds, loss: f32, now: Seconds) {
        self.sent_at = now;
        if self.change_due_at.take().is_some() {
            // A stick changes every tick, and then each message is the last one's repeat.
            let start = if self.streak > 1 { now + tick_interval } else { now };
            let needed = REPEATS.iter().rev().filter(|(_, least_loss)| loss > *least_loss);
            self.repeats_at = needed.map(|(after, _)| start + after).collect();
        }
    }

    pub fn next_repeat_at(&self) -> Seconds {
        self.repeats_at.last().copied().unwrap_or(f64::MAX)
    }
}

/// All that the host has not played yet, so that a lost message needs no resend.
pub fn input_message<G: Game>(prediction: &Prediction<G>, presses_done: u64, ack: Tick) -> InputMessage<G> {
    let mut runs: Vec<(G::Input, u8)> = Vec::new();
    for &(_, input) in prediction.inputs.iter().rev().take(MAX_REPEATED_TICKS) {
        match runs.last_mut() {
            Some((newer, length)) if G::moves_alike(*newer, input) => *length += 1,
            _ => runs.push((input, 1)),
        }
    }
    runs.truncate(MAX_RUNS);

    let age = |ticks: i64| ticks.clamp(0, u16::MAX.into()) as u16;
    let presses = prediction.presses.iter().map(|action| PressMessage {
        press: action.press,
        age: age(prediction.tick - action.tick),
        view: action.view.map(|view| ViewMessage {
            from_age: age(ack - view.from),
            to_age: age(ack - view.to),
            progress: view.progress,
        }),
    });
    let tick = prediction.tick.truncated();
    let first_press = presses_done as u8;
    InputMessage { tick, ack: ack.truncated(), runs, first_press, presses: presses.collect() }
}

#[cfg(test)]
mod tests {
    use crate::toy::*;
    use crate::{GuestEvent, HOST_ADDRESS, Link};

    #[test]
    fn few_datagrams_bring_every_change_in_time_through_loss() {
        let mut sim = two_guests(Toy, Link::new(100.0, 5.0, 5.0));
        sim.run(5.0);
        sim.guests.truncate(1);
        sim.capture = Some(Vec::new());
        for turn in 0..100 {
            sim.guests[0].set_input(if turn % 2 == 0 { 1 } else { -1 }).unwrap();
            sim.run(0.4);
        }
        assert!(!sim.guests[0].events().iter().any(|event| matches!(event, GuestEvent::Corrected(_))));
        assert!(sim.capture.unwrap().iter().filter(|datagram| datagram.to == HOST_ADDRESS).count() < 40 * 30);
    }
}
