//! Each weapon has a shape of its own: in the hand, on the floor, in the kill feed, and in the air.

use egui::Color32;
use glam::Vec2;

use super::Pen;
use crate::arena::{Item, Weapon};
use crate::ui::theme;

/// Convex parts, clockwise, pointing along x from about -1 to 1.
fn parts(weapon: Weapon) -> &'static [&'static [[f32; 2]]] {
    match weapon {
        Weapon::Beam => &[
            &[[-0.9, -0.28], [0.1, -0.28], [0.1, 0.28], [-0.9, 0.28]],
            &[[0.0, -0.14], [0.7, -0.14], [0.7, 0.14], [0.0, 0.14]],
        ],
        Weapon::Scatter => &[
            &[[-0.9, -0.2], [-0.1, -0.2], [-0.1, 0.2], [-0.9, 0.2]],
            &[[-0.3, -0.2], [0.8, -0.62], [0.8, 0.62], [-0.3, 0.2]],
        ],
        Weapon::Rocket => &[
            &[[-0.8, -0.3], [0.4, -0.3], [1.1, 0.0], [0.4, 0.3], [-0.8, 0.3]],
            &[[-1.0, -0.62], [-0.1, 0.0], [-1.0, 0.62]],
        ],
        Weapon::Rail => &[
            &[[-1.0, -0.34], [-0.4, -0.34], [-0.4, 0.34], [-1.0, 0.34]],
            &[[-0.5, -0.34], [1.3, -0.22], [1.3, -0.1], [-0.5, -0.1]],
            &[[-0.5, 0.1], [1.3, 0.1], [1.3, 0.22], [-0.5, 0.34]],
        ],
        Weapon::Grenade => &[
            &[
                [-0.9, -0.25],
                [-0.5, -0.62],
                [0.0, -0.62],
                [0.4, -0.25],
                [0.4, 0.25],
                [0.0, 0.62],
                [-0.5, 0.62],
                [-0.9, 0.25],
            ],
            &[[0.3, -0.2], [0.85, -0.2], [0.85, 0.2], [0.3, 0.2]],
        ],
    }
}

pub fn colour(weapon: Weapon) -> Color32 {
    match weapon {
        Weapon::Beam => theme::ACCENT,
        Weapon::Scatter => theme::WARNING,
        Weapon::Rocket => theme::DANGER,
        Weapon::Rail => theme::rgb(0x7fd4ff),
        Weapon::Grenade => theme::rgb(0xd9a0ff),
    }
}

pub fn item_colour(item: Item) -> Color32 {
    match item {
        Item::Health => theme::GOOD,
        Item::Weapon(weapon) => colour(weapon),
    }
}

/// The length of `heading` is its size.
pub fn draw(pen: &Pen, weapon: Weapon, at: Vec2, heading: Vec2, colour: Color32) {
    for part in parts(weapon) {
        pen.polygon(&Vec::from_iter(part.iter().map(|&corner| at + heading.rotate(corner.into()))), colour);
    }
}

/// `beat` runs on with time, for a grenade to spin by.
pub fn projectile(pen: &Pen, weapon: Weapon, at: Vec2, heading: Vec2, beat: f32) {
    let heading = if weapon == Weapon::Grenade { Vec2::from_angle(14.0 * beat) } else { heading };
    draw(pen, weapon, at, heading * 0.8, colour(weapon));
    pen.disc(at, 0.2, Color32::WHITE);
}
