//! Pits, bounce pads and teleporters. They are part of the shared step, so using one needs no correction.

use glam::Vec2;
use hindsight_netcode::{Tick, TickRate};

use super::tuning::{DEVICE_REACH, LEAP_TIME, THROW_SPEED, THROW_TIME};
use super::{Arena, Pad, Player, Rules};

impl Player {
    /// They can do nothing more in this life. Their death is for the referee to declare.
    pub fn is_falling(&self) -> bool {
        self.fell_at > self.spawned_at
    }

    pub fn is_thrown(&self, tick: Tick, rate: TickRate) -> bool {
        tick - self.thrown_at < rate.ticks(THROW_TIME)
    }

    /// Above any pit.
    pub fn is_in_the_air(&self, tick: Tick, rate: TickRate) -> bool {
        self.is_thrown(tick, rate) || tick - self.dashed_at < rate.ticks(LEAP_TIME)
    }
}

impl Pad {
    /// Where it sets a player down, unless a wall stops them sooner.
    pub fn landing(self) -> Vec2 {
        self.position + self.angle.direction() * THROW_SPEED * THROW_TIME as f32
    }
}

impl Arena {
    /// Each teleporter, with the one that it leads to.
    pub fn warps(&self) -> impl Iterator<Item = (Vec2, Vec2)> {
        self.teleporters.iter().flat_map(|&[a, b]| [(a, b), (b, a)])
    }
}

pub fn is_on(device: Vec2, place: Vec2) -> bool {
    device.distance_squared(place) < DEVICE_REACH * DEVICE_REACH
}

/// For a living player who has just moved here from `before`.
pub fn step(rules: &Rules, player: &mut Player, before: Vec2, tick: Tick) {
    let arena = &rules.arena;
    let rate = rules.tick_rate;
    if player.is_falling() {
        return;
    }
    // Only stepping on to one counts, so whoever arrives on a teleporter is not sent back.
    let has_entered = |device| is_on(device, player.position) && !is_on(device, before);
    if let Some((_, exit)) = arena.warps().find(|&(entrance, _)| has_entered(entrance)) {
        player.position = exit;
        player.warped_at = tick;
    } else if let Some(pad) = arena.pads.iter().find(|pad| has_entered(pad.position)) {
        // Towards one place from wherever it is stepped on, so that the landing is the map maker's choice.
        player.velocity = (pad.landing() - player.position) / THROW_TIME as f32;
        player.thrown_at = tick;
    } else if !player.is_in_the_air(tick, rate) && arena.is_over_pit(player.position) {
        player.fell_at = tick;
    }
}
