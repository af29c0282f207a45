//! When a weapon may fire, and where its shot goes. The client draws by these, and the server judges by them.

use glam::Vec2;
use hindsight_netcode::{Seconds, Tick, TickRate};

use super::tuning::{Attack, RADIUS};
use super::{Angle, Arena, Player, Rocket, Shot, Weapon, World};

/// Enough to draw somebody else's shot to within a third of a radius across the screen.
pub const SHOT_ANGLE_BITS: u32 = 10;

pub fn is_reloaded(player: &Player, tick: Tick, rate: TickRate) -> bool {
    tick - player.shot.tick >= rate.cooldown(player.shot.tick, player.shot.weapon.stats().reload)
}

pub fn can_fire(player: &Player, weapon: Weapon, tick: Tick, rate: TickRate) -> bool {
    let has_it = weapon == Weapon::Beam || (weapon == player.carried && player.ammo > 0);
    player.is_on_their_feet() && has_it && tick > player.spawned_at && is_reloaded(player, tick, rate)
}

/// All of a shot that the shooter can be sure of. Whom it hits is for the server to say.
pub fn fire(player: &mut Player, weapon: Weapon, angle: Angle, tick: Tick) {
    player.shot = Shot { tick, weapon, angle: angle.coarse(SHOT_ANGLE_BITS), reach: 0 };
    if weapon != Weapon::Beam {
        player.ammo -= 1;
        if player.ammo == 0 {
            player.carried = Weapon::Beam;
        }
    }
}

/// The point of a shot's line that is level with the enemy whom it is aimed at.
///
/// A shooter who has just been shoved is not quite where they believe. The server fires from where they really are, and
/// [if need be](as_marked) through this point, so that the shot still meets or misses its target as drawn.
pub fn mark(world: &World, shooter: &Player, angle: Angle) -> Option<Vec2> {
    let direction = angle.direction();
    let offsets =
        world.living().filter(|other| other.is_enemy_of(shooter)).map(|enemy| enemy.position - shooter.position);
    let ahead = offsets
        .map(|offset| (direction.perp_dot(offset).abs(), direction.dot(offset)))
        .filter(|&(_, along)| along > RADIUS);
    // The first one on the line, or else the one nearest to it.
    let (_, along) = ahead.min_by(|a, b| a.0.max(RADIUS).total_cmp(&b.0.max(RADIUS)).then(a.1.total_cmp(&b.1)))?;
    Some(shooter.position + direction * along)
}

/// The angle at which the server fires: the one that was drawn, unless the shove would then decide hit or miss.
pub fn as_marked(arena: &Arena, seen: &World, shooter: &Player, drawn: Angle, mark: Vec2) -> Angle {
    let Some(turned) = (mark - shooter.position).try_normalize().map(Angle::of) else { return drawn };
    let victim = |angle| rays(arena, seen, shooter, Weapon::Beam, shooter.position, angle).next()?.victim;
    let is_marked = |enemy: &Player| enemy.position.distance(mark) <= 1.01 * RADIUS;
    match (victim(drawn), victim(turned)) {
        (Some(struck), _) if is_marked(struck) => drawn,
        (_, Some(struck)) if is_marked(struck) => turned,
        (Some(_), None) => turned,
        _ => drawn,
    }
}

/// The way of one ray, or of a projectile so far.
#[derive(Debug, Clone)]
pub struct Path<'a> {
    /// Its start, each bounce, and its end.
    pub corners: Vec<Vec2>,
    /// At its end.
    pub direction: Vec2,
    pub victim: Option<&'a Player>,
}

impl Path<'_> {
    pub fn end(&self) -> Vec2 {
        self.corners[self.corners.len() - 1]
    }
}

pub fn length_of(corners: &[Vec2]) -> f32 {
    corners.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// The first `length` of a way.
pub fn shortened(corners: &[Vec2], mut length: f32) -> Vec<Vec2> {
    let mut kept = corners[..1].to_vec();
    for leg in corners.windows(2) {
        kept.push(leg[0].move_towards(leg[1], length));
        length -= leg[0].distance(leg[1]);
        if length <= 0.0 {
            break;
        }
    }
    kept
}

/// The rays of a shot at the players in `world`. A projectile has none.
pub fn rays<'a>(
    arena: &'a Arena,
    world: &'a World,
    shooter: &'a Player,
    weapon: Weapon,
    origin: Vec2,
    angle: Angle,
) -> impl Iterator<Item = Path<'a>> {
    let stats = weapon.stats();
    let (count, spread) = match stats.attack {
        Attack::Rays { count, spread } => (count, spread),
        Attack::Rocket { .. } => (0, 0.0),
    };
    (0..count).map(move |index| {
        let turn = spread * (f32::from(index) / f32::from(count - 1).max(1.0) - 0.5);
        let direction = Vec2::from_angle(angle.radians() + turn);
        trace(world, shooter, arena.ricochet(origin, direction, stats.range, stats.bounces), 0.0, 0.0)
    })
}

