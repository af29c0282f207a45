//! Joining, leaving, vanishing and coming back.

use std::sync::Arc;

use glam::Vec2;
use hindsight::arena::{Layout, Shape};
use hindsight::lab::sim::Sim;
use hindsight::session::{Greeting, protocol};
use hindsight_netcode::link::{MAX_DATAGRAM, Protocol, Transport};
use hindsight_netcode::{HOST_ADDRESS, Link, Reason};

use crate::common::*;

fn time_to_join(sim: &mut Sim, link: Link) -> f64 {
    let player = sim.join("", link);
    let began = sim.now;
    while sim.guests[player].last_frame.is_none() {
        assert_eq!(sim.guests[player].ended(), None);
        sim.run(0.01);
    }
    sim.now - began
}

#[test]
fn joining_is_quick_on_a_lan_and_works_at_ten_percent_loss() {
    let mut sim = Sim::new(config());
    sim.run(1000.0);
    assert!(time_to_join(&mut sim, Link::LAN) < 0.1);
    for _ in 0..15 {
        assert!(time_to_join(&mut sim, Link::AWFUL) < 4.0);
    }
}

#[test]
fn each_refusal_has_its_own_reason() {
    let mut config = config();
    config.setup.max_players = 1;
    config.password = "sesame".into();
    let mut sim = standing(config, Link::LAN, &[[10.0, 10.0]]);
    for (password, link, reason) in [
        ("sesame", Link::LAN, Reason::Full),
        ("Sesame", Link::WIFI, Reason::WrongPassword),
        ("", Link::LAN, Reason::PasswordNeeded),
        ("sesame", CUT, Reason::NoAnswer),
    ] {
        let player = sim.add(LocalPlayer::new(&Greeting::new(""), password), link);
        sim.run(4.5);
        assert_eq!(sim.guests[player].ended(), Some(reason));
    }
    let mut newer = LocalPlayer::new(&Greeting::new(""), "");
    *newer.transport_mut() = Transport::for_guest(Protocol { version: 999, ..protocol() }, "", Vec::new()).unwrap();
    let player = sim.add(newer, Link::LAN);
    sim.run(0.1);
    assert_eq!(sim.guests[player].ended(), Some(Reason::OtherVersion { ours: 999, theirs: protocol().version }));
}

#[test]
fn of_several_addresses_the_one_that_answers_is_joined() {
    let mut sim = Sim::new(config());
    sim.join("", Link::LAN);
    sim.guests[0].transport_mut().dial(vec!["[::1]:27600".parse().unwrap(), HOST_ADDRESS]);
    sim.run(0.1);
    assert!(sim.frame(0).own().is_some());
}

#[test]
fn a_peer_that_quits_is_noticed_at_once() {
    let mut sim = standing(config(), Link::LAN, &[[10.0, 10.0], [20.0, 20.0]]);
    sim.guests[1].transport_mut().close();
    sim.run(0.08);
    assert_eq!((sim.frame(0).roster.len(), sim.frame(0).world.players.len()), (1, 1));
    sim.host.transport_mut().close();
    sim.run(0.02);
    assert_eq!(sim.guests[0].ended(), Some(Reason::HostEnded));
}

#[test]
fn a_player_who_vanishes_stops_is_gone_within_ten_seconds_and_leaves_nothing_to_the_next() {
    let mut config = config();
    config.setup.max_players = 2;
    let mut sim = standing(config, Link::LAN, &[[10.0, 10.0], [20.0, 20.0]]);
    change_score(&mut sim, 1, |score| score.kills = 5);
    run_towards(&mut sim, 1, Vec2::X);
    sim.run(0.5);
    let lost = sim.guests.pop().unwrap();
    sim.run(0.5);
    assert_eq!(sim.host.world().player(lost.guest.me().unwrap()).unwrap().velocity, Vec2::ZERO);
    sim.run(9.0);
    assert_eq!((sim.frame(0).roster.len(), sim.frame(0).net.corrections), (1, 1));

    sim.join("Next", Link::LAN);
    sim.guests[1].address = lost.address;
    sim.run(1.0);
    assert_eq!((score(&sim, 1).kills, truth(&mut sim, 1).velocity), (0, Vec2::ZERO));
    sim.host.frozen_until = f64::MAX;
    sim.run(9.0);
    assert_eq!(sim.guests[0].ended(), Some(Reason::TimedOut));
}

