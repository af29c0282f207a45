//! A bump shows a correction on any link, and changes nothing on the server.

use glam::Vec2;
use hindsight::lab::sim::Sim;
use hindsight_netcode::{Link, Technique};

use crate::common::*;

/// Where each frame draws player 0 after a bump.
fn bumped(sim: &mut Sim) -> Vec<Vec2> {
    let mut drawn = vec![seen(sim, 0, 0)];
    sim.guests[0].bump();
    sim.run_with(1.5, |sim, _| drawn.push(seen(sim, 0, 0)));
    drawn
}

#[test]
fn a_bump_is_one_leap_or_a_glide_and_ends_on_the_server_s_position() {
    for link in [Link::PERFECT, Link::LAN, Link::WIFI, Link::AWFUL] {
        for (place, is_smooth) in [[40.0, 27.0], [1.0, 1.0]].into_iter().flat_map(|at| [(at, false), (at, true)]) {
            let mut sim = standing(config(), link, &[place]);
            sim.guests[0].switch(Technique::Smoothing, is_smooth);
            let drawn = bumped(&mut sim);

            let furthest = drawn.iter().map(|at| at.distance(place.into())).fold(0.0, f32::max);
            let long_steps = drawn.windows(2).map(|pair| pair[0].distance(pair[1])).filter(|&step| step > 0.8);
            let long_steps = Vec::from_iter(long_steps);
            assert!((3.0..=5.0).contains(&furthest), "{link:?}: {furthest}");
            assert!(
                if is_smooth { long_steps.is_empty() } else { matches!(long_steps[..], [step] if step >= 2.5) },
                "{long_steps:?}"
            );
            assert_eq!([seen(&sim, 0, 0), truth(&mut sim, 0).position], [Vec2::from(place); 2]);
        }
    }
}

#[test]
fn a_player_who_is_bumped_again_and_again_runs_and_shoots_as_one_who_is_not() {
    let play = |bumps: bool| {
        let mut sim = standing(config(), Link::LAN, &[[10.0, 5.0], [60.0, 27.0]]);
        run_towards(&mut sim, 0, Vec2::Y);
        let corrections_before = sim.frame(0).net.corrections;
        for _ in 0..6 {
            if bumps {
                sim.guests[0].bump();
            }
            sim.run(0.25);
            shoot(&mut sim, 0, 1);
        }
        sim.run(0.2);
        assert_eq!(sim.frame(0).net.corrections > corrections_before, bumps);
        (*truth(&mut sim, 0), truth(&mut sim, 1).health)
    };
    assert_eq!(play(true), play(false));
    assert_eq!(play(true).1, 100 - 6 * 13);
}