/// Up to the first enemy within `girth` of a way, past its first `passed`. Shots go through team mates.
fn trace<'a>(world: &'a World, shooter: &Player, mut corners: Vec<Vec2>, mut passed: f32, girth: f32) -> Path<'a> {
    let mut direction = Vec2::X;
    for leg in 1..corners.len() {
        let length = corners[leg - 1].distance(corners[leg]);
        direction = (corners[leg] - corners[leg - 1]).normalize_or(direction);
        let skipped = passed.clamp(0.0, length);
        let start = corners[leg - 1] + direction * skipped;
        let struck =
            first_enemy(world, shooter, start, direction, girth).filter(|&(entry, _)| entry < length - skipped);
        if let Some((entry, victim)) = struck {
            corners.truncate(leg);
            corners.push(start + direction * entry);
            return Path { corners, direction, victim: Some(victim) };
        }
        passed -= length;
    }
    Path { corners, direction, victim: None }
}

/// With how far along the line it meets them.
fn first_enemy<'a>(
    world: &'a World,
    shooter: &Player,
    start: Vec2,
    direction: Vec2,
    girth: f32,
) -> Option<(f32, &'a Player)> {
    let entries = world.living().filter(|player| player.is_enemy_of(shooter)).filter_map(|player| {
        let along = direction.dot(player.position - start);
        let aside = direction.perp_dot(player.position - start);
        let half_chord_squared = (RADIUS + girth).powi(2) - aside * aside;
        (along > -girth && half_chord_squared > 0.0).then(|| ((along - half_chord_squared.sqrt()).max(0.0), player))
    });
    entries.min_by(|a, b| a.0.total_cmp(&b.0))
}

impl Weapon {
    /// How far its projectile has flown at this age, if nothing stops it.
    pub fn flown(self, age: Seconds) -> f32 {
        let stats = self.stats();
        let age = age.max(0.0) as f32;
        let Attack::Rocket { speed, rolls, .. } = stats.attack else { return stats.range };
        let share = speed * age / stats.range;
        // Braking evenly, it takes twice as long.
        stats.range * if rolls { 1.0 - (1.0 - share / 2.0).max(0.0).powi(2) } else { share.min(1.0) }
    }
}

impl Rocket {
    /// When it left the muzzle, on the server's timeline: as its tick began.
    pub fn launch_time(&self, rate: TickRate) -> Seconds {
        rate.time_of(self.fired_at - 1)
    }

    /// The corners of its way up to `time`, if it meets nobody.
    pub fn way(&self, arena: &Arena, time: Seconds, rate: TickRate) -> Vec<Vec2> {
        let flown = self.weapon.flown(time - self.launch_time(rate));
        arena.ricochet(self.origin, self.angle.direction(), flown, self.weapon.stats().bounces)
    }

    pub fn position(&self, arena: &Arena, time: Seconds, rate: TickRate) -> Vec2 {
        self.way(arena, time, rate).pop().unwrap_or(self.origin)
    }

    /// Its whole way, if it goes off between two times, with the players standing as in `world`.
    pub fn impact<'a>(
        &self,
        arena: &Arena,
        world: &'a World,
        shooter: &Player,
        (from, to): (Seconds, Seconds),
        rate: TickRate,
    ) -> Option<Path<'a>> {
        let stats = self.weapon.stats();
        let Attack::Rocket { girth, .. } = stats.attack else { return None };
        let [before, unhindered] = [from, to].map(|time| self.weapon.flown(time - self.launch_time(rate)));
        let way = self.way(arena, to, rate);
        let has_met_last_wall =
            way.len() > usize::from(stats.bounces) + 1 && length_of(&way) < unhindered - 0.01 * way.len() as f32;
        let path = trace(world, shooter, way, before, girth);
        (unhindered >= stats.range || has_met_last_wall || path.victim.is_some()).then_some(path)
    }
}
