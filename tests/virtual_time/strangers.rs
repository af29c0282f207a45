//! What somebody with no place in the match, or with a view of the wire, can do: nothing.

use std::net::SocketAddr;

use glam::Vec2;
use hindsight::lab::feel::Duel;
use hindsight::lab::sim::Sim;
use hindsight::session::{Greeting, HostReport, protocol};
use hindsight_netcode::link::handshake::{REQUEST_SIZE, Step};
use hindsight_netcode::link::{LinkEvent, Protocol};
use hindsight_netcode::{Captured, HOST_ADDRESS, Link, Reason};

use crate::common::*;

fn stranger(index: u32) -> SocketAddr {
    ([203, 0, 113, (index % 250) as u8], 1000 + (index % 500) as u16).into()
}

fn contains(haystack: &[u8], needle: &[u8]) -> bool {
    haystack.windows(needle.len()).any(|window| window == needle)
}

#[test]
fn an_address_that_has_not_proved_itself_gets_no_more_than_it_sent() {
    let mut sim = Sim::new(config());
    let mut answered = 0;
    for index in 0..3000 {
        let padding = &[0; 300][..index as usize % 300];
        let attempt = [index as u8; 8];
        let steps = [
            Step::Hello { padding },
            Step::Search { padding },
            Step::Offer { cookie: [7; 16], spake: padding },
            Step::Confirm { noise: padding },
        ];
        for (step, version) in steps.iter().flat_map(|step| [(step, protocol().version), (step, 999)]) {
            let request = Protocol { version, ..protocol() }.write(attempt, step);
            sim.host.transport_mut().handle_datagram(stranger(index), &request, 0.0);
            let answer: usize =
                std::iter::from_fn(|| sim.host.transport_mut().poll_datagram()).map(|(_, bytes)| bytes.len()).sum();
            assert!(answer <= request.len());
            answered += usize::from(answer > 0);
        }
    }
    assert!(answered > 0);
}

#[test]
fn a_search_is_answered_on_the_lan_and_not_from_the_internet() {
    let mut sim = Sim::new(config());
    for (from, is_answered) in [(([192, 168, 1, 9], 5).into(), true), (stranger(1), false)] {
        sim.host.transport_mut().handle_datagram(
            from,
            &protocol().write([0; 8], &Step::Search { padding: &[0; REQUEST_SIZE] }),
            0.0,
        );
        assert_eq!(sim.host.transport_mut().poll_datagram().is_some(), is_answered);
    }
}

#[test]
fn two_players_keep_their_figures_under_ten_thousand_junk_datagrams_a_second() {
    let mut duel = settled_duel(Duel::config(1), Link::WIFI);
    let mut dice = fastrand::Rng::with_seed(1);
    let figures = duel.measure_with(10.0, |sim| {
        for _ in 0..40 {
            let mut bytes = Vec::from_iter((0..dice.usize(1..200)).map(|_| dice.u8(..)));
            bytes[0] %= 4;
            sim.send(Captured { from: stranger(dice.u32(..)), to: HOST_ADDRESS, bytes });
        }
    });
    assert_smooth_and_true(figures, 40.0);
    assert_eq!(duel.sim.host.transport().peer_addresses().len(), 2);
}

#[test]
fn one_address_that_joins_and_leaves_again_and_again_is_slowed_to_once_a_second() {
    let mut sim = Sim::new(config());
    for port in 1..=100 {
        sim.guests.clear();
        sim.join("", Link::LAN);
        sim.guests[0].address = ([198, 51, 100, 1], port).into();
        sim.run(0.05);
        sim.guests[0].transport_mut().close();
        sim.run(0.02);
    }
    let joins = sim.host.reports.iter().filter(|report| matches!(report, HostReport::Joined { .. })).count();
    assert!((12..=20).contains(&joins), "{joins}");
}

#[test]
fn one_address_gets_about_one_guess_at_the_password_a_second() {
    let mut config = config();
    config.password = "sesame".into();
    let mut sim = Sim::new(config);
    for port in 1..=100 {
        let player = sim.add(LocalPlayer::new(&Greeting::new(""), &format!("guess {port}")), Link::LAN);
        sim.guests[player].address = ([198, 51, 100, 1], port).into();
    }
    sim.run(5.0);
    let guesses = sim.guests.iter().filter(|player| player.ended() == Some(Reason::WrongPassword)).count();
    assert!((12..=17).contains(&guesses), "{guesses}");
}

#[test]
fn a_client_with_a_password_does_not_join_a_host_that_has_none() {
    let mut sim = Sim::new(config());
    sim.add(LocalPlayer::new(&Greeting::new(""), "sesame"), Link::LAN);
    sim.run(1.0);
    assert_eq!(sim.guests[0].ended(), Some(Reason::NoPassword));
}

