//! One guest's inputs, waiting for their ticks.
//!
//! The host plays one input a tick, whatever arrives, so sending faster gains nothing. Silence means "no change".

use std::collections::VecDeque;

use crate::messages::{
    InputMessage, InputTiming, MARGIN_UNIT, MAX_LEAD, MAX_PENDING_PRESSES, MAX_REPEATED_TICKS, MAX_RUNS,
};
use crate::wire::Malformed;
use crate::{Action, Game, PlayerId, Seconds, Tick, TickRate, View};

/// After a silence this long, the player has more likely gone than kept their keys down.
const MAX_SILENCE: Seconds = 0.3;
/// A guest keeps only the worst report of each tenth of a second.
const REPORT_INTERVAL: Seconds = 0.09;

pub struct InputQueue<G: Game> {
    player: PlayerId,
    rate: TickRate,
    waiting: VecDeque<(Tick, G::Input)>,
    /// The last input that was played, and when.
    held: (Tick, G::Input),
    newest_received: Tick,
    presses: VecDeque<Action<G>>,
    pub presses_done: u64,
    /// When the last of those was.
    pub pressed_at: Tick,
    reported_at: Tick,
    /// The smallest margin since the last report.
    tightest: Option<(Tick, Seconds)>,
}

impl<G: Game> InputQueue<G> {
    pub fn new(player: PlayerId, rate: TickRate, played: Tick) -> Self {
        Self {
            player,
            rate,
            waiting: VecDeque::new(),
            held: (played, G::Input::default()),
            newest_received: played,
            presses: VecDeque::new(),
            presses_done: 0,
            pressed_at: Tick::LONG_AGO,
            reported_at: Tick::LONG_AGO,
            tightest: None,
        }
    }

    /// Takes what is new in a message that arrived `at`. `played` is the last tick that the host has run.
    pub fn receive(&mut self, message: InputMessage<G>, played: Tick, at: Seconds) -> Result<(), Malformed> {
        let newest = played.nearest(message.tick);
        let ack = played.nearest(message.ack);
        let count: usize = message.runs.iter().map(|&(_, length)| usize::from(length)).sum();
        let is_well_formed = (1..=MAX_REPEATED_TICKS).contains(&count)
            && message.runs.len() <= MAX_RUNS
            && message.presses.len() <= MAX_PENDING_PRESSES
            && (newest - played).abs() <= self.rate.ticks(MAX_LEAD);
        if !is_well_formed {
            return Err(Malformed);
        }
        if newest <= self.newest_received {
            return Ok(()); // A repeat, or overtaken by a later message that had all of this one.
        }

        let oldest = newest - (count as i64 - 1);
        let checked = |input| if G::is_legal(input) { input } else { G::Input::default() };
        let runs = message.runs.iter().rev();
        let inputs = runs.flat_map(|&(input, length)| std::iter::repeat_n(checked(input), length.into()));
        self.waiting.extend((oldest.0..).map(Tick).zip(inputs).filter(|&(tick, _)| tick > self.newest_received));

        let margin = self.rate.time_of(newest) - at;
        if self.tightest.is_none_or(|(_, tightest)| margin < tightest) {
            self.tightest = Some((newest, margin));
        }

        let known = (self.presses_done as u8).wrapping_add(self.presses.len() as u8).wrapping_sub(message.first_press);
        let room = MAX_PENDING_PRESSES - self.presses.len();
        for new in message.presses.into_iter().skip(known.into()).take(room) {
            self.presses.push_back(Action {
                player: self.player,
                number: self.presses_done + self.presses.len() as u64,
                press: new.press,
                // Every message carries every pending press, so a new one cannot be older than the last message.
                tick: (newest - i64::from(new.age)).max(self.newest_received + 1),
                view: new.view.map(|view| View {
                    from: ack - i64::from(view.from_age),
                    to: ack - i64::from(view.to_age),
                    progress: view.progress,
                }),
                is_beyond_bound: false,
            });
        }
        self.newest_received = newest;
        Ok(())
    }

    /// What the player holds at `tick`. A late input has missed its own tick, but is the best guess for this one.
    pub fn input_for(&mut self, tick: Tick) -> G::Input {
        while let Some((_, input)) = self.waiting.pop_front_if(|(due, _)| *due <= tick) {
            self.held = (tick, input);
        }
        let (since, input) = self.held;
        if tick - since <= self.rate.ticks(MAX_SILENCE) { input } else { G::Input::default() }
    }

    /// The next press that is due by `tick`. Each comes out once, however late.
    pub fn next_press(&mut self, tick: Tick) -> Option<Action<G>> {
        let press = self.presses.pop_front_if(|press| press.tick <= tick)?;
        self.presses_done += 1;
        self.pressed_at = tick;
        Some(press)
    }

    pub fn take_report(&mut self, snapshot: Tick) -> Option<InputTiming> {
        if self.rate.seconds(snapshot - self.reported_at) < REPORT_INTERVAL {
            return None;
        }
        let (tick, margin) = self.tightest.take()?;
        self.reported_at = snapshot;
        Some(InputTiming { ticks_ahead: (tick - snapshot) as i16, margin: (margin / MARGIN_UNIT).floor() as i16 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::messages::PressMessage;
    use crate::toy::{FIRST, Toy};

    #[test]
    fn no_flood_of_messages_makes_the_queue_longer_than_the_lead_allows() {
        let rate = TickRate::new(60);
        let mut queue = InputQueue::<Toy>::new(FIRST, rate, Tick(0));
        for tick in (1..40_000).map(Tick) {
            let presses = (0..3).map(|_| PressMessage { press: 0.0, age: 0, view: None }).collect();
            let first_press = queue.presses.len() as u8;
            let message = InputMessage {
                tick: tick.truncated(),
                ack: Tick(0).truncated(),
                runs: vec![(1, 8)],
                first_press,
                presses,
            };
            assert_eq!(queue.receive(message, Tick(0), 0.0).is_ok(), tick.0 <= rate.ticks(MAX_LEAD));
        }
        assert_eq!((queue.waiting.len(), queue.presses.len()), (120, MAX_PENDING_PRESSES));
        assert_eq!(queue.input_for(Tick(120)), 1);
        assert!(queue.waiting.is_empty());
    }

    #[test]
    fn an_illegal_input_is_never_played_and_a_legal_one_is_held_through_a_short_silence() {
        let mut queue = InputQueue::<Toy>::new(FIRST, TickRate::new(60), Tick(0));
        for (tick, input) in [(1, 100), (2, 1)] {
            let tick = Tick(tick).truncated();
            let ack = Tick(0).truncated();
            let message = InputMessage { tick, ack, runs: vec![(input, 1)], first_press: 0, presses: Vec::new() };
            queue.receive(message, Tick(0), 0.0).unwrap();
        }
        assert_eq!([1, 2, 20, 21].map(|tick| queue.input_for(Tick(tick))), [0, 1, 1, 0]);
    }
}
