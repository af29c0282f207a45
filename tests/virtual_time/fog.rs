//! In fog, who is sent, and how soon.

use std::collections::BTreeSet;

use glam::Vec2;
use hindsight::arena::{Bot, Mode, Skill};
use hindsight::lab::sim::Sim;
use hindsight::maps;
use hindsight::session::{Greeting, MatchConfig};
use hindsight_netcode::Link;

use crate::common::*;

/// A wall down the middle, which is open at the bottom.
fn foggy(mode: Mode) -> MatchConfig {
    let mut config = config();
    config.rules.arena = arena_with(&[[47.0, 0.0, 2.0, 48.0]]);
    config.rules.terms.mode = mode;
    config.rules.terms.fog = true;
    config
}

fn known_to(sim: &Sim, viewer: usize) -> Vec<usize> {
    let sent = &sim.guests[viewer].guest.snapshots().unwrap().newest().unwrap().world;
    (0..sim.guests.len()).filter(|&other| sent.player(sim.id(other)).is_some()).collect()
}

#[test]
fn nobody_behind_a_wall_is_sent_unless_a_team_mate_sees_them() {
    let places = [[45.0, 10.0], [51.0, 10.0], [10.0, 5.0]];
    let mut sim = standing(foggy(Mode::Teams), Link::PERFECT, &places);
    for player in &mut sim.guests {
        player.set_link(Link::FAR);
    }
    sim.run(3.0);
    assert_eq!([known_to(&sim, 0), known_to(&sim, 1)], [vec![0, 2], vec![1]]);
    truth(&mut sim, 2).position = Vec2::new(80.0, 20.0);
    sim.run(1.0);
    assert_eq!([known_to(&sim, 0), known_to(&sim, 1)], [vec![0, 1, 2], vec![1, 2]]);
    assert!(sim.frame(0).unseen.is_empty());
}

#[test]
fn a_watcher_is_sent_nobody_who_is_hidden_from_any_side() {
    for (mode, with_a_fight) in [(Mode::Teams, vec![1, 2]), (Mode::Ffa, vec![])] {
        let mut sim = standing(foggy(mode), Link::LAN, &[[45.0, 10.0], [51.0, 10.0], [10.0, 5.0]]);
        let watcher = sim.add(LocalPlayer::new(&Greeting { watching: true, ..Greeting::new("") }, ""), Link::LAN);
        sim.run(1.0);
        assert!(known_to(&sim, watcher).is_empty());
        truth(&mut sim, 2).position = Vec2::new(80.0, 20.0);
        sim.guests[watcher].follow_next();
        sim.run(1.0);
        assert_eq!(known_to(&sim, watcher), with_a_fight);
    }
}

#[test]
fn a_bot_does_not_make_for_an_enemy_whom_it_has_not_seen() {
    let first_steps = [[60.0, 5.0], [90.0, 40.0]].map(|hidden| {
        let mut sim = standing(foggy(Mode::Ffa), Link::LAN, &[hidden]);
        sim.host.set_bots(1, false, Skill::Hard);
        sim.run(0.5);
        let bot = sim.host.world().players[1];
        assert!(bot.velocity != Vec2::ZERO);
        (bot.position, bot.velocity)
    });
    assert_eq!(first_steps[0], first_steps[1]);
}

#[test]
fn nobody_pops_in_late_even_on_the_far_link_and_on_a_lan_few_who_are_hidden_are_sent() {
    for (map, link) in ["arcade", "portals", "foundry"].into_iter().flat_map(|map| [(map, Link::FAR), (map, Link::LAN)])
    {
        let mut config = foggy(Mode::Ffa);
        config.rules.arena = maps::built_in(map);
        config.setup.bots = 7;
        let mut sim = Sim::new(config);
        sim.join("", link);
        sim.guests[0].autopilot = Some(Bot::new(Skill::Hard, 1));
        sim.guests[0].fps = 60.0;
        sim.run(8.0);
        let mut in_sight = BTreeSet::new();
        let mut sightings = 0;
        let mut late = 0;
        let mut hidden = 0;
        let mut leaked = 0;
        sim.run_with(180.0, |sim, _| {
            let frame = sim.frame(0);
            let arena = &sim.host.rules().arena;
            let was_in_sight = std::mem::take(&mut in_sight);
            let Some(own) = frame.own().filter(|own| own.is_alive() && frame.own_tick - own.spawned_at > 120) else {
                return;
            };
            let Some(then) = sim.host.host.history().get(frame.view.from) else { return };
            for enemy in
                then.world.living().filter(|enemy| enemy.id != own.id && enemy.position.distance(own.position) < 45.0)
            {
                let is_known = frame.world.player(enemy.id).is_some();
                if !arena.is_clear(own.position, enemy.position) {
                    hidden += 1;
                    leaked += u32::from(is_known);
                } else if (enemy.position - own.position).abs().y < 27.0 {
                    in_sight.insert(enemy.id);
                    sightings += u32::from(!was_in_sight.contains(&enemy.id));
                    late += u32::from(!was_in_sight.contains(&enemy.id) && !is_known);
                }
            }
        });
        println!(
            "{map}, {} ms: {late} of {sightings} came late; {}% of the hidden were sent",
            1000.0 * link.lag,
            100 * leaked / hidden
        );
        assert!(sightings > 200 && 100 * late <= sightings, "{map}");
        assert!(link == Link::FAR || 3 * leaked < hidden, "{map}");
    }
}
