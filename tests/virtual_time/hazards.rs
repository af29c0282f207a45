//! Pits, pads, teleporters, and walls that are not boxes.

use std::sync::Arc;

use glam::Vec2;
use hindsight::arena::{Angle, Cause, Kill, Layout, Pad, Shape};
use hindsight::lab::sim::Sim;
use hindsight::session::Effect;
use hindsight_netcode::Link;

use crate::common::*;

fn playing_on(change: impl FnOnce(&mut Layout), places: &[[f32; 2]]) -> Sim {
    let mut layout = Layout::clone(&arena_with(&[]));
    let mut config = config();
    change(&mut layout);
    config.rules.arena = Arc::new(layout.try_into().unwrap());
    standing(config, SLOW, places)
}

/// Three tiles wide.
fn add_pit(layout: &mut Layout) {
    layout.pits.push(Shape::Box { min: Vec2::new(30.0, 0.0), max: Vec2::new(36.0, 54.0) });
}

fn kills(shown: &[Effect]) -> Vec<Kill> {
    shown.iter().filter_map(|effect| if let Effect::Kill(kill) = effect { Some(*kill) } else { None }).collect()
}

fn corrections(shown: &[Effect]) -> usize {
    shown.iter().filter(|effect| matches!(effect, Effect::Corrected { .. })).count()
}

#[test]
fn whoever_walks_into_a_pit_falls_at_once_on_their_own_screen_and_nobody_scores() {
    let mut sim = playing_on(add_pit, &[[26.0, 10.0]]);
    run_towards(&mut sim, 0, Vec2::X);
    let shown = effects(&mut sim, 0, 0.33);
    assert!(sim.frame(0).own().unwrap().is_falling() && !truth(&mut sim, 0).is_falling() && corrections(&shown) == 0);
    let me = sim.id(0);
    let shown = effects(&mut sim, 0, 1.0);
    assert_eq!(kills(&shown), [Kill { victim: me, killer: me, cause: Cause::Pit }]);
    assert_eq!((score(&sim, 0).kills, score(&sim, 0).deaths), (0, 1));
}

#[test]
fn a_dash_clears_a_pit() {
    let mut sim = playing_on(add_pit, &[[28.5, 10.0]]);
    run_towards(&mut sim, 0, Vec2::X);
    dash(&mut sim, 0);
    let shown = effects(&mut sim, 0, 1.5);
    assert!(truth(&mut sim, 0).position.x > 50.0 && kills(&shown).is_empty() && corrections(&shown) == 0);
}

#[test]
fn whoever_shoots_or_pushes_somebody_into_a_pit_gets_the_kill() {
    for shoots in [true, false] {
        let mut sim = playing_on(add_pit, &[[24.0, 10.0], [29.8, 10.0]]);
        if shoots {
            shoot(&mut sim, 0, 1);
        } else {
            run_towards(&mut sim, 0, Vec2::X);
        }
        let expected = Kill { victim: sim.id(1), killer: sim.id(0), cause: Cause::Pit };
        assert_eq!(kills(&effects(&mut sim, 1, 1.5))[0], expected);
        assert_eq!(sim.frame(1).scores.of(expected.killer).unwrap().kills, 1);
    }
}

#[test]
fn a_pad_throws_over_a_pit_and_needs_no_correction() {
    let pad = Pad { position: Vec2::new(22.0, 20.0), angle: Angle::of(Vec2::X) };
    let add_both = |layout: &mut Layout| {
        add_pit(layout);
        layout.pads.push(pad);
    };
    let mut sim = playing_on(add_both, &[[22.0, 14.0]]);
    run_towards(&mut sim, 0, Vec2::Y);
    let mut shown = effects(&mut sim, 0, 0.5);
    run_towards(&mut sim, 0, Vec2::ZERO);
    shown.extend(effects(&mut sim, 0, 1.5));
    assert_eq!(shown.iter().filter(|effect| matches!(effect, Effect::Thrown { .. })).count(), 1);
    assert!(truth(&mut sim, 0).position.distance(pad.landing()) < 6.0 && corrections(&shown) == 0);
}

