//! Links that are too narrow for the full rate, behind a deep queue, as homes have them.

use std::sync::Arc;

use glam::Vec2;
use hindsight::arena::{Arena, Bot, Layout, Shape, Skill};
use hindsight::lab::feel::percentile;
use hindsight::lab::sim::Sim;
use hindsight::maps;
use hindsight_netcode::{HOST_ADDRESS, Link};

use crate::common::*;

const WIDE: f64 = f64::INFINITY;

#[derive(Debug)]
struct Figures {
    /// The mean wait in both of the host's queues together.
    queue_ms: f64,
    dropped_pct: f64,
    /// How old the players' pictures are.
    age_p90_ms: f64,
    datagrams_to_each: f64,
}

/// Autopilots who all reach the host through one link, of 40 ms and these kilobits a second towards them and back.
fn fight(people: usize, bots: u8, map: &str, widths: [f64; 2], seed: u64) -> Sim {
    let mut config = config();
    config.rules.arena = maps::built_in(map);
    config.seed = seed;
    config.setup.bots = bots;
    config.setup.max_players = 128;
    let mut sim = Sim::new(config);
    set_widths(&mut sim, widths);
    for player in 0..people {
        join_autopilot(&mut sim, seed + player as u64);
        sim.run(0.2);
    }
    sim
}

fn join_autopilot(sim: &mut Sim, seed: u64) {
    let player = sim.join("", Link::PERFECT);
    sim.guests[player].autopilot = Some(Bot::new(Skill::Normal, seed));
    sim.guests[player].fps = 10.0;
}

fn set_widths(sim: &mut Sim, [up_kbit, down_kbit]: [f64; 2]) {
    sim.host.set_link(Link { up_kbit, down_kbit, ..Link::new(40.0, 0.0, 0.0) });
}

fn measure(sim: &mut Sim, seconds: f64) -> Figures {
    let before = sim.host.transport().emulator.queue_stats();
    let mut ages = Vec::new();
    sim.run_with(seconds, |sim, player| {
        let frame = sim.frame(player);
        ages.push(sim.now - frame.view.time(frame.rules.tick_rate));
    });
    assert!(sim.guests.iter().all(|player| player.ended().is_none()));
    let after = sim.host.transport().emulator.queue_stats();
    let offered = |way: usize| (after[way].offered - before[way].offered) as f64;
    let dropped = |way: usize| (after[way].dropped - before[way].dropped) as f64;
    let mean_wait = |way: usize| (after[way].waited - before[way].waited) / (offered(way) - dropped(way));
    Figures {
        queue_ms: 1000.0 * (mean_wait(0) + mean_wait(1)),
        dropped_pct: 100.0 * f64::max(dropped(0) / offered(0), dropped(1) / offered(1)),
        age_p90_ms: 1000.0 * percentile(ages.into_iter(), 0.9),
        datagrams_to_each: offered(0) / sim.guests.len() as f64 / seconds,
    }
}

#[track_caller]
fn assert_plays_well(sim: &mut Sim, most_age_ms: f64, case: &str) {
    let figures = measure(sim, 10.0);
    println!("{case}: {figures:.1?}");
    assert!(figures.queue_ms <= 50.0 && figures.dropped_pct <= 1.0, "{case}: {figures:?}");
    assert!(figures.age_p90_ms <= most_age_ms, "{case}: {figures:?}");
}

#[track_caller]
fn assert_full_rate_once_wide(sim: &mut Sim) {
    set_widths(sim, [WIDE; 2]);
    sim.run(6.0);
    let figures = measure(sim, 2.0);
    assert!(figures.datagrams_to_each >= 55.0, "{figures:?}");
}

#[test]
fn a_narrow_uplink_a_narrow_guest_and_a_crowd_get_a_short_queue_and_a_fresh_picture() {
    for seed in 1..=3 {
        for (case, people, bots, map, widths, most_age_ms) in [
            ("host", 16, 0, "arcade", [400.0, WIDE], 160.0),
            ("guest", 1, 15, "arcade", [48.0, 32.0], 160.0),
            ("crowd", 1, 127, "citadel", [128.0, WIDE], 200.0),
        ] {
            let mut sim = fight(people, bots, map, widths, seed);
            sim.run(8.0);
            assert_plays_well(&mut sim, most_age_ms, case);
            assert_full_rate_once_wide(&mut sim);
        }
    }
}

