//! The convex shapes that walls and pits are made of. They need only arithmetic that is the same on every machine.

use std::f32::consts::PI;

use glam::Vec2;
use serde::{Deserialize, Serialize};

pub const MAX_CORNERS: usize = 32;
const MISS: (f32, f32) = (f32::MAX, f32::MIN);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Box {
        min: Vec2,
        max: Vec2,
    },
    /// Convex, and clockwise on the screen.
    Polygon(Vec<Vec2>),
    /// All within `radius` of a line. It is a circle if the ends are one.
    Capsule {
        ends: [Vec2; 2],
        radius: f32,
    },
}

/// The way from a shape's outline to a point.
#[derive(Debug, Clone, Copy)]
pub struct Gap {
    /// It points out of the shape.
    pub normal: Vec2,
    /// Negative for a point inside.
    pub distance: f32,
}

impl Shape {
    pub fn bounds(&self) -> (Vec2, Vec2) {
        match self {
            &Self::Box { min, max } => (min, max),
            Self::Polygon(corners) => bounds_of(corners.iter().copied()),
            &Self::Capsule { ends: [a, b], radius } => (a.min(b) - radius, a.max(b) + radius),
        }
    }

    /// Whether it is as its kind should be, and near the arena. NaN fails.
    pub fn is_sound(&self, arena: Vec2, margin: f32) -> bool {
        let is_near = |point: &Vec2| point.cmpge(Vec2::splat(-margin)).all() && point.cmple(arena + margin).all();
        match self {
            Self::Box { min, max } => is_near(min) && is_near(max) && min.cmple(*max).all(),
            Self::Polygon(corners) => {
                (3..=MAX_CORNERS).contains(&corners.len())
                    && corners.iter().all(is_near)
                    && edges(corners).all(|(a, b)| a.distance(b) > 1e-4)
            }
            Self::Capsule { ends, radius } => ends.iter().all(is_near) && (0.0..=margin).contains(radius),
        }
    }

    pub fn shifted(&self, by: Vec2) -> Self {
        match self {
            &Self::Box { min, max } => Self::Box { min: min + by, max: max + by },
            Self::Polygon(corners) => Self::Polygon(corners.iter().map(|corner| corner + by).collect()),
            &Self::Capsule { ends, radius } => Self::Capsule { ends: ends.map(|end| end + by), radius },
        }
    }

    #[inline]
    pub fn gap(&self, point: Vec2) -> Gap {
        match self {
            &Self::Box { min, max } => gap_to_box(min, max, point),
            Self::Polygon(corners) => gap_to_polygon(corners, point),
            &Self::Capsule { ends: [a, b], radius } => {
                let (normal, distance) = (point - nearest_on_line(a, b, point)).normalize_and_length();
                Gap { normal, distance: distance - radius }
            }
        }
    }

    /// The distances at which a line enters and leaves. It misses if the first is the greater.
    #[inline]
    pub fn crossing(&self, origin: Vec2, direction: Vec2) -> (f32, f32) {
        match self {
            &Self::Box { min, max } => {
                // A line along an axis is tilted by a hair, since zero over zero is NaN.
                let direction = Vec2::select(direction.cmpeq(Vec2::ZERO), Vec2::splat(1e-12), direction);
                let a = (min - origin) / direction;
                let b = (max - origin) / direction;
                (a.min(b).max_element(), a.max(b).min_element())
            }
            Self::Polygon(corners) => cross_polygon(corners, origin, direction),
            &Self::Capsule { ends: [a, b], radius } => {
                let body = (b - a).try_normalize().map_or(MISS, |along| {
                    let side = along.perp() * radius;
                    cross_polygon(&[a - side, b - side, b + side, a + side], origin, direction)
                });
                let caps = [a, b].map(|centre| cross_circle(centre, radius, origin, direction));
                let met = caps.into_iter().chain([body]).filter(|(enters, leaves)| enters <= leaves);
                met.fold(MISS, |all, part| (all.0.min(part.0), all.1.max(part.1)))
            }
        }
    }

    /// Its corners, clockwise. What is round gets enough of them to look so.
    pub fn outline(&self) -> Vec<Vec2> {
        match self {
            &Self::Box { min, max } => vec![min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)],
            Self::Polygon(corners) => corners.clone(),
            &Self::Capsule { ends: [a, b], radius } => {
                let side = (b - a).normalize_or(Vec2::X).perp() * radius;
                let steps = (6.0 * radius.sqrt() + 3.0).min(40.0) as u8;
                let last = if a == b { steps - 1 } else { steps };
                let turn = move |step| Vec2::from_angle(PI * f32::from(step) / f32::from(steps));
                let cap = |centre: Vec2, start: Vec2| (0..=last).map(move |step| centre + turn(step).rotate(start));
                cap(a, side).chain(cap(b, -side)).collect()
            }
        }
    }
}

