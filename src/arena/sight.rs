//! What a player may see. Nothing else is sent to them, so a modified client sees no more.

use glam::Vec2;
use hindsight_netcode::{PlayerId, Seconds};

use super::fog::{self, Eyes};
use super::tuning::{DASH_SPEED, DASH_TIME, DEVICE_REACH, LATEST_RESPAWN, RADIUS, RUN_SPEED, THROW_SPEED, THROW_TIME};
use super::{PickupState, Player, Rules, World, movement};

/// The most of a large arena that a window of any shape shows.
pub const SCREEN: Vec2 = Vec2::new(108.0 * RADIUS, 60.0 * RADIUS);
/// For half a player with their name, a camera that trails, and a runner's way from one snapshot to the next.
const EDGE: f32 = 7.0 * RADIUS;

/// The part of the arena that may be on one player's screen.
#[derive(Debug, Clone, Copy)]
pub struct Area {
    pub min: Vec2,
    pub max: Vec2,
}

impl Area {
    /// The screen of a camera that follows `focus`, and keeps inside the arena.
    pub fn screen(arena: Vec2, focus: Vec2) -> Self {
        let min = (focus - SCREEN / 2.0).min(arena - SCREEN).max(Vec2::ZERO);
        Self { min, max: min + SCREEN }
    }

    /// All that may come on the screen of a player who gets no further than `travel` from `focus`.
    pub fn around(arena: Vec2, focus: Vec2, travel: f32) -> Self {
        Self {
            min: Self::screen(arena, focus - travel).min - EDGE,
            max: Self::screen(arena, focus + travel).max + EDGE,
        }
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }
}

/// Whom a player's camera is on: themself, or if they are watching or out of a bout, their choice or else the leader.
pub fn followed<'a>(rules: &Rules, world: &'a World, player: PlayerId, choice: Option<PlayerId>) -> Option<&'a Player> {
    let can_come_back = rules.lets_respawn(world);
    let own = world.player(player);
    let chosen = choice.and_then(|id| world.player(id)).filter(|chosen| can_come_back || chosen.is_alive());
    let in_play = own.filter(|own| is_in_play(rules, world, own));
    in_play.or(chosen).or(world.player(world.round.leader)).or(own)
}

fn is_in_play(rules: &Rules, world: &World, player: &Player) -> bool {
    let has_just_died = rules.tick_rate.seconds(world.tick - player.died_at) < LATEST_RESPAWN;
    player.is_alive() || has_just_died || rules.lets_respawn(world)
}

/// The same on the host, which knows each player's choice.
fn followed_by<'a>(rules: &Rules, world: &'a World, player: PlayerId) -> Option<&'a Player> {
    let choice = world.host_only.follows.iter().find(|(watcher, _)| *watcher == player);
    followed(rules, world, player, choice.map(|&(_, chosen)| chosen))
}

pub fn focus_of(rules: &Rules, world: &World, player: PlayerId) -> Vec2 {
    followed_by(rules, world, player).map_or(rules.arena.size / 2.0, |followed| followed.position)
}

/// Where a player's camera may be within `lookahead`: each place, and how far from it.
fn viewpoints(rules: &Rules, world: &World, player: PlayerId, lookahead: Seconds) -> Vec<(Vec2, f32)> {
    let focus = focus_of(rules, world, player);
    let then = world.tick + rules.tick_rate.ticks(lookahead);
    let is_dashing = |it: &Player| it.is_in_the_air(world.tick, rules.tick_rate);
    let may_dash =
        world.player(player).is_none_or(|it| is_dashing(it) || movement::can_dash(it, then, rules.tick_rate));
    let dashing = if may_dash { lookahead.min(1.5 * DASH_TIME) as f32 } else { 0.0 };
    let on_foot = RUN_SPEED * lookahead as f32 + (DASH_SPEED - RUN_SPEED) * dashing;
    let is_in_reach = |device: Vec2| device.distance(focus) < on_foot + DEVICE_REACH;
    let is_thrown = world.player(player).is_some_and(|it| it.is_thrown(world.tick, rules.tick_rate));
    let may_be_thrown = is_thrown || rules.arena.pads.iter().any(|pad| is_in_reach(pad.position));
    let thrown = if may_be_thrown { (THROW_SPEED - RUN_SPEED) * lookahead.min(THROW_TIME) as f32 } else { 0.0 };
    let exits = rules.arena.warps().filter(|&(entrance, _)| is_in_reach(entrance)).map(|(_, exit)| (exit, on_foot));
    [(focus, on_foot + thrown)].into_iter().chain(exits).collect()
}

/// The world without what is off a player's screen, or in fog, out of their sight. `None` if that is nothing.
pub fn visible(rules: &Rules, world: &World, player: PlayerId, lookahead: Seconds) -> Option<World> {
    let arena = &rules.arena;
    if arena.size.cmple(SCREEN + EDGE).all() && !rules.terms.fog {
        return None;
    }
    let viewpoints = viewpoints(rules, world, player, lookahead);
    let areas = Vec::from_iter(viewpoints.iter().map(|&(focus, travel)| Area::around(arena.size, focus, travel)));
    let is_on_screen = |point| areas.iter().any(|area| area.contains(point));
    let own = world.player(player);
    // Somebody who is watching, or out of a bout, could tell a player what they see.
    let is_in_play = own.is_some_and(|own| is_in_play(rules, world, own));
    let is_onlooker = rules.terms.fog && !is_in_play;
    let eyes = rules.terms.fog.then(|| Eyes::new(arena, world, &viewpoints));
    let may_see =
        |point| !is_onlooker && is_on_screen(point) && eyes.as_ref().is_none_or(|eyes| eyes.may_see(arena, point));

    let mut seen = World { host_only: Default::default(), ..world.clone() };
    // The minimap has the team, wherever it is.
    let is_mate = |other: &Player| own.is_some_and(|own| !own.is_enemy_of(other));
    let is_no_secret = |other: &Player| other.is_alive() && fog::is_known_to_all(rules, world, other);
    let is_in_sight =
        |other: &Player| (fog::is_spotted(world, other.id) && is_on_screen(other.position)) || may_see(other.position);
    seen.players.retain(|other| is_mate(other) || if is_onlooker { is_no_secret(other) } else { is_in_sight(other) });
    let time = rules.tick_rate.time_of(world.tick);
    seen.rockets
        .retain(|rocket| may_see(rocket.burst.unwrap_or_else(|| rocket.position(arena, time, rules.tick_rate))));
    for (taken, pickup) in seen.pickups.iter_mut().zip(&arena.pickups) {
        // In fog, a pickup that goes would tell where somebody is.
        let is_in_sight = || {
            eyes.as_ref()
                .is_none_or(|eyes| taken.by == player || (!is_onlooker && eyes.see_now(arena, pickup.position)))
        };
        if !(is_on_screen(pickup.position) && is_in_sight()) {
            *taken = PickupState::default();
        }
    }
    Some(seen)
}
