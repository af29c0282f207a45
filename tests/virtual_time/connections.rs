//! Joining, leaving, vanishing and coming back.

use std::sync::Arc;

use glam::Vec2;
use hindsight::game::{Layout, Wall};
use hindsight::runtime::sim::{HOST_ADDRESS, Sim};
use hindsight::session::{Greeting, MatchGuest, PROTOCOL};
use hindsight::transport::{Dialer, Endpoint, Link, MAX_DATAGRAM, Protocol, Reason};

use crate::common::*;

fn time_to_join(sim: &mut Sim, link: Link) -> f64 {
    let (player, began) = (sim.join("", link), sim.now);
    while sim.players[player].frame.is_none() {
        assert_eq!(sim.players[player].guest.ended(), None);
        sim.run(0.01);
    }
    sim.now - began
}

#[test]
fn joining_is_quick_on_a_lan_and_works_at_ten_percent_loss() {
    let mut sim = Sim::new(config());
    sim.run(1000.0);
    assert!(time_to_join(&mut sim, Link::LAN) < 0.1);
    (0..15).for_each(|_| assert!(time_to_join(&mut sim, Link::AWFUL) < 4.0));
}

#[test]
fn each_refusal_has_its_own_reason() {
    let mut config = config();
    (config.setup.max_players, config.password) = (1, "sesame".into());
    let mut sim = standing(config, Link::LAN, &[[10.0, 10.0]]);
    for (password, link, reason) in [
        ("sesame", Link::LAN, Reason::Full),
        ("Sesame", Link::WIFI, Reason::WrongPassword),
        ("", Link::LAN, Reason::PasswordNeeded),
        ("sesame", CUT, Reason::NoAnswer),
    ] {
        let player = sim.add(guest(&Greeting::new(""), password), link);
        sim.run(4.5);
        assert_eq!(sim.players[player].guest.ended(), Some(reason));
    }
    let mut newer = guest(&Greeting::new(""), "");
    newer.guest.dialer = Dialer::new(Protocol { version: 999, ..PROTOCOL }, vec![HOST_ADDRESS], "", Vec::new());
    let player = sim.add(newer, Link::LAN);
    sim.run(0.1);
    assert_eq!(sim.players[player].guest.ended(), Some(Reason::OtherVersion { ours: 999, theirs: PROTOCOL.version }));
}

#[test]
fn of_several_addresses_the_one_that_answers_is_joined() {
    let mut sim = Sim::new(config());
    sim.add(MatchGuest::new(vec!["[::1]:27600".parse().unwrap(), HOST_ADDRESS], &Greeting::new(""), ""), Link::LAN);
    sim.run(0.1);
    assert!(sim.players[0].frame().own().is_some());
}

#[test]
fn a_peer_that_quits_is_noticed_at_once() {
    let mut sim = standing(config(), Link::LAN, &[[10.0, 10.0], [20.0, 20.0]]);
    sim.players[1].guest.close(sim.now);
    sim.run(0.08);
    assert_eq!((sim.players[0].frame().roster.len(), sim.players[0].frame().world.players.len()), (1, 1));
    sim.host.close(sim.now);
    sim.run(0.02);
    assert_eq!(sim.players[0].guest.ended(), Some(Reason::HostEnded));
}

#[test]
fn a_player_who_vanishes_stops_is_gone_within_ten_seconds_and_leaves_nothing_to_the_next() {
    let mut config = config();
    config.setup.max_players = 2;
    let mut sim = standing(config, Link::LAN, &[[10.0, 10.0], [20.0, 20.0]]);
    truth(&mut sim, 1).kills = 5;
    run_towards(&mut sim, 1, Vec2::X);
    sim.run(0.5);
    let lost = sim.players.pop().unwrap();
    sim.run(0.5);
    assert_eq!(sim.host.world().player(lost.id()).unwrap().velocity, Vec2::ZERO);
    sim.run(9.0);
    assert_eq!((sim.players[0].frame().roster.len(), sim.players[0].frame().net.corrections), (1, 1));

    sim.join("Next", Link::LAN);
    sim.players[1].address = lost.address;
    sim.run(1.0);
    assert_eq!((truth(&mut sim, 1).kills, truth(&mut sim, 1).velocity), (0, Vec2::ZERO));
    sim.host_frozen_until = f64::MAX;
    sim.run(9.0);
    assert_eq!(sim.players[0].guest.ended(), Some(Reason::TimedOut));
}

