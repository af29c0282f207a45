//! Nothing is gained by leaving, by silence or by a tick rate, and nothing is shown that did not happen.

use glam::Vec2;
use hindsight::arena::movement::knock_back;
use hindsight::arena::{Angle, Controls, Item, Player, Weapon, World, weapons};
use hindsight::lab::sim::Sim;
use hindsight::session::{Effect, Greeting};
use hindsight_netcode::{Link, PlayerId};

use crate::common::*;

#[test]
fn watching_or_leaving_and_coming_back_gains_no_place_no_dash_and_no_reload() {
    for leaves in [false, true] {
        let mut sim = standing(config(), Link::LAN, &[[44.0, 27.0]]);
        let greeting = Greeting::new("Ada");
        let mut player = sim.add(LocalPlayer::new(&greeting, ""), Link::LAN);
        sim.run(2.0);
        let body = truth(&mut sim, player);
        body.position = Vec2::new(40.0, 10.0);
        body.carried = Weapon::Rocket;
        body.ammo = 3;
        sim.run(0.5);
        click(&mut sim, player, Vec2::ZERO);
        dash(&mut sim, player);
        sim.run(0.4);
        let before = *truth(&mut sim, player);
        if leaves {
            sim.guests[player].transport_mut().close();
            player = sim.add(LocalPlayer::new(&greeting, ""), Link::LAN);
        } else {
            sim.guests[player].watch(true);
            sim.run(0.05);
            assert!(sim.host.world().player(before.id).is_none());
            sim.guests[player].watch(false);
        }
        sim.run(0.2);
        let after = *truth(&mut sim, player);
        assert!(after.position.distance(before.position) < 0.5 && after.ammo == 2, "{before:?} {after:?}");
        assert!(after.dashed_at >= before.dashed_at && after.shot.tick > before.shot.tick);
    }
}

#[test]
fn the_wounded_cannot_flee_into_the_audience() {
    let mut sim = standing(config(), Link::LAN, &[[10.0, 27.0], [40.0, 27.0]]);
    truth(&mut sim, 1).health = 5;
    sim.guests[1].watch(true);
    sim.run(1.0);
    shoot(&mut sim, 0, 1);
    sim.run(1.5);
    assert_eq!((score(&sim, 0).kills, sim.frame(1).own()), (1, None));
}

#[test]
fn a_shoved_shooter_s_rocket_flies_as_drawn_past_an_enemy_who_is_far_aside() {
    let mut sim = standing(config(), SLOW, &[[20.0, 27.0], [21.2, 47.0]]);
    let shooter = truth(&mut sim, 0);
    shooter.carried = Weapon::Rocket;
    shooter.ammo = 1;
    sim.run(0.5);
    knock_back(truth(&mut sim, 0), Vec2::NEG_Y * 20.0);
    click(&mut sim, 0, Vec2::new(90.0, 27.0));
    sim.run(0.3);
    let rocket = sim.host.world().rockets[0];
    assert!(rocket.origin.y < 26.0 && rocket.angle.direction().abs_diff_eq(Vec2::X, 0.01), "{rocket:?}");
}

#[test]
fn no_shove_turns_a_shot_that_misses_either_way() {
    let arena = arena_with(&[]);
    let mut dice = fastrand::Rng::with_seed(1);
    let at = |id, position| Player { id: PlayerId(id), position, health: 1, ..Player::default() };
    for _ in 0..10_000 {
        let shooter = at(1, Vec2::new(30.0, 27.0));
        let drawn = Angle(0);
        let enemy = shooter.position + Vec2::new(1.2 + 20.0 * dice.f32(), 2.1 + 20.0 * dice.f32());
        let seen = World { players: vec![shooter, at(2, enemy)], ..World::default() };
        let mark = weapons::mark(&seen, &shooter, drawn).unwrap();
        let shoved = at(1, shooter.position + Vec2::from_angle(6.3 * dice.f32()));
        assert_eq!(weapons::as_marked(&arena, &seen, &shoved, drawn, mark), drawn);
    }
}

/// When each shot of a burst of half a second does its harm.
fn harm_times(silence: f64) -> Vec<f64> {
    let mut sim = standing(config(), Link::LAN, &[[10.0, 27.0], [94.9, 27.0]]);
    let mut times = Vec::new();
    let mut health = 100;
    let began = sim.now;
    hold(&mut sim, 0, |held| Controls { fire: true, ..held });
    while sim.now < began + 2.0 {
        let link = if sim.now < began + silence { CUT } else { Link::LAN };
        sim.guests[0].set_link(link);
        hold(&mut sim, 0, |held| Controls { fire: held.fire && times.len() < 4, ..held });
        sim.run(0.004);
        let now = truth(&mut sim, 1).health;
        times.extend(std::iter::repeat_n(sim.now - began, usize::from((health - now) / 13)));
        health = now;
    }
    times
}

#[test]
fn shots_that_were_held_back_hurt_no_sooner_and_no_faster_than_shots_that_were_not() {
    let honest = harm_times(0.0);
    let held_back = harm_times(0.47);
    assert!(honest.len() >= 4 && held_back.len() >= 4, "{honest:?} {held_back:?}");
    assert!(held_back.windows(2).all(|pair| pair[1] - pair[0] > 0.14), "{held_back:?}");
    assert!(honest.iter().zip(&held_back).all(|(honest, late)| honest < late));
}

