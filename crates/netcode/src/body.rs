//! The things that move. A game lends its own numbers, so it can use any maths crate, or none.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::{PI, TAU};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::Game;

/// Tells one body from the others, from one world to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BodyId(u64);

impl BodyId {
    pub fn of(id: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        id.hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// Where one thing is, and which way it faces.
///
/// ```
/// # use hindsight_netcode::Body;
/// # let (mut place, mut angle, mut x, mut y, mut z, mut quaternion) = ([0.0; 2], 0.0, 0.0, 0.0, 0.0, [0.0; 4]);
/// let car = Body::new(("car", 7), &mut place).heading(&mut angle);
/// let ship = Body::new("ship", [&mut x, &mut y, &mut z]).rotation(&mut quaternion);
/// ```
pub struct Body<'a> {
    id: BodyId,
    position: [Option<&'a mut f32>; 3],
    heading: Option<&'a mut f32>,
    rotation: [Option<&'a mut f32>; 4],
}

impl<'a> Body<'a> {
    /// `position` has up to three numbers. A body with a new `id` is a new body, and does not slide from where the old
    /// one was: so make a count of respawns or teleports part of it.
    pub fn new(id: impl Hash, position: impl IntoIterator<Item = &'a mut f32>) -> Self {
        Self { id: BodyId::of(id), position: borrow(position), heading: None, rotation: Default::default() }
    }

    /// An angle in radians. It turns the shorter way round.
    pub fn heading(self, radians: &'a mut f32) -> Self {
        Self { heading: Some(radians), ..self }
    }

    /// A quaternion of length 1, as x, y, z, w.
    pub fn rotation(self, quaternion: impl IntoIterator<Item = &'a mut f32>) -> Self {
        Self { rotation: borrow(quaternion), ..self }
    }

    fn pose(&self) -> Pose {
        let read = |number: &Option<&mut f32>, missing| number.as_deref().copied().unwrap_or(missing);
        Pose {
            position: self.position.each_ref().map(|number| read(number, 0.0)),
            heading: read(&self.heading, 0.0),
            rotation: std::array::from_fn(|index| read(&self.rotation[index], Pose::ZERO.rotation[index])),
        }
    }

    fn set(self, pose: Pose) {
        let places = self.position.into_iter().chain([self.heading]).chain(self.rotation);
        let values = pose.position.into_iter().chain([pose.heading]).chain(pose.rotation);
        for (place, value) in places.zip(values) {
            if let Some(place) = place {
                *place = value;
            }
        }
    }
}

fn borrow<'a, const N: usize>(numbers: impl IntoIterator<Item = &'a mut f32>) -> [Option<&'a mut f32>; N] {
    let mut numbers = numbers.into_iter().fuse();
    std::array::from_fn(|_| numbers.next())
}

/// A body's numbers, or the difference between two sets of them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    pub position: [f32; 3],
    heading: f32,
    rotation: [f32; 4],
}

impl Pose {
    pub const ZERO: Self = Self::at([0.0; 3]);

    pub const fn at(position: [f32; 3]) -> Self {
        Self { position, heading: 0.0, rotation: [0.0, 0.0, 0.0, 1.0] }
    }

    pub fn length(self) -> f32 {
        self.position.iter().map(|part| part * part).sum::<f32>().sqrt()
    }

    pub fn plus(self, difference: Self) -> Self {
        Self {
            position: std::array::from_fn(|axis| self.position[axis] + difference.position[axis]),
            heading: self.heading + difference.heading,
            rotation: product(difference.rotation, self.rotation),
        }
    }

    pub fn minus(self, other: Self) -> Self {
        let [x, y, z, w] = other.rotation;
        let turn = self.heading - other.heading;
        Self {
            position: std::array::from_fn(|axis| self.position[axis] - other.position[axis]),
            heading: if turn.abs() > PI { (turn + PI).rem_euclid(TAU) - PI } else { turn },
            rotation: product(self.rotation, [-x, -y, -z, w]),
        }
    }

