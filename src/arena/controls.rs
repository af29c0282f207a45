//! From what a player holds to one command a tick. Keyboard, gamepad, input lines and bots all come this way.

use glam::Vec2;
use hindsight_netcode::{PlayerId, Seconds, View};

use super::{Angle, Input, Player, Press, Rules, Steer, Weapon, World};

/// A press that comes this shortly before the end of a cooldown waits for it.
const PRESS_WAITS: Seconds = 0.25;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Aim {
    Radians(f32),
    /// A place in the world. The shot goes through it even though its shooter has moved on since the frame.
    At(Vec2),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Controls {
    pub movement: Vec2,
    pub aim: Aim,
    pub fire: bool,
    /// Also skips the wait after a death.
    pub dash: bool,
    /// Swaps between the beam and a weapon that was picked up.
    pub swap: bool,
}

impl Default for Controls {
    fn default() -> Self {
        Self { movement: Vec2::ZERO, aim: Aim::Radians(0.0), fire: false, dash: false, swap: false }
    }
}

impl Aim {
    pub fn from(self, position: Vec2) -> Angle {
        match self {
            Self::Radians(radians) => Angle::from_radians(radians),
            Self::At(point) => Angle::of(point - position),
        }
    }
}

/// The frame that is on screen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OnScreen {
    pub frame: u64,
    pub view: View,
}

/// A shot that the rules allow.
#[derive(Debug, Clone, Copy)]
pub struct Fire {
    pub weapon: Weapon,
    pub aim: Aim,
    pub aimed_in: Option<OnScreen>,
}

/// What one player does in one tick.
pub struct Command {
    pub input: Input,
    pub fire: Option<Fire>,
    /// A dash, or the wish to respawn.
    pub dash: Option<Press>,
}

#[derive(Clone, Copy)]
struct Tap {
    at: Seconds,
    /// What was aimed at, and in which frame. Dropped if the shot has to wait, since it is stale by then.
    aimed: Option<(Aim, Option<OnScreen>)>,
}

/// Remembers presses between ticks, so that one counts even if it is released before the next.
#[derive(Default)]
pub struct Controller {
    pub on_screen: Option<OnScreen>,
    held: Controls,
    /// The last movement since the last tick that was not standing still.
    nudge: Vec2,
    fire: Option<Tap>,
    dash: Option<Seconds>,
    prefers_beam: bool,
    last_ammo: u8,
}

impl Controller {
    pub fn set(&mut self, controls: Controls, now: Seconds) {
        if controls.fire && !self.held.fire {
            self.fire = Some(Tap { at: now, aimed: Some((controls.aim, self.on_screen)) });
        }
        if controls.dash && !self.held.dash {
            self.dash = Some(now);
        }
        if controls.movement != self.held.movement && controls.movement != Vec2::ZERO {
            self.nudge = controls.movement;
        }
        self.prefers_beam ^= controls.swap && !self.held.swap;
        self.held = controls;
    }

    pub fn held(&self) -> Controls {
        self.held
    }

    pub fn weapon(&self, me: &Player) -> Weapon {
        if self.prefers_beam { Weapon::Beam } else { me.carried }
    }

    /// The command for the tick after `world`.
    pub fn command(&mut self, rules: &Rules, world: &World, id: PlayerId, now: Seconds) -> Command {
        let nudge = std::mem::take(&mut self.nudge);
        let movement = if self.held.movement == Vec2::ZERO { nudge } else { self.held.movement };
        let me = world.player(id).copied().unwrap_or_default();
        let facing = self.held.aim.from(me.position);
        let input = Input { steer: Steer::of(movement), aim: Some((facing.coarse(8).0 >> 8) as u8) };

        // Ammunition also comes back when a predicted shot is withdrawn.
        let has_picked_up = me.ammo > self.last_ammo && me.ammo == me.carried.stats().ammo;
        if has_picked_up {
            self.prefers_beam = false;
        }
        self.last_ammo = me.ammo;

        let allows = |press| rules.allows(world, id, press, world.tick + 1);
        let patience = PRESS_WAITS + rules.tick_rate.interval();
        let heading = if movement == Vec2::ZERO { facing } else { Angle::of(movement) };
        let (dash, dash_waits) = if me.is_alive() { (Press::Dash(heading), patience) } else { (Press::Respawn, 1.0) };
        let dashes = self.dash.is_some() && allows(dash);
        self.dash = self.dash.filter(|at| !dashes && now - at < dash_waits);

        let tap = self.fire.filter(|tap| now - tap.at < patience || tap.aimed.is_some());
        let (aim, aimed_in) = tap.and_then(|tap| tap.aimed).unwrap_or((self.held.aim, self.on_screen));
        let fire = Fire { weapon: self.weapon(&me), aim, aimed_in };
        let fires = (tap.is_some() || self.held.fire) && allows(Press::Fire(fire.weapon, facing, None));
        self.fire = tap.filter(|_| !fires).map(|tap| Tap { aimed: None, ..tap });

        Command { input, fire: fires.then_some(fire), dash: dashes.then_some(dash) }
    }
}
