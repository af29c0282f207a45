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

/// The path of one ray, or of a rocket over a moment.
#[derive(Debug, Clone, Copy)]
pub struct Path<'a> {
    pub direction: Vec2,
    pub end: Vec2,
    pub victim: Option<&'a Player>,
}

/// The rays of a shot at the players in `world`. A rocket has none.
pub fn rays<'a>(
    arena: &'a Arena,
    world: &'a World,
    shooter: &'a Player,
    weapon: Weapon,
    origin: Vec2,
    angle: Angle,
) -> impl Iterator<Item = Path<'a>> {
    let (count, spread) = match weapon.stats().attack {
        Attack::Rays { count, spread } => (count, spread),
        Attack::Rocket { .. } => (0, 0.0),
    };
    (0..count).map(move |index| {
        let turn = spread * (f32::from(index) / f32::from(count - 1).max(1.0) - 0.5);
        let direction = Vec2::from_angle(angle.radians() + turn);
        trace(world, shooter, origin, direction, arena.ray(origin, direction, weapon.stats().range), 0.0)
    })
}

/// The first enemy within `girth` of a line. Shots pass through team mates.
fn trace<'a>(world: &'a World, shooter: &Player, origin: Vec2, direction: Vec2, length: f32, girth: f32) -> Path<'a> {
    let entries = world.living().filter(|player| player.is_enemy_of(shooter)).filter_map(|player| {
        let (along, aside) = (direction.dot(player.position - origin), direction.perp_dot(player.position - origin));
        let half_chord_squared = (RADIUS + girth).powi(2) - aside * aside;
        (along > -girth && half_chord_squared > 0.0).then(|| ((along - half_chord_squared.sqrt()).max(0.0), player))
    });
    let first = entries.filter(|&(entry, _)| entry < length).min_by(|a, b| a.0.total_cmp(&b.0));
    let distance = first.map_or(length, |(entry, _)| entry);
    Path { direction, end: origin + direction * distance, victim: first.map(|(_, player)| player) }
}

impl Rocket {
    /// When it left the muzzle, on the server's timeline: as its tick began.
    pub fn launch_time(&self, rate: TickRate) -> Seconds {
        rate.time_of(self.fired_at - 1)
    }

    /// How far it has flown by `time`, and whether that is as far as walls and its range allow.
    fn flown(&self, arena: &Arena, time: Seconds, rate: TickRate) -> (f32, bool) {
        let stats = self.weapon.stats();
        let Attack::Rocket { speed, .. } = stats.attack else { return (0.0, true) };
        let unhindered = speed * (time - self.launch_time(rate)).max(0.0) as f32;
        let flown = arena.ray(self.origin, self.angle.direction(), unhindered.min(stats.range));
        // Just short of the wall, so that the blast has a clear line to what is in front of it.
        if flown < unhindered { ((flown - 0.05).max(0.0), true) } else { (flown, false) }
    }

    pub fn position(&self, arena: &Arena, time: Seconds, rate: TickRate) -> Vec2 {
        self.origin + self.angle.direction() * self.flown(arena, time, rate).0
    }

    /// Where it goes off between two times, if it does, with the players standing as in `world`.
    pub fn impact<'a>(
        &self,
        arena: &Arena,
        world: &'a World,
        shooter: &Player,
        (from, to): (Seconds, Seconds),
        rate: TickRate,
    ) -> Option<Path<'a>> {
        let Attack::Rocket { girth, .. } = self.weapon.stats().attack else { return None };
        let ((start, _), (end, stopped)) = (self.flown(arena, from, rate), self.flown(arena, to, rate));
        let direction = self.angle.direction();
        let path = trace(world, shooter, self.origin + direction * start, direction, end - start, girth);
        (stopped || path.victim.is_some()).then_some(path)
    }
}