#[test]
fn the_wire_shows_no_password_name_or_chat() {
    let mut config = config();
    config.password = "open sesame".into();
    let mut sim = Sim::new(config);
    sim.capture = Some(Vec::new());
    sim.join("Scheherazade", Link::LAN);
    sim.run(1.0);
    sim.guests[0].chat("a thousand nights");
    assert!(!effects(&mut sim, 0, 1.0).is_empty());
    for datagram in sim.capture.take().unwrap() {
        assert!(
            !["sesame", "Scheherazade", "thousand"].iter().any(|secret| contains(&datagram.bytes, secret.as_bytes()))
        );
    }
}

#[test]
fn nothing_that_a_player_decrypts_has_another_player_s_address() {
    let mut sim = standing(config(), Link::LAN, &[[10.0, 10.0], [20.0, 20.0]]);
    let mut curious = sim.guests.remove(1);
    let mut heard = Vec::new();
    sim.join("Newcomer", Link::LAN);
    sim.guests[0].chat("hello");
    for _ in 0..100 {
        sim.capture = Some(Vec::new());
        sim.run(0.01);
        let transport = curious.transport_mut();
        transport.set_time(sim.now);
        for it in sim.capture.iter().flatten() {
            transport.handle_datagram(HOST_ADDRESS, &it.bytes, sim.now);
        }
        transport.update();
        while let Some((_, LinkEvent::Received { bytes, .. })) = transport.poll_event() {
            heard.extend(bytes);
        }
    }
    assert!(contains(&heard, b"Newcomer") && contains(&heard, b"hello"));
    assert!(!contains(&heard, &[198, 18, 0]) && !contains(&heard, b"198.18"));
}

#[test]
fn replayed_altered_and_misdirected_datagrams_change_nothing() {
    let play = |is_attacked: bool| {
        let mut sim = Sim::new(config());
        let mut dice = fastrand::Rng::with_seed(1);
        let mut recorded = Vec::<Captured>::new();
        sim.capture = Some(Vec::new());
        sim.join("A", Link::PERFECT);
        sim.join("B", Link::PERFECT);
        for step in 0..400 {
            run_towards(&mut sim, 0, Vec2::from_angle((step / 20) as f32));
            sim.run(0.02);
            recorded.append(sim.capture.as_mut().unwrap());
            for _ in (0..10).filter(|_| is_attacked) {
                let mut copy = recorded[dice.usize(..recorded.len())].clone();
                let place = dice.usize(..copy.bytes.len());
                match dice.u8(..4) {
                    0 => copy.bytes[place] ^= 1 << dice.u8(..8),
                    1 => copy.bytes[0] ^= 3,
                    2 => copy.from = stranger(1),
                    _ => {}
                }
                sim.send(copy);
            }
            sim.capture = Some(Vec::new());
            sim.run(0.001);
            sim.capture.as_mut().unwrap().retain(|datagram| datagram.from == HOST_ADDRESS);
            assert!(sim.capture.iter().flatten().all(|sent| sent.to != stranger(1) || sent.bytes[0] == 0xFF));
        }
        assert!(
            sim.guests
                .iter()
                .all(|player| player.ended().is_none() && player.last_frame.as_ref().unwrap().net.corrections == 0)
        );
        (sim.host.roster().len(), truth(&mut sim, 0).position)
    };
    let (players, place) = play(true);
    let (players_in_peace, place_in_peace) = play(false);
    assert!(players == players_in_peace && place.distance(place_in_peace) < 0.5, "{place} {place_in_peace}");
}

#[test]
fn passing_on_copies_faster_than_the_player_does_not_take_their_snapshots() {
    let mut sim = standing(config(), Link::PERFECT, &[[10.0, 10.0]]);
    let mut player = sim.guests.remove(0);
    for step in 1..=500 {
        let now = sim.now + 0.004 * f64::from(step);
        player.transport_mut().set_time(now);
        player.advance();
        sim.host.transport_mut().set_time(now);
        while let Some((_, bytes)) = player.transport_mut().poll_datagram() {
            for from in [stranger(1), player.address] {
                sim.host.transport_mut().handle_datagram(from, &bytes, now);
            }
        }
        sim.host.advance();
        while let Some((to, bytes)) = sim.host.transport_mut().poll_datagram() {
            assert_eq!(to, player.address);
            player.transport_mut().handle_datagram(HOST_ADDRESS, &bytes, now);
        }
    }
    assert!(player.draw().unwrap().net.silence < 0.05);
}
