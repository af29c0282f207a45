//! Flags, hill and survivor: played by bots alone, and by people and bots over the far link.

use glam::Vec2;
use hindsight::arena::modes::flags::{self, FlagState};
use hindsight::arena::{Arena, Bot, Mode, ModeEvent, Skill, Team};
use hindsight::lab::sim::Sim;
use hindsight::maps;
use hindsight::session::{Effect, Match, MatchConfig};
use hindsight_netcode::Link;

use crate::common::*;

/// With the default score limit, and no time limit.
fn config_of(mode: Mode, arena: &std::sync::Arc<Arena>, bots: u8) -> MatchConfig {
    let mut config = config();
    config.rules.arena = arena.clone();
    config.rules.terms.mode = mode;
    config.rules.terms.score_limit = ScoreLimit::Default;
    config.setup.bots = bots;
    config.setup.max_players = 128;
    config
}

/// Returns how long it took.
#[track_caller]
fn play_to_the_end(sim: &mut Sim, mut each_second: impl FnMut(&mut Sim)) -> f64 {
    let began = sim.now;
    let rules = sim.host.rules().clone();
    while !sim.host.world().round.is_over() {
        sim.run(1.0);
        each_second(sim);
        assert!(
            sim.now - began < 1500.0,
            "{:?} on {}: {:?}",
            rules.terms.mode,
            rules.arena.name,
            sim.host.world().round
        );
    }
    let round = sim.host.world().round;
    assert!(rules.standing(&round, sim.host.scores()).1 >= rules.score_limit(&round));
    sim.now - began
}

#[test]
fn bots_alone_finish_every_mode_by_its_own_rule_on_every_map_that_offers_it() {
    for (mode, fog) in Mode::ALL.into_iter().flat_map(|mode| [(mode, false), (mode, true)]) {
        let mut times = Vec::new();
        for arena in maps::next(None, mode, 0) {
            let mut config = config_of(mode, &arena, arena.suits[0].midpoint(arena.suits[1]).next_multiple_of(2));
            config.rules.terms.fog = fog;
            let mut sim = Sim::new(config);
            let time = play_to_the_end(&mut sim, |_| {});
            let bouts: u16 = sim.host.scores().0.values().map(|score| score.points).sum();
            times.push(format!("{} {time:.0}", arena.name));
            if mode == Mode::Survivor {
                times.push(format!("({:.0} a bout)", time / f64::from(bouts)));
                assert!((25.0..75.0).contains(&(time / f64::from(bouts))), "{times:?}");
            }
        }
        assert!(!times.is_empty(), "{mode:?} was played on no map");
        println!("{mode:?}, fog {fog}: {}", times.join(", "));
    }
}

fn join_autopilot(sim: &mut Sim, name: &str) {
    let player = sim.join(name, Link::FAR);
    sim.guests[player].autopilot = Some(Bot::new(Skill::Hard, player as u64));
    sim.guests[player].fps = 30.0;
}

#[test]
fn people_and_bots_finish_every_mode_over_the_far_link_and_all_agree_on_the_scores() {
    for mode in Mode::ALL {
        let mut sim = Sim::new(config_of(mode, &maps::built_in("chasm"), 3));
        for player in 0..3 {
            join_autopilot(&mut sim, &format!("P{player}"));
        }
        let mut left_with_flag = 0;
        play_to_the_end(&mut sim, |sim| {
            let flags = sim.host.world().round.flags;
            let carries = |player: &usize| {
                let me = sim.guests[*player].guest.me();
                me.is_some_and(|me| flags.iter().any(|flag| flag.state == FlagState::Carried(me)))
            };
            if let Some(carrier) = (0..sim.guests.len()).find(carries).filter(|_| left_with_flag < 3) {
                sim.guests.remove(carrier);
                left_with_flag += 1;
                join_autopilot(sim, &format!("Q{left_with_flag}"));
            }
        });
        sim.run(2.0);
        assert!(mode != Mode::Flags || left_with_flag == 3);
        for player in 0..3 {
            assert_eq!(*sim.frame(player).scores, *sim.host.scores());
            assert_eq!(sim.frame(player).world.round.team_scores, sim.host.world().round.team_scores);
        }
    }
}

fn mode_events(shown: &[Effect]) -> Vec<ModeEvent> {
    shown
        .iter()
        .filter_map(|effect| if let Effect::ModeEvent(mode_event) = effect { Some(*mode_event) } else { None })
        .collect()
}

/// The first player is orange, and has just set off for the blue flag from beside it.
fn about_to_steal() -> Sim {
    let arena = maps::built_in("chasm");
    let near = flags::base(&arena, Team::Blue) + Vec2::Y * 3.5;
    let mut sim = standing(config_of(Mode::Flags, &arena, 0), SLOW, &[near.into(), [60.0, 3.0]]);
    run_towards(&mut sim, 0, Vec2::NEG_Y);
    sim
}

