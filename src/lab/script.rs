//! What a lab player does when nobody is driving them.

use glam::Vec2;

use super::setup::ARENA;
use crate::arena::{Aim, Controls};
use crate::session::Frame;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Script {
    /// Stands at the bottom.
    Stand,
    /// Runs in a ring at the top.
    Lap,
    /// Rests, then runs for a moment, again and again.
    StopAndGo,
    /// Runs out from behind the wall and back.
    Peek,
    /// Stands at the bottom, and fires dead at the other player this often, when they are in sight.
    Shoot { every: f64 },
}

const POST: Vec2 = Vec2::new(6.0, ARENA.y - 3.0);
const LAP_CENTRE: Vec2 = Vec2::new(14.0, 10.5);
const LAP_RADIUS: f32 = 7.5;

impl Script {
    pub fn start(self) -> Vec2 {
        match self {
            Self::Stand | Self::Shoot { .. } => POST,
            Self::StopAndGo => LAP_CENTRE + Vec2::X * 5.0,
            Self::Lap | Self::Peek => LAP_CENTRE + Vec2::NEG_X * LAP_RADIUS,
        }
    }

    /// The controls for a frame, given those of the last. A script sees only what its player's screen shows.
    pub fn controls(self, frame: &Frame, held: Controls) -> Controls {
        let Some(own) = frame.position(frame.me) else { return Controls::default() };
        let other = frame.world.living().find(|player| player.id != frame.me).map_or(own, |player| player.position);
        let go_to = |place: Vec2| if own.distance(place) > 3.0 { (place - own).normalize() * 0.4 } else { Vec2::ZERO };
        let movement = match self {
            Self::Stand | Self::Shoot { .. } => go_to(POST),
            Self::Lap => {
                let (outward, distance) = (own - LAP_CENTRE).normalize_and_length();
                (outward.perp() + outward * ((LAP_RADIUS - distance) / 4.0 - 0.25)).normalize()
            }
            Self::StopAndGo if frame.now % 1.5 < 1.0 => Vec2::ZERO,
            Self::StopAndGo if held.movement == Vec2::ZERO => Vec2::X * (ARENA.x / 2.0 - own.x).signum(),
            Self::StopAndGo => held.movement,
            Self::Peek => {
                let goes_right = own.x < 6.0 || (held.movement.x > 0.0 && own.x < ARENA.x - 5.0);
                Vec2::new(if goes_right { 1.0 } else { -1.0 }, (17.0 - own.y) / 6.0)
            }
        };
        let since_shot = frame.own().map_or(0.0, |own| frame.rules.tick_rate.seconds(frame.own_tick - own.shot.tick));
        let is_due = matches!(self, Self::Shoot { every } if since_shot >= every);
        // Well clear of the wall, so that no miss can be taken for a shot that it stopped.
        let edge = (other - own).normalize_or_zero().perp() * 0.6;
        let is_in_the_open = [-edge, edge].iter().all(|&edge| frame.rules.arena.is_clear(own + edge, other + edge));
        Controls { movement, aim: Aim::At(other), fire: is_due && is_in_the_open, ..held }
    }
}
