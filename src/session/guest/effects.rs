//! What there is to see and hear. Snapshots carry no events, so these are found by comparing one frame with the last.

use glam::Vec2;
use hindsight_netcode::{PlayerId, Seconds, Tick};

use crate::arena::modes::flags::FlagState;
use crate::arena::{Angle, Item, Kill, ModeEvent, Player, Rules, Weapon, World, weapons};

const RECENT: Seconds = 0.3;
const SAME_MOMENT: Seconds = 0.1;

/// Each is in exactly one frame.
#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// `rays` has the corners of each, and none for a projectile.
    Shot {
        by: PlayerId,
        weapon: Weapon,
        origin: Vec2,
        rays: Vec<Vec<Vec2>>,
    },
    Blast {
        weapon: Weapon,
        at: Vec2,
    },
    Dash {
        who: PlayerId,
        at: Vec2,
    },
    Hurt {
        who: PlayerId,
        by: PlayerId,
        at: Vec2,
        damage: u8,
    },
    /// The server agrees that the local player has hit somebody.
    HitConfirmed,
    Death {
        who: PlayerId,
        by: PlayerId,
        at: Vec2,
    },
    /// Any death, seen or not.
    Kill(Kill),
    ModeEvent(ModeEvent),
    /// The local player has, as predicted.
    TookFlag,
    Fell {
        at: Vec2,
    },
    Thrown {
        at: Vec2,
    },
    Warped {
        who: PlayerId,
        from: Vec2,
        to: Vec2,
    },
    Spawn {
        who: PlayerId,
        at: Vec2,
    },
    PickedUp {
        who: PlayerId,
        item: Item,
        at: Vec2,
    },
    RoundOver,
    /// The prediction is about to go wrong on purpose.
    Bumped,
    /// Where the prediction had the player, and where they really are.
    Corrected {
        from: Vec2,
        to: Vec2,
    },
    Chat {
        from: Option<PlayerId>,
        name: String,
        line: String,
        is_for_team: bool,
    },
    Notice(String),
}

pub fn shot(rules: &Rules, world: &World, shooter: &Player, weapon: Weapon, origin: Vec2, angle: Angle) -> Effect {
    let rays = weapons::rays(&rules.arena, world, shooter, weapon, origin, angle).map(|ray| ray.corners).collect();
    Effect::Shot { by: shooter.id, weapon, origin, rays }
}

/// What happened between two drawn worlds. The shots, dashes and wounds of `predicted` are shown elsewhere.
pub fn between(rules: &Rules, before: &World, after: &World, me: PlayerId, predicted: Option<PlayerId>) -> Vec<Effect> {
    let mut effects = Vec::new();
    // What has only just come into view may have happened long ago.
    let is_recent = |tick| rules.tick_rate.seconds(after.tick - tick) < RECENT;
    for (place, now) in after.players.iter().enumerate() {
        let who = now.id;
        let at = now.position;
        let by = now.hurt_by;
        let was = before.player_near(place, who);
        if now.is_alive() && was.map_or(is_recent(now.spawned_at), |was| was.spawned_at != now.spawned_at) {
            effects.push(Effect::Spawn { who, at });
        }
        let Some(was) = was else { continue };
        if Some(who) != predicted && now.shot.tick > was.shot.tick {
            effects.push(remote_shot(rules, now));
        }
        if Some(who) != predicted && now.dashed_at > was.dashed_at {
            effects.push(Effect::Dash { who, at });
        }
        // A correction may move the moment by a few ticks, which is no second time.
        let is_new = |was: Tick, now: Tick| is_recent(now) && rules.tick_rate.seconds(now - was) > SAME_MOMENT;
        if is_new(was.fell_at, now.fell_at) {
            effects.push(Effect::Fell { at });
        }
        if is_new(was.thrown_at, now.thrown_at) {
            effects.push(Effect::Thrown { at });
        }
        if is_new(was.warped_at, now.warped_at) {
            effects.push(Effect::Warped { who, from: was.position, to: at });
        }
        if who == me && now.hits != was.hits {
            effects.push(Effect::HitConfirmed);
        }
        effects.extend(wound(was, now).filter(|_| Some(who) != predicted));
        if was.is_alive() && now.died_at > was.died_at && !now.is_falling() {
            effects.push(Effect::Death { who, by, at });
        }
    }
    for rocket in after.rockets.iter().filter(|rocket| Some(rocket.owner) != predicted) {
        if let Some(at) = rocket.burst.filter(|_| !before.rockets.contains(rocket)) {
            effects.push(Effect::Blast { weapon: rocket.weapon, at });
        }
    }
    for ((pickup, was), now) in rules.arena.pickups.iter().zip(&before.pickups).zip(&after.pickups) {
        // A correction may move the moment by a few ticks, which is no second pickup.
        if was.is_back(now.at, rules.tick_rate) && is_recent(now.at) {
            effects.push(Effect::PickedUp { who: now.by, item: pickup.item, at: pickup.position });
        }
    }
    let carries = |world: &World| world.round.flags.iter().any(|flag| flag.state == FlagState::Carried(me));
    if carries(after) && !carries(before) {
        effects.push(Effect::TookFlag);
    }
    if after.round.is_over() && !before.round.is_over() {
        effects.push(Effect::RoundOver);
    }
    effects
}

pub fn wound(was: &Player, now: &Player) -> Option<Effect> {
    let damage = was.health.saturating_sub(now.health);
    (damage > 0 && !now.is_falling()).then_some(Effect::Hurt { who: now.id, by: now.hurt_by, at: now.position, damage })
}

/// Its shooter saw everybody elsewhere, so it ends where the server says, not at whoever is in its way here.
fn remote_shot(rules: &Rules, shooter: &Player) -> Effect {
    let origin = shooter.position;
    let fired = shooter.shot;
    let mut effect = shot(rules, &World::default(), shooter, fired.weapon, origin, fired.angle);
    if let (Effect::Shot { rays, .. }, 1..) = (&mut effect, fired.reach) {
        for ray in rays.iter_mut() {
            *ray = weapons::shortened(ray, fired.reach.into());
        }
    }
    effect
}
