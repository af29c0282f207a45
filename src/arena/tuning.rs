//! Every number that sets how the game plays. Lengths are in player radii, and times in seconds.

use hindsight_netcode::Seconds;

use super::Weapon;

pub const RADIUS: f32 = 1.0;
/// A tile is as wide as a player, however many pixels it has.
pub const TILE: f32 = 2.0 * RADIUS;
pub const MAX_PLAYERS: usize = 128;
/// The longest time limit: a week.
pub const MAX_MINUTES: u32 = 10_080;
pub const TICK_RATE: u16 = 120;

pub const RUN_SPEED: f32 = 20.0;
pub const ACCELERATION: f32 = 128.0;
/// Extra braking for each unit of speed above a run, so that a dash or a blast ends crisply.
pub const OVERSPEED_DRAG: f32 = 12.0;
pub const MAX_SPEED: f32 = 90.0;
pub const DASH_SPEED: f32 = 56.0;
pub const DASH_TIME: Seconds = 0.1;
pub const DASH_COOLDOWN: Seconds = 1.2;
/// How long a dash keeps a player above a pit. That clears four tiles.
pub const LEAP_TIME: Seconds = 0.2;

pub const FALL_TIME: Seconds = 0.4;
/// Whoever hit or pushed a player this shortly before their fall gets the kill.
pub const SHOVE_TIME: Seconds = 2.5;
/// The radius of a bounce pad, and of a teleporter.
pub const DEVICE_REACH: f32 = 1.7;
/// A pad throws ten tiles.
pub const THROW_SPEED: f32 = 50.0;
pub const THROW_TIME: Seconds = 0.4;

pub const MAX_HEALTH: u8 = 100;
pub const HEALTH_PICKUP: u8 = 50;
pub const PICKUP_REACH: f32 = 1.9;
pub const PICKUP_RETURN: Seconds = 10.0;

/// Spawn protection. Firing ends it.
pub const SHIELD_TIME: Seconds = 1.5;
pub const EARLIEST_RESPAWN: Seconds = 1.0;
/// Long enough for the kill cam.
pub const LATEST_RESPAWN: Seconds = 4.0;
pub const RESULTS_TIME: Seconds = 13.0;
pub const COUNTDOWN: Seconds = 3.0;

pub struct WeaponStats {
    /// One word, which is also its class in maps.
    pub name: &'static str,
    /// As in "with the rail gun".
    pub title: &'static str,
    pub reload: Seconds,
    /// What a pickup holds.
    pub ammo: u8,
    /// For each ray, or for a direct hit of a rocket.
    pub damage: u8,
    /// The speed that the same adds to its target.
    pub knockback: f32,
    pub range: f32,
    /// The range that bots try to keep.
    pub best_range: f32,
    /// How often a shot comes off a wall.
    pub bounces: u8,
    pub attack: Attack,
}

pub enum Attack {
    /// Instant rays, fanned evenly over `spread` radians.
    Rays { count: u8, spread: f32 },
    /// A projectile of radius `girth`, whose blast fades to nothing at `splash`. One that `rolls` slows to a stop.
    Rocket { speed: f32, girth: f32, splash: f32, rolls: bool },
}

impl Weapon {
    /// How far its blast reaches. `None` for a weapon of rays.
    pub fn splash(self) -> Option<f32> {
        if let Attack::Rocket { splash, .. } = self.stats().attack { Some(splash) } else { None }
    }

    pub fn is_rocket(self) -> bool {
        self.splash().is_some()
    }

    pub const fn stats(self) -> &'static WeaponStats {
        match self {
            Self::Beam => &WeaponStats {
                name: "beam",
                title: "beam",
                reload: 0.15,
                ammo: 0,
                damage: 13,
                knockback: 9.0,
                range: 250.0,
                best_range: 26.0,
                bounces: 0,
                attack: Attack::Rays { count: 1, spread: 0.0 },
            },
            Self::Scatter => &WeaponStats {
                name: "scatter",
                title: "scatter gun",
                reload: 0.5,
                ammo: 10,
                damage: 12,
                knockback: 2.5,
                range: 15.0,
                best_range: 5.0,
                bounces: 0,
                attack: Attack::Rays { count: 7, spread: 0.36 },
            },
            Self::Rocket => &WeaponStats {
                name: "rocket",
                title: "rocket launcher",
                reload: 0.55,
                ammo: 6,
                damage: 65,
                knockback: 36.0,
                range: 40.0,
                best_range: 15.0,
                bounces: 0,
                attack: Attack::Rocket { speed: 78.0, girth: 1.4, splash: 7.0, rolls: false },
            },
            Self::Rail => &WeaponStats {
                name: "rail",
                title: "rail gun",
                reload: 0.72,
                ammo: 7,
                damage: 56,
                knockback: 24.0,
                range: 130.0,
                best_range: 30.0,
                bounces: 2,
                attack: Attack::Rays { count: 1, spread: 0.0 },
            },
            Self::Grenade => &WeaponStats {
                name: "grenade",
                title: "grenade launcher",
                reload: 0.6,
                ammo: 6,
                damage: 75,
                knockback: 42.0,
                range: 30.0,
                best_range: 13.0,
                bounces: 8,
                attack: Attack::Rocket { speed: 62.0, girth: 1.0, splash: 8.5, rolls: true },
            },
        }
    }
}