#[test]
fn a_teleporter_sends_once_with_no_correction_no_slide_and_nobody_popping_in_at_the_far_end() {
    let entrance = Vec2::new(20.0, 10.0);
    let exit = Vec2::new(380.0, 10.0);
    let widen = |layout: &mut Layout| {
        layout.size.x = 400.0;
        layout.teleporters.push([entrance, exit]);
    };
    let mut sim = playing_on(widen, &[[5.0, 10.0], [370.0, 40.0], [30.0, 30.0]]);
    let runner = sim.id(0);
    let bystander = sim.id(1);
    assert!(sim.frame(0).position(bystander).is_none());
    run_towards(&mut sim, 0, Vec2::X);
    let mut shown = Vec::new();
    sim.run_with(1.5, |sim, viewer| {
        let frame = sim.frame(viewer);
        assert!(frame.position(runner).is_none_or(|place| !(25.0..375.0).contains(&place.x)));
        if viewer == 0 {
            assert!(frame.own().unwrap().position.x < 25.0 || frame.position(bystander).is_some());
            shown.extend(frame.effects.clone());
        }
    });
    assert_eq!(shown.iter().filter(|effect| matches!(effect, Effect::Warped { .. })).count(), 1);
    assert!(truth(&mut sim, 0).position.x > 385.0 && corrections(&shown) == 0);
}

#[test]
fn a_runner_slides_round_a_disc_and_along_a_slope_as_predicted_and_never_enters_them() {
    let add_walls = |layout: &mut Layout| {
        layout.walls.push(Shape::Capsule { ends: [Vec2::new(20.0, 10.0); 2], radius: 4.0 });
        layout.walls.push(Shape::Polygon([[30.0, 5.0], [50.0, 5.0], [50.0, 25.0]].map(Vec2::from).to_vec()));
    };
    let mut sim = playing_on(add_walls, &[[10.0, 11.0]]);
    run_towards(&mut sim, 0, Vec2::X);
    sim.run_with(4.0, |sim, _| {
        let frame = sim.frame(0);
        assert!(frame.rules.arena.contact(frame.own().unwrap().position).is_none_or(|contact| contact.depth < 0.05));
        assert_eq!(corrections(&frame.effects), 0);
    });
    assert!(truth(&mut sim, 0).position.cmpgt(Vec2::new(55.0, 25.0)).all());
}

#[test]
fn bots_take_a_teleporter_or_a_pad_where_it_is_the_only_way() {
    for by_pad in [false, true] {
        let mut layout = Layout::clone(&arena_with(&[]));
        let mut config = config();
        if by_pad {
            add_pit(&mut layout);
            // So that they cannot fight across it.
            let screen = |x| Shape::Box { min: Vec2::new(x, 12.0), max: Vec2::new(x + 1.0, 54.0) };
            layout.walls.extend([screen(28.0), screen(37.0)]);
            layout.pads.push(Pad { position: Vec2::new(24.0, 5.0), angle: Angle::of(Vec2::X) });
        } else {
            layout.walls.push(Shape::Box { min: Vec2::new(30.0, 0.0), max: Vec2::new(36.0, 54.0) });
            layout.teleporters.push([Vec2::new(10.0, 45.0), Vec2::new(80.0, 8.0)]);
        }
        config.rules.arena = Arc::new(layout.try_into().unwrap());
        let mut sim = standing(config, Link::LAN, &[[16.0, 40.0], [70.0, 40.0]]);
        sim.guests[0].autopilot = Some(hindsight::arena::Bot::new(Default::default(), 1));
        sim.run(15.0);
        assert_eq!((score(&sim, 0).kills.min(1), score(&sim, 0).deaths), (1, 0), "by pad: {by_pad}");
    }
}
