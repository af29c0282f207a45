//! A modified client gains nothing. Here one writes its own input messages, inside a genuine connection.

use glam::Vec2;
use hindsight::arena::{Angle, Input, Press, Rules, Steer, Weapon};
use hindsight::lab::feel::Duel;
use hindsight::lab::sim::Sim;
use hindsight::session::MatchConfig;
use hindsight_netcode::link::{Channel, PeerId};
use hindsight_netcode::messages::{InputMessage, PressMessage, ViewMessage};
use hindsight_netcode::{Link, Machine, PlayerId, Tick, wire};

use crate::common::*;

/// Stands at the left of a match whose player 0 is honest.
struct Cheat {
    sim: Sim,
    client: Machine<LocalPlayer>,
    id: PlayerId,
    presses: u8,
}

impl Cheat {
    fn new(config: MatchConfig) -> Self {
        let mut sim = standing(config, Link::PERFECT, &[[60.0, 3.0], [5.0, 27.0]]);
        let client = sim.guests.remove(1);
        Self { id: client.guest.me().unwrap(), sim, client, presses: 0 }
    }

    fn now(&self) -> Tick {
        self.sim.host.world().tick
    }

    fn send(&mut self, tick: Tick, steer: [i8; 2], presses: Vec<PressMessage<Rules>>) {
        let runs = vec![(Input { steer: Steer(steer), aim: None }, 1)];
        let first_press = self.presses;
        self.presses = self.presses.wrapping_add(presses.len() as u8);
        let message =
            InputMessage::<Rules> { tick: tick.truncated(), ack: self.now().truncated(), runs, first_press, presses };
        let transport = self.client.transport_mut();
        transport.set_time(self.sim.now);
        transport.send(PeerId::HOST, Channel::Unreliable, &wire::encode(&message)).unwrap();
        while let Some((_, bytes)) = self.client.transport_mut().poll_datagram() {
            let now = self.sim.now;
            self.sim.host.transport_mut().handle_datagram(self.client.address, &bytes, now);
        }
    }

    fn idle(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.send(self.now() + 2, [0, 0], Vec::new());
            self.sim.run(1.0 / 120.0);
        }
    }

    /// Its mark is NaN, which the server has to ignore.
    fn shot_at(&self, place: Vec2, age: u16, view: Option<ViewMessage>) -> PressMessage<Rules> {
        PressMessage {
            press: Press::Fire(Weapon::Beam, Angle::of(place - Vec2::new(5.0, 27.0)), Some(Vec2::NAN)),
            age,
            view,
        }
    }
}

#[test]
fn sending_ten_times_too_fast_is_no_faster() {
    for ticks_a_message in [0, 1] {
        let mut cheat = Cheat::new(Duel::config(1));
        let mut claimed = cheat.now();
        for _ in 0..2400 {
            claimed = (claimed + ticks_a_message).max(cheat.now() + 2);
            let volley = (0..3).map(|age| cheat.shot_at(Vec2::ZERO, 20 * age, None)).collect();
            cheat.send(claimed, [31, 0], volley);
            cheat.sim.run(1.0 / 1200.0);
        }
        let travelled = cheat.sim.host.world().player(cheat.id).unwrap().position.x - 5.0;
        assert!((30.0..40.0).contains(&travelled), "{travelled}");
        assert!((1..=14).contains(&verdicts(&mut cheat.sim).len()));
    }
}

#[test]
fn a_view_older_than_the_link_explains_or_from_the_future_is_not_believed() {
    // How many ticks ago the target was where the shot goes, the claimed progress, and whether it may hit.
    for (age, progress, hits) in [(4, 0, true), (48, 0, false), (-60, 60 * 1024, false), (-25, 25 * 1024, false)] {
        let mut cheat = Cheat::new(Duel::config(1));
        run_towards(&mut cheat.sim, 0, Vec2::Y);
        cheat.idle(120);
        let place = truth(&mut cheat.sim, 0).position - Vec2::Y * age as f32 / 6.0;
        let view = ViewMessage { from_age: age.max(0) as u16, to_age: age.max(0) as u16, progress };
        cheat.send(cheat.now() + 2, [0, 0], vec![cheat.shot_at(place, 0, Some(view))]);
        cheat.idle(10);
        assert_eq!(verdicts(&mut cheat.sim)[0].hit.is_some(), hits, "{age}");
    }
}

#[test]
fn shots_cannot_be_backdated_or_saved_up_into_a_killing_volley() {
    for (silence, most_hits) in [(0.0, 1), (1.8, 4)] {
        let mut cheat = Cheat::new(config());
        cheat.idle(240);
        cheat.sim.run(silence);
        let volley = (0..12).rev().map(|shot| cheat.shot_at(Vec2::new(60.0, 3.0), 18 * shot, None)).collect();
        cheat.send(cheat.now() + 2, [0, 0], volley);
        cheat.idle(5);
        assert!((1..=most_hits).contains(&((100 - truth(&mut cheat.sim, 0).health) / 13)));
    }
}

#[test]
fn absurd_ticks_huge_moves_huge_counts_and_weapons_not_held_are_ignored() {
    let mut cheat = Cheat::new(config());
    cheat.send(cheat.now() + 2, [127, 0], Vec::new());
    cheat.send(cheat.now() + 30_000, [31, 0], Vec::new());
    cheat.send(cheat.now() - 30_000, [31, 0], Vec::new());
    cheat.send(cheat.now() + 5, [31, 0], (0..100).map(|_| cheat.shot_at(Vec2::ZERO, 0, None)).collect());
    cheat.presses = 0;
    cheat.send(
        cheat.now() + 5,
        [0, 0],
        vec![PressMessage { press: Press::Fire(Weapon::Rocket, Angle(0), None), age: 0, view: None }],
    );
    cheat.idle(20);
    let world = cheat.sim.host.world();
    assert!(world.player(cheat.id).unwrap().position.x == 5.0 && world.rockets.is_empty());
    assert!(verdicts(&mut cheat.sim).is_empty());
}

#[test]
fn a_flood_of_chat_is_cut_to_a_few_lines() {
    let mut sim = standing(config(), Link::LAN, &[[10.0, 10.0], [20.0, 20.0]]);
    for _ in 0..500 {
        sim.guests[1].chat("spam");
    }
    assert_eq!(effects(&mut sim, 0, 0.9).len(), 5);
}
