//! Properties of every decoder: what was encoded comes back, and nothing else does harm.

use glam::Vec2;
use hindsight::game::{Arena, Controls, Layout, Rules, Wall};
use hindsight::netcode::messages::{InputMessage, SnapshotMessage};
use hindsight::netcode::{Game, PlayerId, Snapshot};
use hindsight::online::{ToGuest, ToHost};
use hindsight::runtime::address::Address;
use hindsight::runtime::input_lines;
use hindsight::runtime::sim::Sim;
use hindsight::session::{Advert, Greeting, GuestNote, HostNote};
use hindsight::transport::handshake::Step;
use hindsight::transport::{ConnectionId, Link, Reason};
use hindsight::{text, wire};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::common::*;
use crate::garbage::{self, Victim};

/// Mostly small bytes, which are likelier to be tags and lengths that lead somewhere.
fn bytes() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(prop_oneof![3 => 0..8_u8, 1 => any::<u8>()], 0..60)
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn bot_match() -> Sim {
    let mut config = config();
    (config.rules.arena, config.setup.bots) = (hindsight::maps::built_in("duel"), 8);
    Sim::new(config)
}

#[test]
fn every_world_of_a_match_survives_the_codec_against_any_baseline() {
    let (mut sim, mut dice) = (bot_match(), fastrand::Rng::with_seed(1));
    for _ in 0..3000 {
        sim.run(0.03);
        let (rules, history) = (sim.host.rules(), sim.host.host.server.history());
        let present = history.newest().unwrap();
        let baseline = history.at_or_before(present.tick - dice.i64(1..60)).filter(|_| dice.u8(..8) > 0);
        let mut expected = baseline.cloned().unwrap_or(Snapshot::empty(present.tick));
        expected.coast_to(rules, present.tick);
        assert_eq!(rules.decode(&rules.encode(&present.world, &expected), &expected).unwrap(), present.world);
    }
}

#[test]
fn a_damaged_snapshot_is_refused_or_is_a_world_that_can_be_played_on() {
    let mut sim = bot_match();
    sim.run(10.0);
    let (rules, present) = (sim.host.rules(), sim.host.host.server.present());
    let expected = Snapshot::empty(present.tick);
    let whole = rules.encode(&present.world, &expected);
    proptest!(seeded(3000), |(place in 0..whole.len(), flip: u8)| {
        let mut damaged = whole.clone();
        damaged[place] ^= flip;
        if let Ok(world) = rules.decode(&damaged, &expected) {
            let mut snapshot = Snapshot { tick: present.tick, world };
            snapshot.coast_to(rules, present.tick + 3);
            prop_assert!(snapshot.world.players.iter().all(|player| player.position.is_finite()));
        }
    });
}

#[test]
fn a_hostile_host_s_map_or_length_is_refused() {
    let good = Layout::from((*arena_with(&[])).clone());
    let everywhere = Wall { min: Vec2::ZERO, max: Vec2::splat(2000.0) };
    for bad in [
        Layout { size: Vec2::splat(f32::NAN), ..good.clone() },
        Layout { size: Vec2::splat(1e9), ..good.clone() },
        Layout { spawns: Vec::new(), ..good.clone() },
        Layout { spawns: vec![Vec2::NAN], ..good.clone() },
        Layout { size: everywhere.max, walls: vec![everywhere; 20_000], ..good.clone() },
    ] {
        assert!(wire::decode::<Arena>(&wire::encode(&bad)).is_err());
    }
    let mut sim = standing(config(), Link::LAN, &[[10.0, 10.0]]);
    sim.host.host.listener.send_message(ConnectionId(1), &vec![1; 2 << 20]);
    sim.run(0.1);
    assert_eq!(sim.players[0].guest.ended(), Some(Reason::Misbehaved));
}

#[test]
fn a_stream_of_new_games_is_refused_but_an_honest_host_may_restart_at_any_pace() {
    let mut sim = standing(config(), Link::LAN, &[[10.0, 10.0]]);
    (0..100).for_each(|_| sim.host.restart(sim.now));
    sim.run(1.0);
    assert!(sim.players[0].guest.ended().is_none() && sim.now - sim.players[0].frame().now < 0.1);

    let start = ToGuest::Start { game: sim.host.rules().clone(), you: PlayerId(1), first_tick: sim.host.world().tick };
    (0..100).for_each(|_| sim.host.host.listener.send_message(ConnectionId(1), &wire::encode(&start)));
    sim.run(0.1);
    assert_eq!(sim.players[0].guest.ended(), Some(Reason::Misbehaved));
}

#[test]
fn a_hostile_host_s_text_stays_text() {
    let mut sim = standing(config(), Link::LAN, &[[10.0, 10.0]]);
    let (nasty, mut rules) = ("\u{1b}]0;x\u{7}\u{202e}", sim.host.rules().clone());
    rules.arena =
        std::sync::Arc::new(Layout { name: nasty.into(), ..Layout::from((*rules.arena).clone()) }.try_into().unwrap());
    sim.host.start_round(rules.arena, sim.now);
    let member = hindsight::session::Member { name: nasty.into(), colour: 200, ..Default::default() };
    sim.host.host.broadcast_note(&wire::encode(&HostNote::Arrived(PlayerId(9), member)));
    sim.run(0.5);
    let frame = sim.players[0].frame();
    assert_eq!([frame.name(PlayerId(9)), &frame.rules.arena.name], ["]0;x"; 2]);
}

/// Whatever decodes is encoded again to no more bytes than it came from: no short input grows into a large value.
macro_rules! never_grows {
    ($bytes:expr, $($message:ty),+) => {
        $(if let Ok(message) = wire::decode::<$message>($bytes) {
            prop_assert!(wire::encode(&message).len() <= $bytes.len());
        })+
    };
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_message_decodes_to_more_than_was_sent(bytes in bytes(), length in 0..60_usize) {
        let bytes = &bytes[..length.min(bytes.len())];
        never_grows!(bytes, InputMessage<Rules>, SnapshotMessage, ToGuest<Rules>, ToHost, HostNote, GuestNote, Greeting, Advert, Step);
    }

    #[test]
    fn cleaned_text_is_short_printable_and_stays_as_it_is(words in any::<String>(), limit in 0..40_usize) {
        let clean = text::clean(&words, limit);
        prop_assert!(clean.chars().count() <= limit && !clean.chars().any(char::is_control));
        prop_assert_eq!(text::clean(&clean, limit), clean);
    }

    #[test]
    fn an_address_reads_back_as_it_is_shown(typed in "[ a1:.\\[\\]%]{0,12}") {
        if let Ok(address) = typed.parse::<Address>() {
            prop_assert_eq!(address.to_string().parse(), Ok(address));
        }
    }

    #[test]
    fn an_input_line_never_moves_faster_than_a_run(x: f64, y: f64) {
        let controls = input_lines::apply(&format!(r#"{{"move": [{x:e}, {y:e}], "aim": {x:e}}}"#), Controls::default()).unwrap().controls;
        prop_assert!(controls.movement.length() <= 1.0001);
    }

    #[test]
    fn garbage_at_any_layer_harms_neither_end(inputs in prop::collection::vec(bytes(), 3)) {
        for input in &inputs {
            garbage::fuzz(Victim::Server, input);
            garbage::fuzz(Victim::Client, input);
        }
    }
}
