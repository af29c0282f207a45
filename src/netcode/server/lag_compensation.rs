//! Lag compensation: judge a shot against what its shooter saw.
//!
//! **The fault.** A player sees the others where they were a moment ago, and the shot takes another moment to arrive.
//! By then a running target has moved on, and a perfect shot misses.
//!
//! **The cure.** A press names the [`View`] that was on screen. The server rebuilds that picture from its own history,
//! with the client's own function, and decides the hit there. The client only says *when* it looked, never what it hit.
//!
//! **The price.** The target may be hit just after reaching cover. So the rewind is bounded, by the host's limit and
//! by what the shooter's link can account for.

use super::inputs::QueuedPress;
use crate::Seconds;
use crate::netcode::client::interpolation::{View, picture};
use crate::netcode::{Game, PlayerId, Snapshots, Tick, TickRate, recent::Recent};

/// How much older than the link explains a view may be: one frame at the slowest frame rate, and a little jitter.
const SLACK: Seconds = 0.13;
/// A press that arrives later than this hits nothing. Otherwise a player could fall silent and save up a volley.
const MAX_LATENESS: Seconds = 0.5;

/// A press that the rules allowed, ready for the server to judge.
pub struct Action<G: Game> {
    pub player: PlayerId,
    /// The client's number for it.
    pub number: u64,
    pub press: G::Press,
    /// The tick at which it was pressed. The world before that tick has the place that it was pressed from.
    pub tick: Tick,
    /// What to judge it against. `None` if it came too late to affect anybody.
    pub view: Option<View>,
    /// Whether the player saw something older than the server is willing to go back to.
    pub beyond_bound: bool,
}

/// The server's memory of recent ticks.
pub struct History<'a, G: Game> {
    pub game: &'a G,
    pub snapshots: &'a Snapshots<G>,
}

impl<G: Game> History<'_, G> {
    /// The world as the player saw it at the press.
    pub fn seen(&self, action: &Action<G>) -> Option<G::World> {
        picture(self.game, self.snapshots, action.view?)
    }

    /// The world at any recent moment, for what goes on being judged after the press, such as a projectile.
    pub fn at(&self, time: Seconds) -> Option<G::World> {
        picture(self.game, self.snapshots, self.view_of(time)?)
    }

    /// The world as the player had predicted it at the press, if nobody disturbed them. Never older than the view.
    pub fn before(&self, action: &Action<G>) -> Option<&G::World> {
        self.snapshots.at_or_before((action.tick - 1).max(action.view?.from)).map(|snapshot| &snapshot.world)
    }

    fn view_of(&self, time: Seconds) -> Option<View> {
        View::of(time, self.snapshots, self.game.tick_rate(), false)
    }

    /// For a player who lives on the server.
    pub fn present(&self) -> Option<View> {
        self.snapshots.newest().map(|newest| View { from: newest.tick, to: newest.tick, progress: 0 })
    }
}

/// Decides how far back one player's claims are believed.
#[derive(Default)]
pub struct Rewinder {
    /// From a snapshot to the tick that the client was playing while it had nothing newer.
    turnaround: Recent,
    /// Time on a screen does not run backwards.
    last_seen: Seconds,
}

impl Rewinder {
    pub fn on_input(&mut self, tick: Tick, acknowledged: Tick, rate: TickRate, now: Seconds) {
        self.turnaround.add(now, rate.seconds(tick - acknowledged));
    }

    /// Checks a press's claim at the server's tick `now`, and replaces one that cannot stand by the nearest that can.
    pub fn check<G: Game>(
        &mut self,
        player: PlayerId,
        queued: QueuedPress<G>,
        history: &History<G>,
        now: Tick,
        max_rewind: Seconds,
    ) -> Action<G> {
        let QueuedPress { number, press, tick, view: claim } = queued;
        let action = |view, beyond_bound| Action { player, number, press, tick, view, beyond_bound };
        let rate = history.game.tick_rate();
        if rate.seconds(now - tick) > MAX_LATENESS {
            return action(None, true);
        }
        let allowed = rate.time_of(now) - max_rewind;
        let is_possible = |view: &View| view.is_well_formed(rate) && view.time(rate) <= rate.time_of(tick);
        let Some(claim) = claim.filter(is_possible) else {
            return action(history.view_of(rate.time_of(tick - 1).max(allowed)), false);
        };

        let plausible = rate.time_of(tick) - self.turnaround.worst() - SLACK;
        let oldest = allowed.max(plausible).max(self.last_seen - SLACK);
        let seen = claim.time(rate);
        self.last_seen = self.last_seen.max(seen);
        // A view can also reach back by its first snapshot, from which a dodge would be extrapolated away.
        let is_recent = seen >= oldest && rate.time_of(claim.from) >= oldest - SLACK;
        if is_recent && history.snapshots.get(claim.from).and(history.snapshots.get(claim.to)).is_some() {
            action(Some(claim), false)
        } else {
            action(history.view_of(seen.max(oldest)), seen < allowed)
        }
    }
}
