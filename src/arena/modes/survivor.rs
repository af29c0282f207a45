//! Last one standing: short bouts with no respawn, inside a ring that closes in.

use glam::Vec2;
use hindsight_netcode::Seconds;
use serde::{Deserialize, Serialize};

use super::{Facts, Goal, ModeEvent, ModeRules, Ruling};
use crate::arena::tuning::RADIUS;
use crate::arena::{Cause, Kill, Player, Round, Rules, World, Zone};

/// Whoever joins this early in a bout still takes part.
const LATE_ENTRY: Seconds = 3.0;
const RING_WAITS: Seconds = 8.0;
/// When it is a point.
const RING_CLOSED: Seconds = 65.0;
const BETWEEN_BOUTS: Seconds = 4.0;
const BURN_INTERVAL: Seconds = 0.25;
const BURN: u8 = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Bout {
    /// On the round's clock, as is its end. 0 for not yet.
    pub began_at: u32,
    pub ended_at: u32,
    pub centre: Vec2,
}

pub fn age(rules: &Rules, round: &Round) -> Seconds {
    let until = if round.bout.ended_at > 0 { round.bout.ended_at } else { round.elapsed };
    rules.tick_rate.seconds(until.saturating_sub(round.bout.began_at).into())
}

/// The ground that is safe, or will be `later`.
pub fn ring(rules: &Rules, round: &Round, later: Seconds) -> Zone {
    let centre = round.bout.centre;
    let widest = centre.max(rules.arena.size - centre).length();
    let left = (RING_CLOSED - age(rules, round) - later) / (RING_CLOSED - RING_WAITS);
    Zone { centre, radius: widest * left.clamp(0.0, 1.0) as f32 }
}

pub struct Survivor;

impl ModeRules for Survivor {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: "survivor",
            title: "Survivor",
            aim: "Be the last one standing. A ring closes in",
            unit: "bouts",
            has_teams: false,
            counts_kills: false,
        }
    }

    fn default_limit(&self, players: usize) -> u16 {
        if players <= 4 { 3 } else { 2 }
    }

    fn lets_respawn(&self, rules: &Rules, world: &World) -> bool {
        world.round.bout.ended_at == 0 && age(rules, &world.round) < LATE_ENTRY
    }

    /// With one life, a fight must leave time to run from it.
    fn damage(&self, full: u8) -> u8 {
        full.div_ceil(3)
    }

    fn judge(&self, rules: &Rules, world: &mut World, ruling: &mut Ruling) {
        let Round { bout, elapsed, .. } = world.round;
        let rate = rules.tick_rate;
        let is_over = bout.ended_at > 0;
        if bout.began_at == 0 || (is_over && rate.seconds(elapsed.saturating_sub(bout.ended_at).into()) > BETWEEN_BOUTS)
        {
            world.round.bout = Bout { began_at: elapsed, ended_at: 0, centre: middle_ground(rules, ruling.dice) };
            ruling.respawns_all = is_over;
        } else if world.players.len() < 2 && self.lets_respawn(rules, world) {
            // It waits for somebody to fight.
            world.round.bout.began_at = elapsed;
        } else if !is_over {
            burn(rules, world, ruling);
            if world.living().count() < 2 && !self.lets_respawn(rules, world) {
                ruling.mode_events.push(ModeEvent::BoutWon(world.living().next().map(|winner| winner.id)));
                world.round.bout.ended_at = elapsed;
            }
        }
    }

    fn goal(&self, rules: &Rules, world: &World, bot: &Player) -> Option<Goal> {
        let safe = ring(rules, &world.round, 6.0);
        let zone = Zone { radius: (safe.radius - 2.0 * RADIUS).max(2.0 * RADIUS), ..safe };
        Some(Goal { zone, is_urgent: !zone.contains(bot.position) })
    }
}

/// A place that can be stood on, not far from the middle.
fn middle_ground(rules: &Rules, dice: &mut fastrand::Rng) -> Vec2 {
    let arena = &rules.arena;
    let wanted = arena.size * (0.3 + 0.4 * Vec2::new(dice.f32(), dice.f32()));
    let places = arena.pickups.iter().map(|pickup| pickup.position).chain(arena.hills.iter().map(|hill| hill.centre));
    let places = places.chain(arena.spawns.iter().map(|spawn| spawn.position));
    places.min_by(|a, b| a.distance(wanted).total_cmp(&b.distance(wanted))).unwrap_or(wanted).round()
}

fn burn(rules: &Rules, world: &mut World, ruling: &mut Ruling) {
    if i64::from(world.round.elapsed) % rules.tick_rate.ticks(BURN_INTERVAL) != 0 {
        return;
    }
    let safe = ring(rules, &world.round, 0.0);
    let tick = world.tick;
    for player in world.players.iter_mut().filter(|player| player.is_alive() && !safe.contains(player.position)) {
        player.health = player.health.saturating_sub(BURN);
        player.hurt_by = player.id;
        if !player.is_alive() {
            player.die(player.id, tick);
            ruling.kills.push(Kill { victim: player.id, killer: player.id, cause: Cause::Ring });
        }
    }
}
