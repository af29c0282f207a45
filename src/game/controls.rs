//! From what a player holds to one command a tick. Keyboard, gamepad, input lines and bots all come this way.

use glam::Vec2;

use super::{Angle, Input, Player, Press, Rules, Steer, Weapon, World};
use crate::Seconds;
use crate::netcode::client::View;
use crate::netcode::{Command, Game, PlayerId};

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
pub struct Sight {
    pub frame: u64,
    pub view: View,
}

#[derive(Clone, Copy)]
struct Tap {
    at: Seconds,
    /// What was aimed at, and in which frame. Dropped if the shot has to wait, since it is stale by then.
    aimed: Option<(Aim, Option<Sight>)>,
}

/// Remembers presses between ticks, so that one counts even if it is released before the next.
#[derive(Default)]
pub struct Hands {
    held: Controls,
    /// The last movement since the last tick that was not standing still.
    nudge: Vec2,
    fire: Option<Tap>,
    dash: Option<Seconds>,
    prefers_beam: bool,
    last_ammo: u8,
    /// The frame that the latest shot was aimed in.
    pub shot_sight: Option<Sight>,
}

impl Hands {
    pub fn set(&mut self, controls: Controls, sight: Option<Sight>, now: Seconds) {
        if controls.fire && !self.held.fire {
            self.fire = Some(Tap { at: now, aimed: Some((controls.aim, sight)) });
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
    pub fn command(
        &mut self,
        rules: &Rules,
        world: &World,
        id: PlayerId,
        sight: Option<Sight>,
        now: Seconds,
    ) -> Command<Rules> {
        let nudge = std::mem::take(&mut self.nudge);
        let movement = if self.held.movement == Vec2::ZERO { nudge } else { self.held.movement };
        let me = world.player(id).copied().unwrap_or_default();
        let facing = self.held.aim.from(me.position);
        let input = Input { steer: Steer::of(movement), aim: (facing.coarse(8).0 >> 8) as u8 };
        // A weapon that has just been picked up goes straight to hand.
        self.prefers_beam &= me.ammo <= std::mem::replace(&mut self.last_ammo, me.ammo);

        let mut presses = Vec::new();
        let allows = |press| rules.allows(world, id, press, world.tick + 1);
        let patience = PRESS_WAITS + rules.tick_rate().interval();

        let tap = self.fire.take().filter(|tap| now - tap.at < patience || tap.aimed.is_some());
        let (aim, sight) = tap.and_then(|tap| tap.aimed).unwrap_or((self.held.aim, sight));
        let fire = Press::Fire(self.weapon(&me), aim.from(me.position), None);
        if (tap.is_some() || self.held.fire) && allows(fire) {
            presses.push((fire, sight.map(|sight| sight.view)));
            self.shot_sight = sight;
        } else {
            self.fire = tap.map(|tap| Tap { aimed: None, ..tap });
        }

        let heading = if movement == Vec2::ZERO { facing } else { Angle::of(movement) };
        let (press, waits) = if me.is_alive() { (Press::Dash(heading), patience) } else { (Press::Respawn, 1.0) };
        match self.dash.take() {
            Some(_) if allows(press) => presses.push((press, None)),
            waiting => self.dash = waiting.filter(|at| now - at < waits),
        }
        Command { input, presses }
    }
}
