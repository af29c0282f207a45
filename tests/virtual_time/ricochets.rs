//! The rail and the grenade.

use glam::Vec2;
use hindsight::arena::{Cause, Item, Weapon};
use hindsight::lab::sim::Sim;
use hindsight::maps;
use hindsight::session::Effect;
use hindsight_netcode::Link;

use crate::common::*;

/// Two players with a wall between them, near the top edge.
fn either_side_of_a_wall(weapon: Weapon) -> Sim {
    let mut config = config();
    config.rules.arena = arena_with(&[[39.0, 4.0, 2.0, 30.0]]);
    let mut sim = standing(config, Link::new(300.0, 0.0, 0.0), &[[32.0, 8.0], [48.0, 8.0]]);
    truth(&mut sim, 0).carried = weapon;
    truth(&mut sim, 0).ammo = 3;
    truth(&mut sim, 1).health = 10;
    sim.run(1.0);
    sim
}

#[test]
fn both_go_round_a_wall_as_their_shooter_draws_them_and_the_kill_cam_has_the_bounce() {
    for weapon in [Weapon::Rail, Weapon::Grenade] {
        let mut sim = either_side_of_a_wall(weapon);
        let corrections = sim.frame(0).net.corrections;
        click(&mut sim, 0, Vec2::new(40.0, 0.0));
        let at_once = effects(&mut sim, 0, 0.05);
        assert!(at_once.iter().any(|effect| matches!(effect, Effect::Shot { .. })));
        let drawn_end = at_once.into_iter().chain(effects(&mut sim, 0, 1.5)).find_map(|effect| match effect {
            Effect::Shot { rays, .. } => rays.first()?.last().copied(),
            Effect::Blast { at, .. } => Some(at),
            _ => None,
        });
        let way = &sim.frame(1).kill_cam.as_ref().unwrap().hit_record.way;
        assert!(way.len() == 3 && way[1].distance(Vec2::new(40.0, 0.0)) < 0.1, "{way:?}");
        assert!(way[2].distance(drawn_end.unwrap()) < 0.3 && sim.frame(0).net.corrections == corrections);
    }
}

#[test]
fn a_ricochet_hits_a_runner_where_they_are_drawn() {
    let mut sim = either_side_of_a_wall(Weapon::Rail);
    run_towards(&mut sim, 1, Vec2::X);
    sim.run(0.8);
    let mirrored = seen(&sim, 0, 1) * Vec2::new(1.0, -1.0);
    assert!(truth(&mut sim, 1).position.x > mirrored.x + 2.5);
    click(&mut sim, 0, mirrored);
    sim.run(1.0);
    assert_eq!(score(&sim, 0).kills, 1);
}

#[test]
fn no_ricochet_ends_in_a_wall_or_goes_through_one() {
    let mut dice = fastrand::Rng::with_seed(1);
    for arena in maps::rotation() {
        for _ in 0..3000 {
            let origin = arena.spawns[dice.usize(..arena.spawns.len())].position;
            let way = arena.ricochet(origin, Vec2::from_angle(dice.f32() * 6.3), 130.0, 8);
            let is_open =
                |leg: &[Vec2]| (0..=20).all(|step| !arena.is_in_wall(leg[0].lerp(leg[1], step as f32 / 20.0)));
            assert!(way.len() >= 2 && way.windows(2).all(is_open), "{}: {way:?}", arena.name);
        }
    }
}

#[test]
fn in_bot_matches_no_pickup_weapon_makes_over_twice_the_kills_of_another() {
    let mut kills = [0; Weapon::ALL.len()];
    for arena in maps::rotation() {
        let mut config = config();
        config.setup.bots = arena.suits[0].midpoint(arena.suits[1]);
        config.setup.max_players = 128;
        config.rules.arena = arena.clone();
        let mut sim = Sim::new(config);
        sim.join("", Link::LAN);
        sim.guests[0].fps = 5.0;
        let before = kills;
        for effect in effects(&mut sim, 0, 240.0) {
            if let Effect::Kill(kill) = effect
                && let Cause::Weapon(weapon) = kill.cause
            {
                kills[weapon as usize] += 1;
            }
        }
        let lying = Weapon::ALL.map(|weapon| arena.pickups.iter().filter(|it| it.item == Item::Weapon(weapon)).count());
        println!(
            "{}: {:?} from {lying:?}",
            arena.name,
            Vec::from_iter(kills.iter().zip(before).map(|(now, then)| now - then))
        );
    }
    let picked_up = &kills[1..];
    assert!(picked_up.iter().all(|&count| count > 10), "{kills:?}");
    assert!(*picked_up.iter().max().unwrap() <= 2 * picked_up.iter().min().unwrap(), "{kills:?}");
    println!("{:?}: {kills:?}", Weapon::ALL);
}