#[test]
fn snapshots_so_long_that_they_look_like_a_queue_are_not_taken_for_a_longer_way() {
    // In these, over a hundred players come into view at once.
    for seed in [10, 17] {
        let mut sim = fight(1, 127, "citadel", [128.0, WIDE], seed);
        sim.run(10.0);
        assert_plays_well(&mut sim, 200.0, "a thick crowd");
    }
}

#[test]
fn a_burst_of_other_traffic_is_over_in_three_seconds() {
    for seed in 1..=3 {
        let mut sim = fight(16, 0, "arcade", [1500.0, WIDE], seed);
        sim.run(5.0);
        let now = sim.now;
        sim.host.transport_mut().emulator.add_other_traffic(0.5, now);
        sim.run(3.0);
        assert_plays_well(&mut sim, 160.0, "burst");
    }
}

#[test]
fn random_widths_in_both_directions_that_change_in_mid_match_are_followed() {
    for seed in 0..8 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let people = dice.usize(1..=16);
        let mut sim = fight(people, 16 - people as u8, "arcade", [WIDE; 2], seed);
        for _ in 0..3 {
            // For each player, from what just carries the match to what nearly carries the full rate.
            let widths =
                [25.0 + 45.0 * dice.f64(), 16.0 + 16.0 * dice.f64()].map(|each| (each * people as f64).max(1.8 * each));
            set_widths(&mut sim, widths);
            sim.run(5.0);
            assert_plays_well(&mut sim, 160.0, &format!("seed {seed}, {people} people, {widths:.0?}"));
        }
        assert_full_rate_once_wide(&mut sim);
    }
}

#[test]
fn loss_jitter_and_stalls_on_a_wide_link_lower_nothing() {
    let stalling = Link { stall: 0.12, stall_every: 2.0, ..Link::new(60.0, 3.0, 0.0) };
    let mut sim = Sim::new(config());
    for link in
        [Link::WIFI, Link::FAR, Link::AWFUL, Link { burst: 4.0, ..Link::AWFUL }, Link::new(200.0, 60.0, 20.0), stalling]
    {
        sim.join("", link);
    }
    sim.run(5.0);
    for second in 0..300 {
        sim.capture = Some(Vec::new());
        sim.run(1.0);
        for player in &sim.guests {
            let sent = sim.capture.iter().flatten().filter(|datagram| datagram.to == player.address).count();
            assert!(sent >= 59, "{sent} in second {second} on {:?}", player.transport().emulator.link);
        }
    }
}

#[test]
fn a_host_is_told_while_its_uplink_is_the_limit_and_not_of_one_narrow_guest_among_many() {
    let mut sim = fight(6, 6, "arcade", [WIDE; 2], 1);
    sim.guests[3].set_link(Link { down_kbit: 30.0, ..Link::PERFECT });
    sim.run(10.0);
    assert_eq!(sim.host.link_warning(), None);
    let rates = Vec::from_iter((0..6).map(|player| sim.frame(player).net.timing.snapshot_rate));
    assert!((15.0..45.0).contains(&rates[3]) && rates[2] > 55.0, "{rates:?}");

    set_widths(&mut sim, [200.0, WIDE]);
    sim.run(7.0);
    assert!(sim.host.link_warning().unwrap().starts_with("Your uplink is full"));
    set_widths(&mut sim, [WIDE; 2]);
    sim.run(12.0);
    assert_eq!(sim.host.link_warning(), None);
}

/// As many walls as a map may have, in no pattern.
fn huge_map() -> Arc<Arena> {
    let mut dice = fastrand::Rng::with_seed(1);
    let cell = |index: u32| Vec2::new((index % 160) as f32, (index / 160) as f32) * 12.0;
    let mut tiles = |most| 2.0 * Vec2::new(dice.u8(..most).into(), dice.u8(..most).into());
    let wall = |index| {
        let min = cell(index) + 4.0 + tiles(2);
        Shape::Box { min, max: min + 2.0 + tiles(2) }
    };
    let walls = (0..20_000).map(wall).collect();
    let spawns = (0..64).map(|index| (cell(3 * index) + 2.0).into()).collect();
    Arc::new(Layout { size: Vec2::splat(1940.0), walls, spawns, ..Layout::default() }.try_into().unwrap())
}