pub fn bounds_of(points: impl Iterator<Item = Vec2>) -> (Vec2, Vec2) {
    points.fold((Vec2::MAX, Vec2::MIN), |(min, max), point| (min.min(point), max.max(point)))
}

/// Each corner, with the one after it.
pub fn edges(corners: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> + Clone {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

fn nearest_on_line(a: Vec2, b: Vec2, point: Vec2) -> Vec2 {
    let share = (point - a).dot(b - a) / (b - a).length_squared().max(1e-12);
    a + (b - a) * share.clamp(0.0, 1.0)
}

fn gap_to_box(min: Vec2, max: Vec2, point: Vec2) -> Gap {
    let (normal, distance) = (point - point.clamp(min, max)).normalize_and_length();
    if distance > 0.0 {
        return Gap { normal, distance };
    }
    let before = min - point;
    let after = point - max;
    let sides = [(Vec2::NEG_X, before.x), (Vec2::X, after.x), (Vec2::NEG_Y, before.y), (Vec2::Y, after.y)];
    nearest_side(sides.into_iter().map(|(normal, distance)| Gap { normal, distance }))
}

fn gap_to_polygon(corners: &[Vec2], point: Vec2) -> Gap {
    let side = nearest_side(edges(corners).map(|(a, b)| {
        let normal = (a - b).perp().normalize();
        Gap { normal, distance: normal.dot(point - a) }
    }));
    if side.distance < 1e-3 {
        return side;
    }
    let offsets = edges(corners).map(|(a, b)| point - nearest_on_line(a, b, point));
    let shortest = offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
    let (normal, distance) = shortest.normalize_and_length();
    Gap { normal, distance }
}

fn nearest_side(sides: impl Iterator<Item = Gap>) -> Gap {
    sides.max_by(|a, b| a.distance.total_cmp(&b.distance)).expect("a shape has sides")
}

fn cross_polygon(corners: &[Vec2], origin: Vec2, direction: Vec2) -> (f32, f32) {
    let mut enters = f32::MIN;
    let mut leaves = f32::MAX;
    for (a, b) in edges(corners) {
        let outward = (a - b).perp();
        let height = outward.dot(origin - a);
        let climb = outward.dot(direction);
        if climb < 0.0 {
            enters = enters.max(-height / climb);
        } else if climb > 0.0 {
            leaves = leaves.min(-height / climb);
        } else if height > 0.0 {
            return MISS;
        }
    }
    (enters, leaves)
}

fn cross_circle(centre: Vec2, radius: f32, origin: Vec2, direction: Vec2) -> (f32, f32) {
    let along = direction.dot(centre - origin);
    let aside = direction.perp_dot(centre - origin);
    let half_chord_squared = radius * radius - aside * aside;
    if half_chord_squared < 0.0 {
        return MISS;
    }
    (along - half_chord_squared.sqrt(), along + half_chord_squared.sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_meets_each_shape_where_the_gap_closes_and_so_does_its_outline() {
        let mut dice = fastrand::Rng::with_seed(1);
        let shapes = [
            Shape::Box { min: Vec2::new(-2.0, -1.0), max: Vec2::new(3.0, 2.0) },
            Shape::Polygon(vec![Vec2::new(0.0, -3.0), Vec2::new(4.0, 2.0), Vec2::new(-3.0, 1.0)]),
            Shape::Capsule { ends: [Vec2::new(-2.0, -1.0), Vec2::new(2.0, 1.0)], radius: 1.5 },
            Shape::Capsule { ends: [Vec2::ZERO; 2], radius: 3.0 },
        ];
        for shape in shapes {
            assert!(shape.gap(Vec2::ZERO).distance < -0.5);
            let outline = Shape::Polygon(shape.outline());
            for _ in 0..500 {
                let origin = Vec2::from_angle(dice.f32() * 2.0 * PI) * 10.0;
                let direction = Vec2::from_angle(dice.f32() - 0.5).rotate(-origin / 10.0);
                let (enters, leaves) = shape.crossing(origin, direction);
                let gaps = (0..400).map(|step| shape.gap(origin + direction * step as f32 / 20.0).distance);
                let least = gaps.fold(f32::MAX, f32::min);
                if enters <= leaves {
                    let gap = shape.gap(origin + direction * (enters - 0.01));
                    assert!((0.0..0.011).contains(&gap.distance) && gap.normal.dot(direction) < 0.0, "{shape:?}");
                    assert!(outline.gap(origin + direction * enters).distance.abs() < 0.05, "{shape:?}");
                } else {
                    assert!(least > 0.0, "{shape:?}");
                }
            }
        }
    }
}