#[test]
fn a_flag_is_picked_up_without_waiting_for_the_server_and_a_capture_counts_once() {
    let mut sim = about_to_steal();
    let mut shown = effects(&mut sim, 0, 0.2);
    let me = sim.id(0);
    assert_eq!(sim.frame(0).world.round.flags[1].state, FlagState::Carried(me));
    assert_eq!(sim.host.world().round.flags[1].state, FlagState::Home);
    run_towards(&mut sim, 0, Vec2::ZERO);
    shown.extend(effects(&mut sim, 0, 1.0));
    truth(&mut sim, 0).position = flags::base(&sim.host.rules().arena, Team::Orange);
    shown.extend(effects(&mut sim, 0, 3.0));
    assert_eq!(mode_events(&shown), [ModeEvent::FlagTaken(Team::Blue, me), ModeEvent::FlagCaptured(Team::Blue, me)]);
    assert_eq!(shown.iter().filter(|&effect| *effect == Effect::TookFlag).count(), 1);
    assert_eq!((sim.frame(1).world.round.team_scores, sim.frame(1).scores.of(me).unwrap().points), ([1, 0], 1));
}

#[test]
fn a_flag_whose_carrier_leaves_lies_there_also_under_a_new_host_and_then_goes_home() {
    let mut sim = about_to_steal();
    sim.run(0.7);
    run_towards(&mut sim, 0, Vec2::ZERO);
    sim.run(1.0);
    let place = truth(&mut sim, 0).position;
    let resumed = Match::resume(sim.guests[1].handover().unwrap(), 1);
    sim.guests[0].watch(true);
    assert_eq!(mode_events(&effects(&mut sim, 1, 1.0)), [ModeEvent::FlagDropped(Team::Blue)]);
    for flag in [resumed.world(), &sim.frame(1).world].map(|world| world.round.flags[1]) {
        assert_eq!((flag.state, flag.position), (FlagState::Dropped, place));
    }
    assert_eq!(mode_events(&effects(&mut sim, 1, 16.0)), [ModeEvent::FlagReturned(Team::Blue)]);
}

#[test]
fn a_hill_scores_by_the_second_only_for_a_team_that_is_alone_on_it_and_moves_on() {
    let arena = maps::built_in("portals");
    let hill = arena.hills[0].centre;
    let mut sim = standing(config_of(Mode::Hill, &arena, 0), Link::LAN, &[hill.into(), (hill + 3.0).into()]);
    let before = sim.host.world().round.team_scores;
    sim.run(5.0);
    assert_eq!(sim.host.world().round.team_scores, before);
    truth(&mut sim, 1).position = hill + Vec2::Y * 12.0;
    sim.run(10.0);
    assert_eq!(sim.host.world().round.team_scores, [before[0] + 10, before[1]]);
    sim.run(16.0);
    let at_the_move = sim.host.world().round.team_scores;
    sim.run(10.0);
    assert_eq!(sim.frame(1).world.round.team_scores, at_the_move);
}

#[test]
fn watching_is_no_way_to_sit_out_a_bout_and_in_fog_those_who_are_out_cannot_scout() {
    let mut config = config_of(Mode::Survivor, &maps::built_in("open"), 0);
    config.rules.terms.fog = true;
    config.rules.arena = arena_with(&[[30.0, 0.0, 4.0, 40.0]]);
    let mut sim = standing(config, Link::WIFI, &[[20.0, 20.0], [24.0, 20.0], [44.0, 20.0]]);
    for is_watching in [true, false] {
        sim.guests[0].watch(is_watching);
        sim.run(1.0);
    }
    assert!(!truth(&mut sim, 0).is_alive());
    assert_eq!(sim.frame(0).world.living().count(), 0);
}

#[test]
fn in_a_bout_the_ring_kills_the_dead_watch_and_a_latecomer_waits_for_the_next() {
    let mut sim = standing(
        config_of(Mode::Survivor, &maps::built_in("open"), 0),
        Link::WIFI,
        &[[2.0, 2.0], [48.0, 20.0], [90.0, 30.0]],
    );
    let late = sim.join("Late", Link::WIFI);
    truth(&mut sim, 1).position = sim.host.world().round.bout.centre;
    truth(&mut sim, 2).position = truth(&mut sim, 1).position + 2.0;
    while truth(&mut sim, 0).is_alive() {
        sim.run(1.0);
    }
    dash(&mut sim, 0);
    sim.run(5.0);
    let living = [1, 2].map(|player| Some(sim.id(player)));
    for watcher in [0, late] {
        assert!(!truth(&mut sim, watcher).is_alive() && living.contains(&sim.frame(watcher).followed));
    }
    let first = sim.frame(0).followed;
    sim.guests[0].follow_next();
    sim.run(0.1);
    assert!(sim.frame(0).followed != first && living.contains(&sim.frame(0).followed));
    truth(&mut sim, 2).health = 1;
    truth(&mut sim, 2).position = Vec2::ONE;
    let winner = sim.id(1);
    assert_eq!(mode_events(&effects(&mut sim, late, 6.0)), [ModeEvent::BoutWon(Some(winner))]);
    assert_eq!((sim.host.world().living().count(), score(&sim, 1).points), (4, 1));
}
