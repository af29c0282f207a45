//! Getting in, and back in: new addresses, sleep, crashes, and friends behind one router.

use glam::Vec2;
use hindsight::lab::feel::Duel;
use hindsight::lab::sim::Sim;
use hindsight::session::{Greeting, HostReport, Match};
use hindsight_netcode::{Link, Reason};

use crate::common::*;

const HOME: [u8; 4] = [198, 51, 100, 1];

fn with_places(places: u8) -> Sim {
    let mut config = config();
    config.setup.max_players = places;
    Sim::new(config)
}

/// Starts a game behind the one router, and returns its place in `guests`.
fn join_from_home(sim: &mut Sim, name: &str, port: u16) -> usize {
    let player = sim.join(name, Link::WIFI);
    sim.guests[player].address = (HOME, port).into();
    player
}

/// A player's own score on their own screen, if they are in play and in touch.
fn kills(sim: &Sim, player: usize) -> Option<u16> {
    let frame = sim.guests[player].last_frame.as_ref().filter(|_| sim.guests[player].ended().is_none())?;
    let is_live = frame.net.silence < 0.2 && frame.own().is_some() && sim.host.world().player(frame.me).is_some();
    frame.scores.of(frame.me).filter(|_| is_live).map(|score| score.kills)
}

fn give_kills(sim: &mut Sim, player: usize, kills: u16) {
    change_score(sim, player, |score| score.kills = kills);
    sim.run(0.5);
}

#[test]
fn a_player_whose_router_changes_their_port_plays_on() {
    let mut duel = settled_duel(Duel::config(1), Link::WIFI);
    for player in &mut duel.sim.guests {
        player.address.set_port(1234);
    }
    assert_smooth_and_true(duel.measure(5.0), 45.0);
}

#[test]
fn a_link_that_comes_back_from_a_new_address_plays_on_within_a_second() {
    for (outage, address) in [(0.5, HOME), (3.0, HOME), (3.0, [203, 0, 113, 9]), (6.0, [203, 0, 113, 9])] {
        let mut sim = with_places(1);
        join_from_home(&mut sim, "Ada", 1);
        sim.run(2.0);
        give_kills(&mut sim, 0, 7);
        let id = sim.id(0);
        let start = truth(&mut sim, 0).position;
        sim.guests[0].set_link(CUT);
        sim.run(outage);
        sim.guests[0].address = (address, 2).into();
        sim.guests[0].set_link(Link::WIFI);
        run_towards(&mut sim, 0, Vec2::new(48.0, 27.0) - start);
        sim.run(1.0);
        assert_eq!((kills(&sim, 0), sim.id(0)), (Some(7), id), "after {outage} s");
        assert!(truth(&mut sim, 0).position.distance(start) > 2.0, "after {outage} s");
    }
}

#[test]
fn a_machine_that_has_slept_is_back_with_its_score_within_three_seconds() {
    // Linux's steady clock stands still in sleep, and that of Windows runs on.
    for (sleep, clock_runs, offline) in [(10.0, true, 0.0), (10.0, false, 0.0), (120.0, true, 4.0), (5.0, false, 0.0)] {
        let mut sim = with_places(1);
        join_from_home(&mut sim, "", 1);
        sim.run(2.0);
        give_kills(&mut sim, 0, 7);
        let mut sleeper = sim.guests.remove(0);
        sim.run(sleep);
        sleeper.clock_offset -= if clock_runs { 0.0 } else { sleep };
        sleeper.set_link(CUT);
        sim.guests.push(sleeper);
        sim.run(offline);
        sim.guests[0].set_link(Link::WIFI);
        sim.run(3.0);
        assert_eq!(kills(&sim, 0), Some(7), "{sleep} s, {clock_runs}");
    }
}

#[test]
fn one_who_drops_out_comes_back_to_a_full_server_with_their_score_and_their_wounds() {
    // By token from anywhere, or, after a restart of the program, by name from the same address.
    for (keeps_token, name) in [(true, "Ada"), (false, "Ada"), (false, "")] {
        for absence in [0.0, 20.0] {
            let mut sim = with_places(2);
            let greeting = Greeting::new(name);
            join_from_home(&mut sim, name, 1);
            sim.add(LocalPlayer::new(&greeting, ""), Link::WIFI);
            sim.guests[1].address = (HOME, 2).into();
            sim.run(2.0);
            give_kills(&mut sim, 1, 7);
            truth(&mut sim, 1).health = 9;
            sim.guests.pop();
            sim.run(absence);
            if keeps_token {
                sim.add(LocalPlayer::new(&greeting, ""), Link::WIFI);
            } else {
                join_from_home(&mut sim, name, 3);
            }
            sim.run(if keeps_token || absence > 0.0 { 1.5 } else { 3.0 });
            assert_eq!([0, 1].map(|player| kills(&sim, player)), [Some(0), Some(7)], "{name:?}, {absence} s");
            let frame = sim.frame(1);
            let own = frame.own().unwrap();
            assert!(own.health == 9 && !own.is_shielded(frame.world.tick, frame.rules.tick_rate));
        }
    }
}

