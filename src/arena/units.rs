//! Values at the precision that they have on the wire.
//!
//! The simulation rounds to these every tick. A snapshot then loses nothing, and a prediction that starts from one
//! stays equal to the server's to the bit.

use std::f32::consts::TAU;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Steps to a unit. Powers of two, which `f32` holds exactly.
pub const POSITION_STEPS: f32 = 512.0;
pub const VELOCITY_STEPS: f32 = 16.0;
/// Of the way that another player faces. That is only drawn, as a small mark.
pub const AIM_BITS: u32 = 6;

pub fn round_to(value: Vec2, steps: f32) -> Vec2 {
    // Adding and removing 1.5 * 2^23 leaves no room for a fraction. Unlike `round`, it needs no library call.
    const SHIFT: f32 = 12_582_912.0;
    (value * steps + SHIFT - SHIFT) / steps
}

/// A 65,536th of a turn, from +x towards +y.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Angle(pub u16);

impl Angle {
    pub fn from_radians(radians: f32) -> Self {
        Self((radians / TAU * 65_536.0).round() as i64 as u16)
    }

    pub fn of(direction: Vec2) -> Self {
        Self::from_radians(direction.to_angle())
    }

    pub fn radians(self) -> f32 {
        f32::from(self.0 as i16) / 65_536.0 * TAU
    }

    /// By libm, whose sine is the same on every platform. The system's is not.
    pub fn direction(self) -> Vec2 {
        let (sine, cosine) = libm::sincosf(self.radians());
        Vec2::new(cosine, sine)
    }

    /// The nearest angle that has only its top `bits` bits.
    pub fn coarse(self, bits: u32) -> Self {
        Self(self.0.wrapping_add(1 << (15 - bits)) >> (16 - bits) << (16 - bits))
    }

    /// Part of the shorter way round to `other`.
    pub fn towards(self, other: Self, share: f32) -> Self {
        Self(self.0.wrapping_add_signed((f32::from(other.0.wrapping_sub(self.0) as i16) * share) as i16))
    }
}

/// Which way a player pushes, and how hard.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Steer(pub [i8; 2]);

impl Steer {
    pub const FULL: i8 = 31;

    /// All that keys can give.
    pub const BY_KEYS: [[i8; 2]; 9] =
        [[0, 0], [31, 0], [22, 22], [0, 31], [-22, 22], [-31, 0], [-22, -22], [0, -31], [22, -22]];

    pub fn of(movement: Vec2) -> Self {
        Self((movement.clamp_length_max(1.0) * f32::from(Self::FULL)).round().to_array().map(|part| part as i8))
    }

    /// Whether an honest client can send it.
    pub fn is_legal(self) -> bool {
        self.0.iter().all(|part| (-Self::FULL..=Self::FULL).contains(part))
    }

    /// Never longer than 1, whatever a client has sent.
    pub fn vector(self) -> Vec2 {
        (Vec2::from_array(self.0.map(f32::from)) / f32::from(Self::FULL)).clamp_length_max(1.0)
    }
}
