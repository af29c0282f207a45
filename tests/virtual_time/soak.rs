//! Sixteen players who join, leave and change links: five minutes, or `HINDSIGHT_SOAK_MINUTES`.

use hindsight::arena::{Bot, Skill};
use hindsight::lab::sim::Sim;
use hindsight::session::MatchConfig;
use hindsight_netcode::{Endpoint, Link};

#[test]
fn no_queue_grows_in_a_long_and_restless_match() {
    let minutes: u32 = std::env::var("HINDSIGHT_SOAK_MINUTES").map_or(5, |minutes| minutes.parse().unwrap());
    let mut config = MatchConfig::new(hindsight::maps::built_in("arcade"), 1);
    config.setup.rotates = true;
    config.setup.max_players = 24;
    config.rules.terms.time_limit = 70;
    let mut sim = Sim::new(config);
    let mut dice = fastrand::Rng::with_seed(1);
    let mut rounds = 0;
    let links =
        [Link::LAN, Link::BROADBAND, Link::WIFI, Link::FAR, Link::AWFUL, Link { stall: 0.1, burst: 4.0, ..Link::WIFI }];

    for second in 0..60 * minutes {
        while sim.guests.len() < 16 {
            let player = sim.join(&format!("P{second}"), dice.choice(links).unwrap());
            sim.guests[player].autopilot = Some(Bot::new(Skill::Normal, dice.u64(..)));
            sim.guests[player].fps = 30.0;
        }
        let chosen = dice.usize(..16);
        match dice.u8(..8) {
            0 => drop(sim.guests.remove(chosen)),
            1 => sim.guests[chosen].transport_mut().close(),
            2 => sim.guests[chosen].chat("still here"),
            _ => sim.guests[chosen].set_link(dice.choice(links).unwrap()),
        }
        sim.run(1.0);
        sim.guests.retain(|player| player.ended() != Some(hindsight_netcode::Reason::Quit));
        rounds += sim
            .host
            .reports
            .drain(..)
            .filter(|report| matches!(report, hindsight::session::HostReport::RoundBegan { .. }))
            .count();

        let host = &sim.host.host;
        let transport = sim.host.transport();
        assert!(host.history().iter().len() <= 181 && host.world().rockets.len() < 30);
        let unsent: usize = host.players().into_iter().map(|id| host.link_stats(id).map_or(0, |it| it.unsent)).sum();
        assert!(transport.peer_addresses().len() < 40 && unsent < 100_000);
        assert!(sim.host.roster().len() <= 24);
        for player in &mut sim.guests {
            assert_eq!(player.ended(), None, "second {second}");
            player.reports.clear();
            let snapshots = player.guest.snapshots().map_or(0, |snapshots| snapshots.iter().len());
            assert!(player.guest.pending_inputs().count() < 240 && snapshots <= 152, "second {second}");
        }
    }
    assert!(rounds >= 3);
}
