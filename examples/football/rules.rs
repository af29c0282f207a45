//! Car football, as a single-player game has it. Nothing here knows of a network.

use glam::Vec2;
use serde::{Deserialize, Serialize};

pub const FIELD: Vec2 = Vec2::new(960.0, 600.0);
pub const GOAL_WIDTH: f32 = 240.0;
pub const CAR_RADIUS: f32 = 17.0;
pub const BALL_RADIUS: f32 = 16.0;
pub const CRATE_RADIUS: f32 = 8.0;
const DT: f32 = 1.0 / 60.0;

/// Each is -1, 0 or 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    pub throttle: i8,
    pub wheel: i8,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Car {
    pub id: u16,
    pub at: Vec2,
    pub velocity: Vec2,
    pub heading: f32,
    pub controls: Controls,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Ball {
    pub at: Vec2,
    pub velocity: Vec2,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Crate {
    pub at: Vec2,
    pub strength: u8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pitch {
    pub cars: Vec<Car>,
    pub ball: Ball,
    pub crates: Vec<Crate>,
    pub score: [u8; 2],
}

/// By team 0, which plays to the right, or by team 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Goal(pub usize);

/// How the cars handle.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Football {
    engine: f32,
    /// In radians a second.
    turning: f32,
}

pub const FOOTBALL: Football = Football { engine: 620.0, turning: 3.4 };

impl Car {
    pub fn team(&self) -> usize {
        usize::from(self.id.is_multiple_of(2))
    }
}

impl Default for Pitch {
    fn default() -> Self {
        let rows = [30.0, 50.0, FIELD.y - 50.0, FIELD.y - 30.0];
        let row =
            |y| (0..50_u8).map(move |column| Crate { at: Vec2::new(39.0 + 18.0 * f32::from(column), y), strength: 2 });
        let ball = Ball { at: FIELD / 2.0, velocity: Vec2::ZERO };
        Self { cars: Vec::new(), ball, crates: rows.into_iter().flat_map(row).collect(), score: [0, 0] }
    }
}

impl Pitch {
    pub fn add_car(&mut self, id: u16) {
        let mut car = Car { id, ..Car::default() };
        car.heading = std::f32::consts::PI * car.team() as f32;
        car.at = FIELD / 2.0 - Vec2::from_angle(car.heading) * (250.0 + 40.0 * f32::from((id - 1) / 2 % 5));
        self.cars.push(car);
    }

    pub fn drive(&mut self, id: u16, controls: Controls) {
        self.cars.iter_mut().filter(|car| car.id == id).for_each(|car| car.controls = controls);
    }
}

impl Football {
    /// Plays a sixtieth of a second.
    pub fn play(&self, pitch: &mut Pitch) -> Option<Goal> {
        let ball = &mut pitch.ball;
        ball.velocity *= 1.0 - 0.7 * DT;
        ball.at += ball.velocity * DT;
        for car in &mut pitch.cars {
            self.roll(car);
        }
        for last in 0..pitch.cars.len() {
            let (others, [car, ..]) = pitch.cars.split_at_mut(last) else { continue };
            others.iter_mut().for_each(|other| ram(car, other));
        }
        for car in &mut pitch.cars {
            kick(car, ball);
            keep_inside(&mut car.at, &mut car.velocity, CAR_RADIUS);
            smash(&mut pitch.crates, car.at, &mut car.velocity, CAR_RADIUS);
        }
        smash(&mut pitch.crates, ball.at, &mut ball.velocity, BALL_RADIUS);

        let from_centre = ball.at - FIELD / 2.0;
        if from_centre.x.abs() < FIELD.x / 2.0 - BALL_RADIUS || from_centre.y.abs() > GOAL_WIDTH / 2.0 {
            keep_inside(&mut ball.at, &mut ball.velocity, BALL_RADIUS);
            return None;
        }
        let team = usize::from(from_centre.x < 0.0);
        pitch.score[team] = pitch.score[team].saturating_add(1);
        *ball = Ball { at: FIELD / 2.0, velocity: Vec2::ZERO };
        Some(Goal(team))
    }

    fn roll(&self, car: &mut Car) {
        car.heading += f32::from(car.controls.wheel) * self.turning * DT;
        let forward = Vec2::from_angle(car.heading);
        let skid = car.velocity.reject_from_normalized(forward);
        let push = forward * f32::from(car.controls.throttle) * self.engine;
        car.velocity += (push - 2.0 * car.velocity - 6.0 * skid) * DT;
        car.at += car.velocity * DT;
    }
}

fn ram(a: &mut Car, b: &mut Car) {
    let (normal, distance) = (b.at - a.at).normalize_and_length();
    if distance < 2.0 * CAR_RADIUS {
        let apart = normal * (CAR_RADIUS - distance / 2.0);
        let impulse = normal * 0.7 * (a.velocity - b.velocity).dot(normal).max(0.0);
        a.at -= apart;
        b.at += apart;
        a.velocity -= impulse;
        b.velocity += impulse;
    }
}

fn kick(car: &Car, ball: &mut Ball) {
    let (normal, distance) = (ball.at - car.at).normalize_and_length();
    if distance < CAR_RADIUS + BALL_RADIUS {
        ball.at = car.at + normal * (CAR_RADIUS + BALL_RADIUS);
        ball.velocity += normal * 1.6 * (car.velocity - ball.velocity).dot(normal).max(0.0);
    }
}

fn keep_inside(at: &mut Vec2, velocity: &mut Vec2, radius: f32) {
    let inside = at.clamp(Vec2::splat(radius), FIELD - radius);
    let outward = (*at - inside).normalize_or_zero();
    *velocity -= outward * 1.8 * velocity.dot(outward).max(0.0);
    *at = inside;
}

/// Whatever runs into a crate weakens it, and bounces off.
fn smash(crates: &mut Vec<Crate>, at: Vec2, velocity: &mut Vec2, radius: f32) {
    crates.retain_mut(|it| {
        let (normal, distance) = (it.at - at).normalize_and_length();
        if distance < radius + CRATE_RADIUS && velocity.dot(normal) > 0.0 {
            *velocity -= normal * 1.5 * velocity.dot(normal);
            it.strength = it.strength.saturating_sub(1);
        }
        it.strength > 0
    });
}
