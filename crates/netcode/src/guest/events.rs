//! Events: tell of each once, although the step that makes it runs again with every snapshot.
//!
//! An event that a replay makes is old news if an equal one was announced and is not yet accounted for. So a goal that a
//! correction moves by a few ticks is one goal, and two equal bounces in a row are still two.

use crate::Tick;

struct Announced<E> {
    event: E,
    tick: Tick,
    /// Whether the present prediction has made it.
    is_accounted_for: bool,
}

/// The events that have been predicted, and not yet confirmed.
pub struct PredictedEvents<E>(Vec<Announced<E>>);

impl<E> Default for PredictedEvents<E> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<E: PartialEq + Clone> PredictedEvents<E> {
    /// Takes an event from the prediction. True if it is news.
    pub fn predict(&mut self, event: &E, tick: Tick) -> bool {
        let announced = Announced { event: event.clone(), tick, is_accounted_for: true };
        match self.0.iter_mut().find(|old| !old.is_accounted_for && old.event == *event) {
            Some(old) => {
                *old = announced;
                false
            }
            None => {
                self.0.push(announced);
                true
            }
        }
    }

    /// Takes an event from the host. True if it was predicted.
    pub fn confirm(&mut self, event: &E) -> bool {
        let place = self.0.iter().position(|old| old.event == *event);
        place.map(|place| self.0.remove(place)).is_some()
    }

    /// Call it before a replay. Those from before `oldest` were wrong, and are forgotten.
    pub fn begin_replay(&mut self, oldest: Tick) {
        self.0.retain(|old| old.tick >= oldest);
        for old in &mut self.0 {
            old.is_accounted_for = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Link;
    use crate::toy::*;

    #[test]
    fn each_event_is_predicted_once_and_confirmed_once_through_loss_and_corrections() {
        let mut sim = two_guests(Toy, Link::new(300.0, 30.0, 10.0));
        sim.guests[0].set_input(1).unwrap();
        let mut predicted = 0;
        let mut confirmed = 0;
        let mut was_ahead = false;
        for shove in 0..100 {
            sim.host.world_mut().runner(FIRST).x += if shove % 2 == 0 { 3.0 } else { -3.0 };
            sim.guests[0].set_input(i8::from(shove < 90)).unwrap();
            sim.run(0.1);
            predicted += sim.guests[0].predicted().count();
            confirmed += sim.guests[0].confirmed().count();
            was_ahead |= predicted > confirmed;
        }
        let laps = usize::from(sim.host.world_mut().runner(FIRST).laps);
        assert!(laps > 5 && was_ahead);
        assert_eq!((predicted, confirmed), (laps, laps));
    }
}
