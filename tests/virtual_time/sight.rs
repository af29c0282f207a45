//! Each player is sent what is on their screen, in time, and no more.

use std::sync::Arc;

use glam::Vec2;
use hindsight::arena::sight::{Area, SCREEN};
use hindsight::arena::{Bot, Cause, Kill, Layout, Skill, Weapon};
use hindsight::lab::sim::Sim;
use hindsight::session::{Effect, Greeting, MatchConfig};
use hindsight_netcode::Link;

use crate::common::*;

/// Several screens each way, with no walls.
fn plain() -> MatchConfig {
    let spawns =
        (0..48).map(|index| Vec2::new((index % 8) as f32, (index / 8) as f32) * 40.0 + 10.0).map(Into::into).collect();
    let layout = Layout { size: Vec2::new(300.0, 220.0), spawns, ..Layout::default() };
    let mut config = config();
    config.rules.arena = Arc::new(layout.try_into().unwrap());
    config
}

#[test]
fn nobody_pops_in_or_seems_to_spawn_and_nothing_far_off_screen_is_sent() {
    for (link, margin) in [(Link::LAN, 13.0), (Link::FAR, 24.0)] {
        let mut config = plain();
        config.setup.bots = 40;
        config.setup.max_players = 64;
        let mut sim = Sim::new(config);
        sim.join("", link);
        sim.guests[0].autopilot = Some(Bot::new(Skill::Hard, 1));
        sim.run(7.0);
        let mut entries = 0;
        let mut last = sim.frame(0).clone();
        sim.run_with(90.0, |sim, _| {
            let frame = sim.frame(0);
            let size = sim.host.rules().arena.size;
            let own = frame.own().unwrap();
            let seconds = |ticks| frame.rules.tick_rate.seconds(ticks);
            // After a respawn the camera cuts, and all on screen is new.
            let has_settled = seconds(frame.world.tick - own.spawned_at) > 0.2;
            for other in frame.world.living().filter(|other| has_settled && last.world.player(other.id).is_none()) {
                let has_spawned = seconds(frame.world.tick - other.spawned_at) < 0.3;
                assert!(has_spawned || !Area::screen(size, own.position).contains(other.position), "{other:?} {own:?}");
                assert!(has_spawned || !frame.effects.contains(&Effect::Spawn { who: other.id, at: other.position }));
                entries += 1;
            }
            let sent = &sim.guests[0].guest.snapshots().unwrap().newest().unwrap().world;
            let screen = Area::screen(size, sent.player(frame.me).unwrap().position);
            let allowed = Area { min: screen.min - margin, max: screen.max + margin };
            assert!(sent.players.iter().all(|player| allowed.contains(player.position)));
            last = frame.clone();
        });
        assert!(entries > 100, "{entries}");
    }
}

#[test]
fn a_kill_out_of_sight_is_in_the_feed_and_the_scores_and_a_spectator_follows_the_leader() {
    let mut sim = standing(plain(), Link::WIFI, &[[20.0, 20.0], [30.0, 20.0], [280.0, 200.0]]);
    sim.add(LocalPlayer::new(&Greeting { watching: true, ..Greeting::new("") }, ""), Link::WIFI);
    let [victim, killer, far] = [0, 1, 2].map(|player| sim.id(player));
    truth(&mut sim, 0).health = 1;
    shoot(&mut sim, 1, 0);
    assert!(effects(&mut sim, 2, 2.0).contains(&Effect::Kill(Kill {
        victim,
        killer,
        cause: Cause::Weapon(Weapon::Beam)
    })));
    assert_eq!((sim.frame(2).world.players.len(), sim.frame(2).scores.of(killer).unwrap().kills), (1, 1));
    assert!(sim.frame(3).position(killer).is_some() && sim.frame(3).position(far).is_none());
    assert_eq!(sim.guests[2].handover().unwrap().standings.len(), 3);
}

#[test]
fn the_kill_cam_shows_nothing_that_its_victim_could_not_see() {
    // In a corner, the screen reaches further from the player than it does in the open.
    let mut sim = standing(plain(), Link::LAN, &[[2.0, 20.0], [100.0, 20.0], [5.0, 40.0]]);
    truth(&mut sim, 1).health = 1;
    shoot(&mut sim, 0, 1);
    sim.run(1.0);
    let hit_record = &sim.frame(1).kill_cam.as_ref().unwrap().hit_record;
    assert_eq!(Vec::from_iter(hit_record.seen.iter().map(|(id, _)| *id)), [sim.id(1)]);
    assert!(hit_record.origin().x > 100.0 - SCREEN.x / 2.0 - 8.0, "{hit_record:?}");
}

#[test]
fn a_hit_from_off_the_screen_is_drawn_from_its_edge_and_the_kill_cam_invents_no_shooter() {
    let mut sim = standing(plain(), Link::LAN, &[[2.0, 20.0], [100.0, 20.0]]);
    let shooter = sim.id(0);
    truth(&mut sim, 1).health = 1;
    shoot(&mut sim, 0, 1);
    let is_its_tracer =
        |effect: &Effect| matches!(*effect, Effect::Shot { by, origin, .. } if by == shooter && origin.x > 30.0);
    assert_eq!(effects(&mut sim, 1, 1.0).into_iter().filter(is_its_tracer).count(), 1);
    let clip = &sim.frame(1).kill_cam.as_ref().unwrap().as_the_shooter_saw_it;
    assert!(clip.iter().flatten().all(|(id, _)| *id != shooter));
}