#[test]
fn names_are_cleaned_cut_and_made_unique_even_in_one_household() {
    let mut sim = Sim::new(config());
    for (port, name) in (1..).zip(["Ada", "ada", "A\u{202e}da\n", "", "server", "Ada", &"x".repeat(99)]) {
        let player = sim.join(name, Link::LAN);
        sim.guests[player].address = ([198, 51, 100, 1], port).into();
        sim.run(0.5);
    }
    let names = Vec::from_iter(sim.frame(0).roster.values().map(|member| member.name.as_str()));
    assert_eq!(names, ["Ada", "ada 2", "Ada 3", "Player", "server 2", "Ada 4", "xxxxxxxxxxxxxxxx"]);
}

#[test]
fn a_kicked_player_may_return_and_a_banned_address_may_not() {
    for (reason, afterwards) in [(Reason::Kicked, None), (Reason::Banned, Some(Reason::Banned))] {
        let mut sim = standing(config(), Link::LAN, &[[10.0, 10.0]]);
        let id = sim.id(0);
        sim.host.expel(id, reason);
        sim.run(0.1);
        sim.join("Other", Link::LAN);
        sim.guests[1].address = (sim.guests[0].address.ip(), 1234).into();
        sim.run(1.0);
        assert_eq!([0, 1].map(|player| sim.guests[player].ended()), [Some(reason), afterwards]);
    }
}

#[test]
fn one_who_joins_mid_round_sees_the_same_names_scores_pickups_and_clock() {
    let mut config = config();
    config.rules.arena = hindsight::maps::built_in("arcade");
    config.setup.bots = 6;
    let mut sim = Sim::new(config);
    sim.join("Early", Link::LAN);
    sim.run(40.0);
    sim.join("Late", Link::AWFUL);
    sim.run(4.0);
    assert_eq!(sim.frame(0).roster.keys().len(), 8);
    assert!(sim.frame(0).roster.values().map(|it| &it.name).eq(sim.frame(1).roster.values().map(|it| &it.name)));
    let newest = sim.guests[1].guest.snapshots().unwrap().newest().unwrap();
    assert_eq!(newest.world, sim.host.host.history().get(newest.tick).unwrap().world);
    // Once the last kill has had time to reach both.
    sim.host.host.world_mut().round.over_for = 1;
    sim.run(3.0);
    assert!(sim.guests.iter().all(|player| *player.last_frame.as_ref().unwrap().scores == *sim.host.scores()));
    assert!(sim.host.scores().ranked()[0].1.kills > 0);
}

#[test]
fn a_huge_map_and_128_players_arrive_whole_at_ten_percent_loss_in_small_datagrams() {
    let pillar = |index: u32| Vec2::new((index % 100) as f32, (index / 100) as f32) * 10.0 + 4.0;
    let walls = (0..10_000).map(|index| Shape::Box { min: pillar(index), max: pillar(index) + 2.0 }).collect();
    let spawns = (0..128).map(|index| (pillar(index * 7) + 5.0).into()).collect();
    let mut config = config();
    config.rules.arena =
        Arc::new(Layout { size: Vec2::splat(1010.0), walls, spawns, ..Layout::default() }.try_into().unwrap());
    config.setup.bots = 128;
    config.setup.max_players = 128;
    let mut sim = Sim::new(config);
    let mut progress = Vec::new();
    sim.capture = Some(Vec::new());
    sim.join("", Link::new(100.0, 10.0, 10.0));
    while sim.guests[0].last_frame.is_none() && sim.now < 10.0 {
        sim.run(0.05);
        let download = sim.guests[0].guest.link_stats().download.filter(|(_, length)| *length > 8000);
        progress.extend(download.map(|(arrived, length)| arrived as f32 / length as f32));
    }
    sim.run(2.0);
    assert!(progress.is_sorted() && progress[0] < 0.3 && progress[progress.len() - 1] > 0.7, "{progress:?}");
    let frame = sim.frame(0);
    assert_eq!((&frame.rules.arena, frame.scores.0.len()), (&sim.host.rules().arena, 128));
    assert!(sim.capture.take().unwrap().iter().all(|datagram| datagram.bytes.len() <= MAX_DATAGRAM));
}