#[test]
fn losing_the_race_for_a_health_pack_is_no_wound() {
    let mut config = config();
    config.rules.arena = hindsight::maps::built_in("duel");
    let at = config.rules.arena.pickups.iter().find(|pickup| pickup.item == Item::Health).unwrap().position;
    let mut sim = standing(config, Link::FAR, &[[at.x, at.y - 4.0], [at.x, at.y + 3.0]]);
    for player in 0..2 {
        truth(&mut sim, player).health = 30;
    }
    sim.run(1.0);
    run_towards(&mut sim, 0, Vec2::Y);
    run_towards(&mut sim, 1, Vec2::NEG_Y);
    let mut healths = Vec::new();
    let mut wounds = 0;
    sim.run_with(1.5, |sim, player| {
        healths.extend(sim.frame(0).own().map(|own| own.health));
        wounds += sim.frame(player).effects.iter().filter(|effect| matches!(effect, Effect::Hurt { .. })).count();
    });
    healths.dedup();
    assert_eq!((healths, wounds), (vec![30, 80, 30], 0));

    shoot(&mut sim, 1, 0);
    let felt = effects(&mut sim, 0, 1.0).into_iter().filter(|effect| matches!(effect, Effect::Hurt { damage: 13, .. }));
    assert_eq!(felt.count(), 1);
}

/// Runs on, and returns how deep any frame draws its own player inside anything solid.
fn deepest_overlap(sim: &mut Sim, seconds: f64) -> f32 {
    let mut deepest: f32 = 0.0;
    sim.run_with(seconds, |sim, player| {
        let frame = sim.frame(player);
        let own = frame.own().unwrap();
        let others = frame.world.living().filter(|other| other.id != own.id);
        let in_players = others.map(|other| 2.0 - other.position.distance(own.position));
        let in_walls = frame.rules.arena.contact(own.position).map(|contact| contact.depth);
        deepest = in_players.chain(in_walls).fold(deepest, f32::max);
    });
    deepest
}

#[test]
fn one_who_pushes_another_on_a_far_link_is_never_drawn_inside_them_and_hits_what_they_see() {
    for (aside, dashes) in [(0.0, false), (0.4, false), (1.5, false), (0.0, true), (0.7, true)] {
        let mut sim = standing(config(), Link::FAR, &[[20.0, 27.0 + aside], [26.0, 27.0]]);
        run_towards(&mut sim, 0, Vec2::X);
        if dashes {
            dash(&mut sim, 0);
        }
        let early = deepest_overlap(&mut sim, 0.45);
        shoot(&mut sim, 0, 1);
        let overlap = early.max(deepest_overlap(&mut sim, 2.0));
        assert!(overlap < 0.05, "{aside} aside, {dashes}: {overlap}");
        assert!(verdicts(&mut sim)[0].hit.is_some(), "{aside} aside, {dashes}");

        run_towards(&mut sim, 0, Vec2::NEG_X);
        sim.run(0.5);
        run_towards(&mut sim, 0, Vec2::ZERO);
        sim.run(1.5);
        assert!(seen(&sim, 0, 0).distance(truth(&mut sim, 0).position) < 0.01);
    }
}

#[test]
fn no_bump_draws_a_runner_inside_a_wall() {
    let mut config = config();
    config.rules.arena = hindsight::maps::built_in("duel");
    let mut sim = standing(config, Link::LAN, &[[5.0, 5.0]]);
    let mut dice = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        run_towards(&mut sim, 0, Vec2::from_angle(6.3 * dice.f32()));
        sim.guests[0].bump();
        assert!(deepest_overlap(&mut sim, 0.3 + 0.5 * dice.f64()) < 0.05);
    }
    assert!(sim.frame(0).net.corrections > 20, "few bumps were made");
}

#[test]
fn the_beam_fires_at_the_same_rate_at_every_tick_rate() {
    for ticks in [20, 23, 25, 30, 50, 77, 120, 240] {
        let mut config = config();
        config.rules.tick_rate = ticks.try_into().unwrap();
        let mut sim = standing(config, Link::LAN, &[[5.0, 27.0]]);
        hold(&mut sim, 0, |held| Controls { fire: true, ..held });
        sim.run(30.0);
        let shots = verdicts(&mut sim).len();
        assert!((199..=201).contains(&shots), "{shots} at {ticks}");
    }
}

#[test]
fn no_line_of_chat_is_lost_while_no_frame_is_drawn_in_a_long_fight() {
    let mut sim = standing(config(), Link::LAN, &[[10.0, 10.0], [20.0, 40.0]]);
    hold(&mut sim, 0, |held| Controls { fire: true, ..held });
    let lines = Vec::from_iter((0..300).map(|number| number.to_string()));
    for line in &lines {
        sim.guests[1].chat(line);
        // The network's own `run` draws nothing.
        (*sim).run(1.1);
    }
    let heard = effects(&mut sim, 0, 0.1).into_iter().filter_map(|effect| match effect {
        Effect::Chat { line, .. } => Some(line),
        _ => None,
    });
    assert_eq!(Vec::from_iter(heard), lines);
}