    /// A share of a difference.
    pub fn times(self, share: f32) -> Self {
        // A quaternion and its negative are the same rotation, by the short way and by the long.
        let [x, y, z, w] = self.rotation.map(|part| part * share * self.rotation[3].signum());
        let w = w + 1.0 - share;
        let length = (x * x + y * y + z * z + w * w).sqrt();
        Self {
            position: self.position.map(|part| part * share),
            heading: self.heading * share,
            rotation: [x, y, z, w].map(|part| part / length),
        }
    }

    /// Part of the way to `other`, unless that would be to slide along a teleport.
    pub fn towards(self, other: Self, share: f32, teleport: f32) -> Self {
        let difference = other.minus(self);
        if difference.length() < teleport { self.plus(difference.times(share)) } else { self }
    }
}

fn product([x1, y1, z1, w1]: [f32; 4], [x2, y2, z2, w2]: [f32; 4]) -> [f32; 4] {
    [
        w1 * x2 + x1 * w2 + y1 * z2 - z1 * y2,
        w1 * y2 - x1 * z2 + y1 * w2 + z1 * x2,
        w1 * z2 + x1 * y2 - y1 * x2 + z1 * w2,
        w1 * w2 - x1 * x2 - y1 * y2 - z1 * z2,
    ]
}

pub(crate) type Poses = BTreeMap<BodyId, Pose>;

/// Bodies with the same id, such as ship 1 and crate 1, are told apart by their order.
fn bodies<G: Game>(world: &mut G::World) -> Vec<Body<'_>> {
    let mut bodies = G::bodies(world);
    let mut taken = BTreeSet::new();
    for body in &mut bodies {
        while !taken.insert(body.id) {
            body.id = BodyId(body.id.0.wrapping_add(1));
        }
    }
    bodies
}

pub(crate) fn poses<G: Game>(world: &mut G::World) -> Poses {
    bodies::<G>(world).iter().map(|body| (body.id, body.pose())).collect()
}

/// Gives each body the pose that `change` returns for it, if any.
pub(crate) fn repose<G: Game>(world: &mut G::World, mut change: impl FnMut(BodyId, Pose) -> Option<Pose>) {
    for body in bodies::<G>(world) {
        if let Some(pose) = change(body.id, body.pose()) {
            body.set(pose);
        }
    }
}

pub(crate) fn blend<G: Game>(from: &G::World, to: &G::World, share: f32) -> G::World {
    if share >= 1.0 {
        return to.clone();
    }
    let mut world = from.clone();
    let ends = poses::<G>(&mut to.clone());
    repose::<G>(&mut world, |id, start| Some(start.towards(*ends.get(&id)?, share, G::TELEPORT)));
    world
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_turns_the_shorter_way_round() {
        let facing = |heading| Pose { heading, ..Pose::ZERO };
        assert!((facing(3.0).towards(facing(-3.0), 0.5, 1.0).heading - PI).abs() < 1e-5);
    }

    #[test]
    fn two_bodies_with_one_id_each_keep_their_own_path() {
        use crate::toy::{Line, Runner, Toy};
        let line = |places: [f32; 2]| Line {
            runners: places.map(|x| Runner { x, ..Runner::default() }).into(),
            ..Line::default()
        };
        assert_eq!(blend::<Toy>(&line([0.0, 10.0]), &line([0.0, 20.0]), 0.5), line([0.0, 15.0]));
    }

    #[test]
    fn half_of_a_quarter_turn_in_3d_is_an_eighth_whichever_sign_its_quaternion_has() {
        let about_y = |angle: f32| [0.0, (angle / 2.0).sin(), 0.0, (angle / 2.0).cos()];
        for sign in [1.0, -1.0] {
            let start = Pose { rotation: about_y(1.0), ..Pose::at([0.0, 0.0, 2.0]) };
            let end = Pose { rotation: about_y(1.0 + PI / 2.0).map(|part| part * sign), ..Pose::at([0.0, 0.0, 4.0]) };
            let half = start.towards(end, 0.5, 10.0);
            assert_eq!(half.position, [0.0, 0.0, 3.0]);
            assert!(half.rotation.iter().zip(about_y(1.0 + PI / 4.0)).all(|(a, b)| (a - b).abs() < 1e-5));
        }
    }
}
