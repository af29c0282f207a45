//! How players run, dash, slide along walls and push each other.

use glam::Vec2;
use hindsight_netcode::{Tick, TickRate};

use super::tuning::{ACCELERATION, DASH_COOLDOWN, DASH_SPEED, DASH_TIME, OVERSPEED_DRAG, RADIUS, RUN_SPEED};
use super::units::{POSITION_STEPS, VELOCITY_STEPS, round_to};
use super::{Angle, Arena, Player, Rules, Steer, hazards, tuning};

/// Shorter than a radius, so that nobody's centre can enter a wall, however thin.
const MAX_STRIDE: f32 = 0.8 * RADIUS;
/// A corner takes two, and a third covers the tightest gap.
const WALL_PASSES: usize = 3;

pub fn can_dash(player: &Player, tick: Tick, rate: TickRate) -> bool {
    player.is_on_their_feet() && tick - player.dashed_at >= rate.cooldown(player.dashed_at, DASH_COOLDOWN)
}

pub fn dash(player: &mut Player, angle: Angle, tick: Tick) {
    player.velocity = angle.direction() * DASH_SPEED;
    player.dashed_at = tick;
    // A dash is the way out of a throw.
    player.thrown_at = Tick::LONG_AGO;
}

pub fn knock_back(player: &mut Player, impulse: Vec2) {
    player.velocity = rounded(player.velocity + impulse);
}

fn steered(velocity: Vec2, steer: Steer, dt: f32) -> Vec2 {
    let overspeed = (velocity.length() - RUN_SPEED).max(0.0);
    velocity.move_towards(steer.vector() * RUN_SPEED, (ACCELERATION + OVERSPEED_DRAG * overspeed) * dt)
}

/// The position and velocity that a player would have, had they changed to `steer` 0, 1, 2... ticks ago. It is exact for
/// one who was running evenly, in the open.
pub fn had_they_turned(player: &Player, steer: Steer, rate: TickRate) -> impl Iterator<Item = (Vec2, Vec2)> + use<> {
    let dt = rate.interval() as f32;
    let stride = move |velocity: Vec2| round_to(velocity * dt, POSITION_STEPS);
    let old_stride = stride(steered(player.velocity, player.steer, dt));
    std::iter::successors(Some((player.position, player.velocity)), move |&(position, velocity)| {
        let velocity = steered(velocity, steer, dt);
        Some((position + stride(velocity) - old_stride, rounded(velocity)))
    })
}

fn rounded(velocity: Vec2) -> Vec2 {
    round_to(velocity.clamp_length_max(tuning::MAX_SPEED), VELOCITY_STEPS)
}

/// Moves everybody by one tick.
pub fn step(rules: &Rules, players: &mut [Player], tick: Tick) {
    let dt = rules.tick_rate.interval() as f32;
    let dash_ticks = rules.tick_rate.ticks(DASH_TIME);
    let mut living = Vec::with_capacity(players.len());
    living.extend(players.iter_mut().filter(|player| player.is_alive()));
    let starts = Vec::from_iter(living.iter().map(|player| player.position));
    for player in &mut living {
        if player.is_falling() {
            player.velocity = steered(player.velocity, Steer::default(), dt);
        } else if tick - player.dashed_at >= dash_ticks && !player.is_thrown(tick, rules.tick_rate) {
            player.velocity = steered(player.velocity, player.steer, dt);
        }
        let strides = (player.velocity.length() * dt / MAX_STRIDE) as u32 + 1;
        for _ in 0..strides {
            slide(player, player.velocity * dt / strides as f32, &rules.arena);
        }
    }
    push_apart(&mut living, &rules.arena);
    for (player, start) in living.into_iter().zip(starts) {
        player.position = round_to(player.position, POSITION_STEPS);
        hazards::step(rules, player, start, tick);
        player.position = round_to(player.position.clamp(Vec2::ZERO, rules.arena.size), POSITION_STEPS);
        player.velocity = rounded(player.velocity);
    }
}

/// Moves by `travel`, and loses whatever part of the velocity goes into a wall.
fn slide(player: &mut Player, travel: Vec2, arena: &Arena) {
    player.position += travel;
    for _ in 0..WALL_PASSES {
        let Some(contact) = arena.contact(player.position) else { return };
        player.position += contact.normal * contact.depth;
        player.velocity -= contact.normal * player.velocity.dot(contact.normal).min(0.0);
    }
}

/// Balls of equal weight that do not bounce. In order of x, each need only be tried against its next few.
fn push_apart(players: &mut [&mut Player], arena: &Arena) {
    // The bits of a positive float sort as it does, and the place settles ties alike on every machine.
    let mut by_x: Vec<u64> =
        players.iter().zip(0..).map(|(p, at)| u64::from(p.position.x.to_bits()) << 32 | at).collect();
    by_x.sort_unstable();
    let sorted: Vec<_> = by_x.iter().map(|&key| key as u32 as usize).map(|at| (at, players[at].position)).collect();

    let mut pushes = vec![Vec2::ZERO; players.len()];
    for (rank, &(a, here)) in sorted.iter().enumerate() {
        for &(b, there) in sorted[rank + 1..].iter().take_while(|(_, there)| there.x - here.x < 2.0 * RADIUS) {
            if here.distance_squared(there) < 4.0 * RADIUS * RADIUS {
                let (normal, distance) = (there - here).normalize_and_length();
                pushes[a] -= normal * (RADIUS - distance / 2.0);
                pushes[b] += normal * (RADIUS - distance / 2.0);
                let closing = (players[a].velocity - players[b].velocity).dot(normal).max(0.0);
                players[a].velocity -= normal * closing / 2.0;
                players[b].velocity += normal * closing / 2.0;
            }
        }
    }
    for (player, push) in players.iter_mut().zip(pushes).filter(|(_, push)| *push != Vec2::ZERO) {
        slide(player, push.clamp_length_max(MAX_STRIDE), arena);
    }
}