#[test]
fn a_huge_map_reaches_everybody_once_and_nobody_is_in_play_before_they_can_see() {
    let mut sim = fight(16, 0, "arcade", [1000.0, WIDE], 1);
    let map = huge_map();
    sim.run(3.0);
    sim.host.start_round(map.clone());
    let began = sim.now;
    while sim.host.world().players.len() < 16 {
        sim.run(0.1);
        assert!(sim.now - began < 30.0 && sim.guests.iter().all(|player| player.ended().is_none()));
        for player in 0..16 {
            let has_map = sim.guests[player].guest.game().unwrap().arena.size == map.size;
            assert!(has_map || sim.host.world().player(sim.id(player)).is_none());
        }
    }
    assert!(sim.guests.iter().all(|player| player.guest.game().unwrap().arena.size == map.size));
    println!("16 players had the map after {:.1} s", sim.now - began);

    sim.run(2.0);
    sim.capture = Some(Vec::new());
    sim.host.restart();
    sim.run(0.4);
    assert_eq!(sim.host.world().players.len(), 16);
    let sent: usize = sim.capture.iter().flatten().filter(|it| it.from == HOST_ADDRESS).map(|it| it.bytes.len()).sum();
    assert!(sent < 16 * 3000, "{sent}");
}

#[test]
fn a_newcomer_s_map_yields_to_those_who_play_and_a_slow_one_is_waited_for() {
    let mut sim = fight(6, 0, "arcade", [300.0, WIDE], 1);
    sim.host.start_round(huge_map());
    sim.run(40.0);
    sim.join("Newcomer", Link::PERFECT);
    sim.join("On a modem", Link { down_kbit: 8.0, ..Link::PERFECT });
    assert_plays_well(&mut sim, 160.0, "while two fetch the map");
    sim.run(170.0);
    assert_eq!(sim.host.world().players.len(), 8);
}

#[test]
fn a_crowd_that_joins_a_narrow_uplink_in_a_rush_plays_well_on_a_short_or_a_long_way() {
    for seed in 0..8 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let up_kbit = 250.0 + 200.0 * dice.f64();
        let lag_ms = [40.0, 250.0][seed as usize % 2];
        let gap = 0.3 * dice.f64();
        let mut sim = fight(0, 0, "arcade", [WIDE; 2], seed);
        sim.host.set_link(Link { up_kbit, ..Link::new(lag_ms, 0.0, 0.0) });
        for player in 0..16 {
            join_autopilot(&mut sim, seed + player);
            sim.run(gap);
        }
        sim.run(10.0);
        let case = format!("{up_kbit:.0} kbit/s, {lag_ms} ms, {gap:.2} s apart");
        // A longer way costs its own delay, and as much again in rarer snapshots, since deltas grow with it.
        assert_plays_well(&mut sim, 160.0 + (lag_ms - 40.0) + (400.0 - up_kbit).max(0.0) / 2.0, &case);
    }
}

#[test]
fn a_narrow_guest_who_joins_a_crowd_is_not_flooded_and_not_hurt_before_they_can_see() {
    for (bots, map) in [(63, "arcade"), (127, "citadel")] {
        let mut sim = fight(0, bots, map, [48.0, 32.0], 1);
        sim.run(5.0);
        join_autopilot(&mut sim, 1);
        let began = sim.now;
        while sim.guests[0].last_frame.is_none() {
            sim.run(0.01);
            let own = sim.guests[0].guest.me().and_then(|me| sim.host.world().player(me));
            assert!(own.is_none_or(|own| own.health == 100));
        }
        println!("{map}: the first frame came after {:.1} s", sim.now - began);
        assert!(sim.now - began < 3.0);
        let figures = measure(&mut sim, 10.0);
        println!("{figures:.1?}");
        // So many in view are more than this link can carry well, but the picture keeps moving.
        assert!(figures.dropped_pct < 20.0 && figures.age_p90_ms < 2000.0, "{figures:?}");
    }
}
