//! The floor, the walls and the pickups.

use egui::{Color32, Mesh, Rect};
use glam::Vec2;

use super::Pen;
use crate::arena::{Arena, Item};
use crate::session::Frame;
use crate::ui::theme::{self, faded};

const GRID_STEP: f32 = 6.0;
const EDGE: f32 = 0.14;

/// Plain rectangles on a floor that is the window's own background: a machine with no GPU fills few pixels twice.
pub fn arena(pen: &Pen, arena: &Arena) {
    let (camera, mut mesh) = (&pen.camera, Mesh::default());
    let mut fill = |min: Vec2, max: Vec2, colour: Color32| {
        let rect = Rect::from_min_max(camera.to_screen(min), camera.to_screen(max)).intersect(camera.screen);
        if rect.is_positive() {
            mesh.add_colored_rect(rect, colour);
        }
    };
    let (size, pixel) = (arena.size, 1.0 / camera.scale / pen.painter.pixels_per_point());
    // From the middle, so that the grid is as symmetric as the map.
    let lines = |side: f32| {
        (0..).map(move |line| side / 2.0 % GRID_STEP + line as f32 * GRID_STEP).take_while(move |&at| at < side)
    };
    lines(size.x).for_each(|x| fill(Vec2::new(x, 0.0), Vec2::new(x + pixel, size.y), theme::GRID));
    lines(size.y).for_each(|y| fill(Vec2::new(0.0, y), Vec2::new(size.x, y + pixel), theme::GRID));

    // All edges and then all fills, so that walls which touch look like one.
    let edge = (EDGE / pixel).round().max(1.0) * pixel;
    arena.walls.iter().for_each(|wall| fill(wall.min - edge, wall.max + edge, theme::WALL_EDGE));
    for (depth, gap, colour) in [(1e4, 0.0, theme::VOID), (edge, 0.0, theme::WALL_EDGE)] {
        fill(Vec2::splat(-depth), Vec2::new(size.x + depth, gap), colour);
        fill(Vec2::new(-depth, size.y), size + depth, colour);
        fill(Vec2::new(-depth, 0.0), Vec2::new(gap, size.y), colour);
        fill(Vec2::new(size.x, 0.0), Vec2::new(size.x + depth, size.y), colour);
    }
    arena.walls.iter().for_each(|wall| fill(wall.min, wall.max, theme::WALL));
    pen.painter.add(mesh);
}

pub fn pickups(pen: &Pen, frame: &Frame) {
    let rate = frame.rules.tick_rate;
    for (pickup, taken) in frame.rules.arena.pickups.iter().zip(&frame.world.pickups) {
        let (at, colour) = (pickup.position, theme::item_colour(pickup.item));
        if !pen.camera.sees(at) {
            continue;
        }
        if taken.is_back(frame.world.tick, rate) {
            // Hexagons, so that a pickup is never taken for a player.
            let size = 1.25 + 0.06 * (4.0 * frame.now).sin() as f32;
            pen.regular(at, size, 6, 0.0, colour);
            pen.regular(at, size - 0.13, 6, 0.0, theme::FLOOR.lerp_to_gamma(colour, 0.14));
            icon(pen, pickup.item, at, colour);
        } else {
            let waited = rate.seconds(frame.world.tick - taken.at) / crate::arena::tuning::PICKUP_RETURN;
            pen.arc(at, 0.7, (-1.57, std::f32::consts::TAU * waited.clamp(0.0, 1.0) as f32), 0.12, faded(colour, 0.35));
        }
    }
}

fn icon(pen: &Pen, item: Item, at: Vec2, colour: Color32) {
    match item {
        Item::Health => {
            [Vec2::X, Vec2::Y].into_iter().for_each(|arm| pen.line(at - arm * 0.6, at + arm * 0.6, 0.36, colour))
        }
        Item::Weapon(weapon) if weapon.is_rocket() => rocket(pen, at, Vec2::new(0.707, -0.707), colour),
        Item::Weapon(_) => {
            let ray = |turn: f32| Vec2::from_angle(turn - 1.57);
            [-0.5, 0.0, 0.5].into_iter().for_each(|turn| {
                pen.line(at + Vec2::Y * 0.7 + ray(turn) * 0.3, at + Vec2::Y * 0.7 + ray(turn) * 1.3, 0.18, colour)
            });
        }
    }
}

pub fn rocket(pen: &Pen, at: Vec2, heading: Vec2, colour: Color32) {
    let point = |ahead: f32, aside: f32| at + heading * ahead + heading.perp() * aside;
    pen.polygon(&[point(0.8, 0.0), point(0.3, 0.26), point(-0.4, 0.26), point(-0.4, -0.26), point(0.3, -0.26)], colour);
    pen.polygon(&[point(0.1, 0.0), point(-0.65, 0.5), point(-0.65, -0.5)], colour);
}
