//! One player's inputs, waiting for their ticks.
//!
//! The server plays one input a tick, whatever arrives, so sending faster gains nothing.

use std::collections::VecDeque;

use crate::Seconds;
use crate::netcode::client::View;
use crate::netcode::messages::{
    InputMessage, InputTiming, MARGIN_UNIT, MAX_LEAD, MAX_PENDING_PRESSES, MAX_REPEATED_TICKS, MAX_RUNS,
};
use crate::netcode::{Game, Tick, TickRate};
use crate::wire::Malformed;

/// A missing input is most likely the last one again. After this long, the player has more likely gone.
const MAX_REPEAT: Seconds = 0.25;

pub struct QueuedPress<G: Game> {
    pub number: u64,
    pub press: G::Press,
    pub tick: Tick,
    pub view: Option<View>,
}

pub struct InputQueue<G: Game> {
    rate: TickRate,
    waiting: VecDeque<(Tick, G::Input)>,
    /// The last input that was played, and when.
    held: Option<(Tick, G::Input)>,
    newest_received: Tick,
    presses: VecDeque<QueuedPress<G>>,
    presses_done: u64,
    /// The smallest margin since the last report.
    tightest: Option<(Tick, Seconds)>,
}

impl<G: Game> InputQueue<G> {
    pub fn new(rate: TickRate, played: Tick) -> Self {
        let (waiting, presses) = (VecDeque::new(), VecDeque::new());
        Self { rate, waiting, held: None, newest_received: played, presses, presses_done: 0, tightest: None }
    }

    /// Takes what is new in a message. `played` is the last tick that the server has run. Unless `is_timed`, the
    /// message may have come at any moment since then, and its margin is only reported if it missed its tick.
    pub fn receive(
        &mut self,
        message: InputMessage<G>,
        played: Tick,
        now: Seconds,
        is_timed: bool,
    ) -> Result<(), Malformed> {
        let (newest, acknowledged) = (played.nearest(message.tick), played.nearest(message.acknowledged));
        let count: usize = message.runs.iter().map(|&(_, length)| usize::from(length)).sum();
        let well_formed = (1..=MAX_REPEATED_TICKS).contains(&count)
            && message.runs.len() <= MAX_RUNS
            && message.presses.len() <= MAX_PENDING_PRESSES
            && acknowledged <= played
            && (newest - played).abs() <= self.rate.ticks(MAX_LEAD);
        if !well_formed {
            return Err(Malformed);
        }
        if newest <= self.newest_received {
            return Ok(()); // Overtaken by a later message, which repeated all of this one.
        }

        let oldest = newest - (count as i64 - 1);
        let inputs = message.runs.iter().rev().flat_map(|&(input, length)| std::iter::repeat_n(input, length.into()));
        let first_new = oldest.max(self.newest_received + 1);
        self.waiting.extend((oldest.0..).map(Tick).zip(inputs).filter(|&(tick, _)| tick >= first_new));

        // If the server itself is running late, that is not the link's doing.
        let margin = self.rate.time_of(first_new) - now.min(self.rate.time_of(played + 1));
        if (is_timed || first_new <= played) && self.tightest.is_none_or(|(_, tightest)| margin < tightest) {
            self.tightest = Some((first_new, margin));
        }

        let known = (self.presses_done as u8).wrapping_add(self.presses.len() as u8).wrapping_sub(message.first_press);
        let room = MAX_PENDING_PRESSES - self.presses.len();
        for new in message.presses.into_iter().skip(known.into()).take(room) {
            self.presses.push_back(QueuedPress {
                number: self.presses_done + self.presses.len() as u64,
                press: new.press,
                // Every message carries every pending press, so a new one cannot be older than the last message.
                tick: (newest - i64::from(new.age)).max(self.newest_received + 1),
                view: new.view.map(|view| View {
                    from: acknowledged - i64::from(view.from_age),
                    to: acknowledged - i64::from(view.to_age),
                    progress: view.progress,
                }),
            });
        }
        self.newest_received = newest;
        Ok(())
    }

    /// What the player holds at `tick`. A late input has missed its own tick, but is the best guess for this one.
    pub fn input_for(&mut self, tick: Tick) -> Option<G::Input> {
        while let Some((_, input)) = self.waiting.pop_front_if(|(due, _)| *due <= tick) {
            self.held = Some((tick, input));
        }
        self.held.filter(|&(since, _)| tick - since <= self.rate.ticks(MAX_REPEAT)).map(|(_, input)| input)
    }

    /// The next press that is due by `tick`. Each comes out once, however late.
    pub fn next_press(&mut self, tick: Tick) -> Option<QueuedPress<G>> {
        let press = self.presses.pop_front_if(|press| press.tick <= tick)?;
        self.presses_done += 1;
        Some(press)
    }

    pub fn presses_done(&self) -> u64 {
        self.presses_done
    }

    pub fn take_report(&mut self, snapshot: Tick) -> Option<InputTiming> {
        let (tick, margin) = self.tightest.take()?;
        Some(InputTiming { ticks_ahead: (tick - snapshot) as i16, margin: (margin / MARGIN_UNIT).floor() as i16 })
    }

    pub fn queued(&self) -> usize {
        self.waiting.len() + self.presses.len()
    }
}