#[test]
fn a_game_that_is_restarted_under_another_name_gets_its_place_but_no_score() {
    let mut sim = with_places(1);
    join_from_home(&mut sim, "Ada", 1);
    sim.run(2.0);
    give_kills(&mut sim, 0, 7);
    sim.guests.pop();
    join_from_home(&mut sim, "Bo", 2);
    sim.run(3.0);
    assert_eq!(kills(&sim, 0), Some(0));
}

#[test]
fn a_namesake_who_joins_during_a_stall_takes_neither_seat_nor_score() {
    for (stall, places) in [0.3, 0.9, 1.7, 3.0, 6.0].into_iter().flat_map(|stall| [(stall, 1), (stall, 2)]) {
        let mut sim = with_places(places);
        join_from_home(&mut sim, "Ada", 1);
        sim.run(2.0);
        give_kills(&mut sim, 0, 7);
        sim.guests[0].set_link(CUT);
        join_from_home(&mut sim, "Ada", 2);
        sim.run(stall);
        sim.guests[0].set_link(Link::WIFI);
        sim.run(3.0);

        assert_eq!(kills(&sim, 0), Some(7), "{stall} s, {places} places");
        let newcomer = (kills(&sim, 1), sim.guests[1].ended());
        assert_eq!(newcomer, if places == 1 { (None, Some(Reason::Full)) } else { (Some(0), None) });
        let has_left = sim.host.reports.iter().any(|report| matches!(report, HostReport::Left { .. }));
        assert_eq!(has_left, stall > 2.0);
    }
}

#[test]
fn a_score_that_was_claimed_by_name_goes_back_to_its_owner() {
    let mut sim = with_places(16);
    let ada = Greeting::new("Ada");
    sim.add(LocalPlayer::new(&ada, ""), Link::WIFI);
    sim.guests[0].address = (HOME, 1).into();
    sim.run(2.0);
    give_kills(&mut sim, 0, 7);
    sim.guests[0].transport_mut().close();
    join_from_home(&mut sim, "Ada", 2);
    sim.run(2.0);
    sim.add(LocalPlayer::new(&ada, ""), Link::WIFI);
    sim.run(2.0);
    assert_eq!([1, 2].map(|player| kills(&sim, player)), [Some(0), Some(7)]);
}

#[test]
fn friends_behind_one_router_take_every_place_at_once_and_all_come_back_when_it_restarts() {
    for (friends, places) in [(2, 2), (9, 16), (32, 32)] {
        let mut sim = with_places(places);
        for port in 1..=friends {
            let player = join_from_home(&mut sim, "", port);
            sim.guests[player].fps = 20.0;
        }
        let all_play = |sim: &Sim| (0..sim.guests.len()).all(|player| kills(sim, player).is_some());
        sim.run(7.0);
        assert!(all_play(&sim), "{friends}");

        for player in &mut sim.guests {
            player.frozen_until = f64::MAX;
        }
        sim.run(10.0);
        for (port, player) in (100..).zip(&mut sim.guests) {
            player.frozen_until = 0.0;
            player.address.set_port(port);
        }
        sim.run(4.0);
        assert!(all_play(&sim), "{friends}");
    }
}

/// Player 0 stands still, with their link down, until the host has given them up. Then they have time to come back.
fn doze(sim: &mut Sim) {
    let sleeper = sim.guests.remove(0);
    sim.run(10.0);
    sim.guests.insert(0, sleeper);
    sim.run(2.0);
}

#[test]
fn one_who_reconnects_has_the_password_that_was_set_meanwhile_and_is_still_watching() {
    let mut sim = standing(config(), Link::WIFI, &[[10.0, 10.0]]);
    let id = sim.id(0);
    sim.host.set_password("sesame");
    sim.guests[0].watch(true);
    sim.run(1.0);
    doze(&mut sim);
    assert!(sim.guests[0].ended().is_none() && sim.id(0) != id && sim.frame(0).own().is_none());
    assert_eq!(Match::resume(sim.guests[0].handover().unwrap(), 1).password(), "sesame");
}

#[test]
fn a_kick_whose_word_is_lost_holds_and_the_player_may_still_choose_to_return() {
    let mut sim = with_places(2);
    let ada = Greeting::new("Ada");
    sim.add(LocalPlayer::new(&ada, ""), Link::WIFI);
    sim.run(2.0);
    let id = sim.id(0);
    sim.host.expel(id, Reason::Kicked);
    doze(&mut sim);
    sim.add(LocalPlayer::new(&ada, ""), Link::WIFI);
    sim.run(2.0);
    assert_eq!((sim.guests[0].ended(), kills(&sim, 1)), (Some(Reason::Kicked), Some(0)));
}

#[test]
fn a_seat_and_a_score_go_back_to_their_owner_however_often_the_borrower_has_restarted() {
    for (name, places) in [("Ada", 1), ("Cy", 1), ("Ada", 2)] {
        let mut sim = with_places(places);
        join_from_home(&mut sim, "Ada", 1);
        sim.run(2.0);
        give_kills(&mut sim, 0, 7);
        let owner = sim.guests.remove(0);
        for port in 2..5 {
            sim.guests.clear();
            join_from_home(&mut sim, name, port);
            sim.run(3.0);
        }
        sim.guests.push(owner);
        sim.run(3.0);
        assert_eq!([0, 1].map(|player| kills(&sim, player)), [(places > 1).then_some(0), Some(7)], "{name}");
    }
}
