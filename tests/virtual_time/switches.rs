//! Switching a technique off brings back the fault that it cures. The tour's own scenes are in `lab.rs`.

use glam::Vec2;
use hindsight::arena::movement::knock_back;
use hindsight::lab::feel::{Duel, RUNNER, WATCHER};
use hindsight_netcode::{Link, Technique};

use crate::common::*;

#[test]
fn each_switch_changes_the_drawn_frames() {
    let without = |player: usize, technique, snapshot_rate, link| {
        let mut config = Duel::config(1);
        config.setup.snapshot_rate = snapshot_rate;
        let mut duel = settled_duel(config, link);
        let with = duel.measure(15.0);
        duel.sim.guests[player].switch(technique, false);
        (with, duel.measure(15.0))
    };
    let (on, off) = without(RUNNER, Technique::InputReplay, 60, Link::WIFI);
    assert!(on.own_hitch_pct == 0.0 && off.own_hitch_pct > 10.0, "{off:?}");
    for rate in [15, 20, 60] {
        let (on, off) = without(WATCHER, Technique::Interpolation, rate, Link::LAN);
        assert!(on.remote_hitch_pct == 0.0 && off.remote_hitch_pct > 80.0, "{off:?}");
    }
    let (on, off) = without(WATCHER, Technique::Extrapolation, 20, Link::new(80.0, 10.0, 8.0));
    assert!(on.remote_hitch_pct < 1.0 && off.remote_hitch_pct > 3.0, "{on:?} {off:?}");
    let (on, off) = without(WATCHER, Technique::LagCompensation, 60, SLOW);
    assert!(on.disputed_shots == 0 && off.disputed_shots > off.shots / 4, "{off:?}");
}

#[test]
fn a_correction_is_drawn_at_once_or_gone_within_half_a_second_at_any_frame_rate() {
    for (smooth, fps, shift, first_step) in [
        (false, 120.0, 2.0, 2.0..2.1),
        (true, 120.0, 2.0, 0.0..0.3),
        (true, 30.0, 2.0, 0.0..0.7),
        (true, 120.0, 6.0, 6.0..6.1),
    ] {
        let mut sim = standing(config(), SLOW, &[[40.0, 27.0]]);
        sim.guests[0].switch(Technique::Smoothing, smooth);
        sim.guests[0].fps = fps;
        truth(&mut sim, 0).position.x += shift;
        while seen(&sim, 0, 0).x == 40.0 {
            sim.run(0.001);
        }
        assert!(first_step.contains(&(seen(&sim, 0, 0).x - 40.0)), "{smooth} {fps} {shift}: {}", seen(&sim, 0, 0));
        sim.run(0.54);
        assert_eq!(seen(&sim, 0, 0).x, 40.0 + shift);
    }
}

#[test]
fn extrapolation_is_bounded_and_stops_at_walls() {
    for (walls, end) in [(&[][..], 4.0..6.0), (&[[42.0, 0.0, 0.2, 54.0]][..], 0.5..1.51)] {
        let mut config = config();
        config.rules.arena = arena_with(walls);
        let mut sim = standing(config, Link::LAN, &[[10.0, 10.0], [20.0, 27.0]]);
        run_towards(&mut sim, 1, Vec2::X);
        while truth(&mut sim, 1).position.x < 39.5 {
            sim.run(0.001);
        }
        sim.guests[0].set_link(CUT);
        sim.run(2.0);
        assert!(end.contains(&(seen(&sim, 0, 1).x - 39.5)), "{}", seen(&sim, 0, 1));
    }
}

#[test]
fn players_push_each_other_and_nobody_passes_a_thin_wall() {
    let mut config = config();
    config.rules.arena = arena_with(&[[50.0, 0.0, 0.05, 54.0]]);
    config.rules.tick_rate = 20.try_into().unwrap();
    let mut sim = standing(config, Link::LAN, &[[30.0, 27.0], [36.0, 27.0]]);
    run_towards(&mut sim, 0, Vec2::X);
    for _ in 0..40 {
        dash(&mut sim, 0);
        knock_back(truth(&mut sim, 0), Vec2::X * 500.0);
        sim.run(0.1);
    }
    let [pusher, pushed] = [0, 1].map(|player| truth(&mut sim, player).position.x);
    assert!((pushed - 49.0).abs() < 0.01 && pusher < pushed - 1.0, "{pusher} {pushed}");
}