#[test]
fn one_who_drops_out_comes_straight_back_with_their_score() {
    // By token from anywhere, or, after a restart of the program, by name from the same address.
    for (keeps_token, absence) in [(true, 0.0), (true, 20.0), (false, 0.0), (false, 20.0)] {
        let mut config = config();
        config.setup.max_players = 1;
        let (mut sim, greeting) = (Sim::new(config), Greeting::new("Ada"));
        sim.add(guest(&greeting, ""), Link::WIFI);
        sim.run(2.0);
        truth(&mut sim, 0).kills = 7;
        truth(&mut sim, 0).health = 9;
        let address = sim.players.remove(0).address;
        sim.run(absence);
        sim.add(guest(&if keeps_token { greeting } else { Greeting::new("Ada") }, ""), Link::WIFI);
        if !keeps_token {
            sim.players[0].address = (address.ip(), 1234).into();
        }
        sim.run(1.5);
        let frame = sim.players[0].frame();
        assert_eq!((frame.own().unwrap().kills, frame.name(frame.me), frame.roster.len()), (7, "Ada", 1));
        assert!(
            frame.own().is_some_and(|own| own.health == 9 && !own.is_shielded(frame.world.tick, frame.rules.tick_rate))
        );
    }
}

#[test]
fn a_player_whose_router_changes_their_port_plays_on() {
    let mut duel = settled_duel(hindsight::lab::feel::Duel::config(1), Link::WIFI);
    duel.sim.players.iter_mut().for_each(|player| player.address.set_port(1234));
    assert_smooth_and_true(duel.measure(5.0), 45.0);
}

#[test]
fn names_are_cleaned_cut_and_made_unique_even_in_one_household() {
    let mut sim = Sim::new(config());
    for (port, name) in (1..).zip(["Ada", "ada", "A\u{202e}da\n", "", "server", "Ada", &"x".repeat(99)]) {
        let player = sim.join(name, Link::LAN);
        sim.players[player].address = ([198, 51, 100, 1], port).into();
        sim.run(0.5);
    }
    let names = Vec::from_iter(sim.players[0].frame().roster.values().map(|member| member.name.as_str()));
    assert_eq!(names, ["Ada", "ada 2", "Ada 3", "Player", "server 2", "Ada 4", "xxxxxxxxxxxxxxxx"]);
}

#[test]
fn a_kicked_player_may_return_and_a_banned_address_may_not() {
    for (reason, afterwards) in [(Reason::Kicked, None), (Reason::Banned, Some(Reason::Banned))] {
        let mut sim = standing(config(), Link::LAN, &[[10.0, 10.0]]);
        sim.host.expel(sim.players[0].id(), reason, sim.now);
        sim.run(0.1);
        sim.join("Other", Link::LAN);
        sim.players[1].address = (sim.players[0].address.ip(), 1234).into();
        sim.run(1.0);
        assert_eq!([0, 1].map(|player| sim.players[player].guest.ended()), [Some(reason), afterwards]);
    }
}

#[test]
fn one_who_joins_mid_round_sees_the_same_names_scores_pickups_and_clock() {
    let mut config = config();
    (config.rules.arena, config.setup.bots) = (hindsight::maps::built_in("arcade"), 6);
    let mut sim = Sim::new(config);
    sim.join("Early", Link::LAN);
    sim.run(40.0);
    sim.join("Late", Link::AWFUL);
    sim.run(4.0);
    assert_eq!(sim.players[0].frame().roster, sim.players[1].frame().roster);
    let newest = sim.players[1].guest.guest.client().unwrap().snapshots().newest().unwrap();
    assert_eq!(newest.world, sim.host.host.server.history().get(newest.tick).unwrap().world);
    assert!(newest.world.players.iter().any(|player| player.kills > 0));
}

#[test]
fn a_huge_map_and_128_players_arrive_whole_at_ten_percent_loss_in_small_datagrams() {
    let pillar = |index: u32| Vec2::new((index % 100) as f32, (index / 100) as f32) * 10.0 + 4.0;
    let walls = (0..10_000).map(|index| Wall { min: pillar(index), max: pillar(index) + 2.0 }).collect();
    let spawns = (0..128).map(|index| pillar(index * 7) + 5.0).collect();
    let mut config = config();
    config.rules.arena =
        Arc::new(Layout { size: Vec2::splat(1010.0), walls, spawns, ..Layout::default() }.try_into().unwrap());
    (config.setup.bots, config.setup.max_players) = (128, 128);
    let (mut sim, mut progress) = (Sim::new(config), Vec::new());
    sim.wiretap = Some(Vec::new());
    sim.join("", Link::new(100.0, 10.0, 10.0));
    while sim.players[0].frame.is_none() && sim.now < 10.0 {
        sim.run(0.05);
        progress.extend(sim.players[0].guest.guest.dialer.download_progress());
    }
    sim.run(2.0);
    assert!(progress.is_sorted() && progress[0] < 0.3 && progress[progress.len() - 1] > 0.7, "{progress:?}");
    let frame = sim.players[0].frame();
    assert_eq!((&frame.rules.arena, frame.world.players.len()), (&sim.host.rules().arena, 128));
    assert!(sim.wiretap.unwrap().iter().all(|datagram| datagram.bytes.len() <= MAX_DATAGRAM));
}
