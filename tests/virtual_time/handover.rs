//! A match that outlives its host.

use hindsight::game::Mode;
use hindsight::runtime::sim::Sim;
use hindsight::session::{Greeting, MatchHost, Record};
use hindsight::transport::Link;

use crate::common::*;

#[test]
fn a_new_host_carries_on_with_the_same_map_rules_clock_scores_and_teams() {
    let mut config = config();
    (config.rules.arena, config.rules.terms.mode, config.setup.bots) =
        (hindsight::maps::built_in("duel"), Mode::Teams, 3);
    let (mut sim, greetings) = (Sim::new(config), ["A", "B", "C"].map(Greeting::new));
    greetings.iter().for_each(|greeting| _ = sim.add(guest(greeting, ""), Link::WIFI));
    sim.run(30.0);
    (0..3).for_each(|player| truth(&mut sim, player).kills = 10 + player as u16);
    sim.run(0.5);
    sim.players[0].guest.watch(true);
    sim.run(0.5);
    sim.host_frozen_until = f64::MAX;
    sim.run(9.0);

    let handover = sim.players[1].guest.handover().unwrap();
    let mut next = Sim::new(crate::common::config());
    next.host = MatchHost::resume(handover.clone(), String::new(), 2, 0.0);
    // In another order, and with an impostor who knows only a name.
    greetings
        .iter()
        .rev()
        .chain([&Greeting::new("A")])
        .for_each(|greeting| _ = next.add(guest(greeting, ""), Link::LAN));
    next.run(0.2);

    let frame = next.players[0].frame();
    assert_eq!(
        (&frame.rules.arena, frame.rules.terms, frame.setup),
        (&handover.rules.arena, handover.rules.terms, handover.setup)
    );
    assert!((0..30).contains(&(frame.world.round.elapsed - handover.round.elapsed)));
    assert_eq!(frame.world.round.team_scores, handover.round.team_scores);
    for (member, record) in &handover.standings {
        let (&id, _) = frame.roster.iter().find(|(_, now)| now.claim == member.claim).unwrap();
        assert_eq!(Record::of(frame.world.player(id).unwrap()), *record);
    }
    assert_eq!((handover.standings.len(), truth(&mut next, 3).kills), (6, 0));
}
