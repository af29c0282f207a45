//! Interpolation and extrapolation: draw everybody else smoothly.
//!
//! **The fault.** Snapshots come less often than frames, unevenly, and sometimes not at all. Draw the newest, and other
//! players stutter.
//!
//! **The cure.** Draw them a moment in the past, where there is a snapshot on either side to blend. When the next
//! snapshot is missing all the same, carry on from the last, for a short while.
//!
//! **The price.** Others are drawn late, by that moment. What is drawn is a pure function of a [`View`], so the host can
//! rebuild it for [lag compensation](crate::host::lag_compensation).

use crate::command::extrapolate;
use crate::{Game, Seconds, Snapshots, Tick, TickRate};

/// After this long with no news, standing still is a better guess than running on.
pub const MAX_EXTRAPOLATION: Seconds = 0.25;
const PARTS_OF_A_TICK: u32 = 1024;

/// Names one drawn picture: two snapshots, and how far past the first it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct View {
    pub from: Tick,
    /// The same as `from` when there was nothing newer, and the picture is extrapolated.
    pub to: Tick,
    /// In 1,024ths of a tick. A whole number, so that both sides compute the very same picture.
    pub progress: u32,
}

impl View {
    /// The view of a moment on the host's timeline.
    pub fn of<G: Game>(time: Seconds, snapshots: &Snapshots<G>, rate: TickRate, extrapolates: bool) -> Option<Self> {
        let from = snapshots.at_or_before(rate.tick_at(time))?.tick;
        let to = snapshots.after(from).map_or(from, |next| next.tick);
        let limit = if to > from || extrapolates { Self::longest_progress(from, to, rate) } else { 0 };
        let progress = (time - rate.time_of(from)) / rate.interval() * f64::from(PARTS_OF_A_TICK);
        Some(Self { from, to, progress: (progress as u32).min(limit) })
    }

    pub fn time(self, rate: TickRate) -> Seconds {
        rate.time_of(self.from) + f64::from(self.progress) / f64::from(PARTS_OF_A_TICK) * rate.interval()
    }

    /// Whether [`View::of`] could have made it.
    pub(crate) fn is_well_formed(self, rate: TickRate) -> bool {
        self.from <= self.to && self.progress <= Self::longest_progress(self.from, self.to, rate)
    }

    fn longest_progress(from: Tick, to: Tick, rate: TickRate) -> u32 {
        let ticks = if to > from { to - from } else { rate.ticks(MAX_EXTRAPOLATION) };
        (ticks as u32).saturating_mul(PARTS_OF_A_TICK)
    }
}

/// The world as a view shows it, or `None` if its snapshots are gone.
pub fn interpolate<G: Game>(game: &G, snapshots: &Snapshots<G>, view: View) -> Option<G::World> {
    let from = snapshots.get(view.from)?;
    let to = snapshots.get(view.to)?;
    let ticks = view.progress as f32 / PARTS_OF_A_TICK as f32;
    if to.tick > from.tick {
        return Some(game.blend(&from.world, &to.world, ticks / (to.tick - from.tick) as f32));
    }
    // The game's own step makes the guess, so nobody is drawn running through a wall.
    let tick = from.tick + ticks as i64;
    let mut before = from.world.clone();
    extrapolate(game, &mut before, from.tick, tick);
    let mut after = before.clone();
    extrapolate(game, &mut after, tick, tick + 1);
    Some(game.blend(&before, &after, ticks.fract()))
}

#[cfg(test)]
mod tests {
    use crate::toy::*;
    use crate::{Endpoint, Link, Technique};

    #[test]
    fn another_player_moves_evenly_between_snapshots_and_in_leaps_without_it() {
        for (is_on, longest_step) in [(true, 0.4..0.6), (false, 1.9..2.1)] {
            let mut sim = two_guests(Toy, SLOW);
            sim.guests[1].switches = sim.guests[1].switches.with(Technique::Interpolation, is_on);
            sim.guests[0].set_input(1).unwrap();
            sim.run(1.0);
            assert!(longest_step.contains(&longest(&track(&mut sim, 1, FIRST, 1.0))));
        }
    }

    #[test]
    fn with_no_news_another_player_runs_on_for_a_quarter_of_a_second() {
        let mut sim = two_guests(Toy, Link::PERFECT);
        sim.guests[0].set_input(1).unwrap();
        sim.run(1.0);
        sim.guests[1].set_link(CUT);
        let last_heard = sim.guests[1].snapshots().unwrap().newest().unwrap().world.x(FIRST);
        assert_eq!(track(&mut sim, 1, FIRST, 1.0).pop(), Some(last_heard + 15.0));
    }

    #[test]
    fn a_teleport_does_not_slide_for_the_player_or_for_others() {
        for viewer in [0, 1] {
            let mut sim = two_guests(Toy, SLOW);
            sim.host.world_mut().runner(FIRST).x = 500.0;
            let drawn = track(&mut sim, viewer, FIRST, 1.0);
            assert!(drawn.iter().all(|x| [0.0, 500.0].contains(x)) && drawn.contains(&500.0));
        }
    }
}
