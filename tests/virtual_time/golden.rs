//! Fails when what the shooter sends, or its shared step, changes and its version does not.

use glam::Vec2;
use hindsight::arena::*;
use hindsight::session::*;
use hindsight_netcode::{Game, PlayerId, Tick, TickRate, wire};

use crate::common::*;

/// The hash of the samples in each version, from the second. Add to it, and never change an entry.
const RELEASED: &[u32] = &[0xeaa6_e9ab];

/// Three players who run, dash and fire about a wall and a pickup, as each tick would be sent.
fn play(rules: &Rules) -> Vec<u8> {
    let player = |id| Player {
        id: PlayerId(id),
        position: Vec2::new(12.0, 3.0 * f32::from(id)),
        health: 40,
        ..Player::default()
    };
    let rocket = Rocket { weapon: Weapon::Rocket, fired_at: Tick(0), burst: Some(Vec2::ONE), ..Rocket::default() };
    let mut world = World { players: (1..=3).map(player).collect(), ..rules.empty_world() };
    let mut sent = Vec::new();
    for tick in 1..600 {
        let mut guess = world.clone();
        let id = PlayerId(1 + (tick / 20 % 3) as u16);
        let angle = Angle((tick / 20 * 9000) as u16);
        rules.steer(&mut world, id, Input { steer: Steer::of(angle.direction()), aim: Some(tick as u8) });
        for press in [Press::Dash(angle), Press::Fire(Weapon::Beam, angle, None)] {
            rules.press(&mut world, id, press, Tick(tick));
        }
        for world in [&mut world, &mut guess] {
            rules.step(world, Tick(tick));
        }
        world.rockets = vec![rocket; usize::from(tick % 100 == 0)];
        sent.extend(rules.encode(&world, &guess));
    }
    [sent, wire::encode(&world)].concat()
}

fn messages() -> Vec<u8> {
    let id = PlayerId(1);
    let place = Vec2::X;
    let hit_record = HitRecord {
        shooter: id,
        weapon: Weapon::Scatter,
        tick: Tick(2),
        rewound: 0.5,
        way: vec![place, -place],
        flight: 0.25,
        seen: vec![(id, place)],
    };
    let setup = Setup { match_id: [3; 8], ..Setup::default() };
    let news = [
        News::Setup(setup),
        News::Roster([(id, Member::default())].into()),
        News::Arrived(id, Member::default()),
        News::Left(id),
        News::Scores(Scores(
            [(id, Score { team: Some(Team::Blue), kills: 4, deaths: 5, points: 6, streak: 7, best_streak: 8 })].into(),
        )),
        News::Score(id, None),
        News::Kill(Kill { victim: id, killer: PlayerId(6), cause: Cause::Pit }),
        News::Pings(vec![(id, 7)]),
        News::Chat(None, "hello".into()),
        News::HitRecord(hit_record.clone()),
        News::LinkTooSlow,
        News::ShotFromOutside(hit_record),
        News::ModeEvent(ModeEvent::FlagTaken(Team::Blue, id)),
        News::Changed(id, Member::default()),
        News::Results(Results {
            award_winners: vec![AwardWinner { award: Award::Damage, player: id, figure: 9 }],
            ballot: vec!["d".into()],
            last_kill: None,
        }),
        News::TeamChat(id, "hello".into()),
        News::Password("sesame".into()),
        News::Rendezvous(Rendezvous {
            invite: Invite { host: [1; 32], secret: [2; 12], relay: "c".into() },
            certificates: vec![vec![3]],
        }),
    ];
    let requests = [
        Request::Chat("hello".into()),
        Request::Watch(true),
        Request::TeamChat("hello".into()),
        Request::Team(Team::Blue),
        Request::Ready(true),
        Request::Vote(2),
        Request::Follow(id),
    ];
    let presses = [Press::Fire(Weapon::Rocket, Angle(8), Some(place)), Press::Dash(Angle(9)), Press::Respawn];
    let greeting = Greeting { token: [10; 16], ..Greeting::new("Ada") };
    let advert = Advert {
        bid: Bid { succession: Some((true, 2)), lot: 3 },
        match_id: [11; 8],
        name: "a".into(),
        map: "b".into(),
        mode: Mode::Flags,
        people: 12,
        bots: 1,
        max_players: 13,
        has_password: true,
    };
    wire::encode(&(
        news.map(Message::FromHost),
        requests.map(Message::FromGuest),
        presses,
        Input::default(),
        greeting,
        advert,
    ))
}

#[test]
fn the_wire_and_the_step_are_those_of_the_version() {
    let mut layout = Layout::from((*arena_with(&[[16.0, 4.0, 2.0, 9.0]])).clone());
    layout.pickups.push(Pickup { item: Item::Health, position: Vec2::new(12.0, 6.0) });
    let arena = std::sync::Arc::new(layout.try_into().unwrap());
    let rules = Rules { arena, tick_rate: TickRate::new(120), terms: Terms::default() };
    let samples = [wire::encode(&rules), play(&rules), messages()].concat();
    let hash = samples.iter().fold(0_u32, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    assert!(
        RELEASED.len() + 1 == usize::from(Rules::VERSION) && RELEASED.last() == Some(&hash),
        "the wire or the step has changed: raise VERSION in session/game.rs, and add {hash:#x} to RELEASED"
    );
}
