//! A match that outlives its host.

use hindsight::arena::Mode;
use hindsight::lab::sim::Sim;
use hindsight::session::{Greeting, Match, Message, News};
use hindsight_netcode::Link;

use crate::common::*;

#[test]
fn a_new_host_carries_on_with_the_same_map_rules_clock_scores_and_teams() {
    let mut config = config();
    (config.rules.arena, config.rules.terms.mode, config.setup.bots) =
        (hindsight::maps::built_in("duel"), Mode::Teams, 3);
    let (mut sim, greetings) = (Sim::new(config), ["A", "B", "C"].map(Greeting::new));
    greetings.iter().for_each(|greeting| _ = sim.add(LocalPlayer::new(greeting, ""), Link::WIFI));
    sim.run(30.0);
    for player in 0..3 {
        score(&mut sim, player).kills = 10 + player as u16;
    }
    let scores = Message::FromHost(News::Scores(sim.host.scores().clone()));
    sim.host.host.broadcast(&scores).unwrap();
    sim.run(0.5);
    sim.guests[0].watch(true);
    sim.run(0.5);
    sim.host.frozen_until = f64::MAX;
    sim.run(9.0);

    let handover = sim.guests[1].handover().unwrap();
    let mut next = Sim::new(crate::common::config());
    *next.host = Match::resume(handover.clone(), String::new(), 2);
    // In another order, and with an impostor who knows only a name.
    greetings
        .iter()
        .rev()
        .chain([&Greeting::new("A")])
        .for_each(|greeting| _ = next.add(LocalPlayer::new(greeting, ""), Link::LAN));
    next.run(0.2);

    let frame = next.frame(0);
    assert_eq!(
        (&frame.rules.arena, frame.rules.terms, frame.setup),
        (&handover.rules.arena, handover.rules.terms, handover.setup)
    );
    assert!((0..30).contains(&(frame.world.round.elapsed - handover.round.elapsed)));
    assert_eq!(frame.world.round.team_scores, handover.round.team_scores);
    for (member, record) in &handover.standings {
        let (&id, _) = frame.roster.iter().find(|(_, now)| now.claim == member.claim).unwrap();
        assert_eq!(frame.scores.of(id), Some(*record));
    }
    assert_eq!((handover.standings.len(), score(&mut next, 3).kills), (6, 0));
}
