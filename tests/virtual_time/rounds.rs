//! The rules of a match.

use glam::Vec2;
use hindsight::arena::{Item, Layout, Mode, Pickup, Team, Weapon};
use hindsight::lab::sim::Sim;
use hindsight::maps;
use hindsight::session::{Effect, Greeting};
use hindsight_netcode::Link;

use crate::common::*;

fn kill(sim: &mut Sim, killer: usize, victim: usize) {
    truth(sim, victim).health = 1;
    shoot(sim, killer, victim);
    sim.run(0.5);
}

#[test]
fn a_death_scores_and_the_victim_returns_far_away_and_briefly_protected() {
    let mut sim = standing(config(), Link::LAN, &[[10.0, 8.0], [14.0, 8.0]]);
    kill(&mut sim, 0, 1);
    assert_eq!((score(&sim, 0).kills, score(&sim, 1).deaths, truth(&mut sim, 1).health), (1, 1, 0));
    sim.run(3.7);
    assert!(seen(&sim, 0, 1).distance(seen(&sim, 0, 0)) > 30.0);
    for health in [100, 87] {
        shoot(&mut sim, 0, 1);
        sim.run(1.5);
        assert_eq!(truth(&mut sim, 1).health, health);
    }
}

#[test]
fn a_limit_ends_the_round_and_the_next_is_on_the_next_map() {
    for by_score in [true, false] {
        let mut config = config();
        config.rules.terms.score_limit = ScoreLimit::Fixed(1);
        config.rules.terms.time_limit = 12;
        config.setup.rotates = true;
        let mut sim = standing(config, Link::WIFI, &[[10.0, 27.0], [50.0, 27.0]]);
        if by_score {
            kill(&mut sim, 0, 1)
        } else {
            sim.run(7.5)
        }
        assert!(sim.frame(1).world.round.is_over());
        sim.run(hindsight::arena::tuning::RESULTS_TIME + 1.0);
        let frame = sim.frame(1);
        assert_eq!((frame.rules.arena.name.as_str(), frame.world.round.is_over()), ("duel", false));
        assert!(frame.world.players.len() == 2 && frame.scores.0.values().all(|score| score.kills == 0));
    }
}

#[test]
fn in_practice_shots_are_judged_but_do_nothing_and_the_round_never_ends() {
    let mut config = config();
    config.rules.terms.practice = true;
    config.rules.terms.time_limit = 1;
    let mut sim = standing(config, Link::LAN, &[[10.0, 27.0], [50.0, 27.0]]);
    kill(&mut sim, 0, 1);
    assert!(verdicts(&mut sim)[0].hit.is_some() && !sim.host.world().round.is_over());
    assert_eq!((truth(&mut sim, 1).health, truth(&mut sim, 1).position.x), (1, 50.0));
}

#[test]
fn teams_are_even_and_shots_pass_through_team_mates() {
    let mut config = config();
    config.rules.terms.mode = Mode::Teams;
    let mut sim = standing(config, Link::PERFECT, &[[10.0, 27.0], [50.0, 27.0], [30.0, 27.0], [30.0, 5.0]]);
    assert_eq!(
        [0, 1, 2, 3].map(|player| truth(&mut sim, player).team.unwrap()),
        [Team::Orange, Team::Blue, Team::Orange, Team::Blue]
    );
    kill(&mut sim, 0, 1);
    assert_eq!((truth(&mut sim, 2).health, sim.host.world().round.team_scores), (100, [1, 0]));
}

#[test]
fn the_host_changes_map_restarts_and_shuffles_and_nobody_is_disconnected() {
    let mut config = config();
    config.rules.terms.mode = Mode::Teams;
    config.setup.bots = 6;
    let mut sim = standing(config, Link::AWFUL, &[[10.0, 27.0], [50.0, 27.0]]);
    let oranges = |sim: &Sim| {
        let oranges = sim.frame(0).world.players.iter().filter(|player| player.team == Some(Team::Orange));
        std::collections::BTreeSet::from_iter(oranges.map(|player| player.id))
    };
    let before = oranges(&sim);
    sim.host.start_round(maps::built_in("duel"));
    sim.run(0.1);
    sim.host.restart();
    sim.host.shuffle_teams();
    sim.run(3.0);
    assert!(
        sim.guests
            .iter()
            .all(|player| player.ended().is_none() && player.last_frame.as_ref().unwrap().rules.arena.name == "duel")
    );
    assert!(oranges(&sim).len() == 4 && oranges(&sim) != before);
}

#[test]
fn a_pickup_is_taken_without_waiting_for_the_server_and_comes_back() {
    for (item, after) in [(Item::Health, (80, Weapon::Beam)), (Item::Weapon(Weapon::Rocket), (30, Weapon::Rocket))] {
        let mut config = config();
        let at = Vec2::new(30.0, 10.0);
        let layout = Layout { pickups: vec![Pickup { item, position: at }], ..Layout::clone(&arena_with(&[])) };
        config.rules.arena = std::sync::Arc::new(layout.try_into().unwrap());
        let mut sim = standing(config, Link::new(400.0, 0.0, 0.0), &[[at.x, at.y - 3.0]]);
        truth(&mut sim, 0).health = 30;
        sim.run(1.0);
        run_towards(&mut sim, 0, Vec2::Y);
        let mut shown = effects(&mut sim, 0, 0.18);
        let own = *sim.frame(0).own().unwrap();
        assert_eq!((own.health, own.carried), after);
        shown.extend(effects(&mut sim, 0, 11.0));
        assert_eq!(shown.iter().filter(|effect| matches!(effect, Effect::PickedUp { .. })).count(), 1);
        let world = sim.host.world();
        assert!(world.pickups.iter().all(|taken| taken.is_back(world.tick, sim.host.rules().tick_rate)));
    }
}

#[test]
fn a_dash_is_quick_and_has_a_cooldown() {
    let mut sim = standing(config(), SLOW, &[[10.0, 27.0]]);
    let ends = [0.5, 1.0, 0.5].map(|wait| {
        dash(&mut sim, 0);
        sim.run(wait);
        seen(&sim, 0, 0).x
    });
    assert!(ends[0] > 17.0 && ends[1] == ends[0] && ends[2] > ends[1] + 7.0, "{ends:?}");
}

#[test]
fn a_spectator_sees_the_match_can_chat_and_can_start_playing() {
    let mut sim = standing(config(), Link::LAN, &[[10.0, 27.0]]);
    sim.add(LocalPlayer::new(&Greeting { watching: true, ..Greeting::new("小龙") }, ""), Link::AWFUL);
    sim.run(4.0);
    assert!(sim.frame(1).own().is_none() && seen(&sim, 1, 0).x == 10.0);
    sim.guests[1].chat("你好\u{202e}\n\u{1b}!");
    sim.guests[1].watch(false);
    assert!(effects(&mut sim, 0, 6.0).contains(&Effect::Chat {
        from: Some(sim.id(1)),
        is_for_team: false,
        name: "小龙".into(),
        line: "你好 !".into()
    }));
    assert!(sim.frame(1).own().unwrap().is_alive());
}
