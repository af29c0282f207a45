//! Sixteen players who join, leave and change links: five minutes, or `HINDSIGHT_SOAK_MINUTES`.

use hindsight::game::{Bot, Skill};
use hindsight::runtime::sim::Sim;
use hindsight::session::HostConfig;
use hindsight::transport::{Endpoint, Link};

#[test]
fn no_queue_grows_in_a_long_and_restless_match() {
    let minutes: u32 = std::env::var("HINDSIGHT_SOAK_MINUTES").map_or(5, |minutes| minutes.parse().unwrap());
    let mut config = HostConfig::new(hindsight::maps::built_in("arcade"), 1);
    (config.setup.rotates, config.setup.max_players) = (true, 24);
    config.rules.terms.time_limit = 70;
    let (mut sim, mut dice, mut rounds) = (Sim::new(config), fastrand::Rng::with_seed(1), 0);
    let links =
        [Link::LAN, Link::BROADBAND, Link::WIFI, Link::FAR, Link::AWFUL, Link { stall: 0.1, burst: 4.0, ..Link::WIFI }];

    for second in 0..60 * minutes {
        while sim.players.len() < 16 {
            let player = sim.join(&format!("P{second}"), dice.choice(links).unwrap());
            (sim.players[player].guest.autopilot, sim.players[player].fps) =
                (Some(Bot::new(Skill::Normal, dice.u64(..))), 30.0);
        }
        let chosen = dice.usize(..16);
        match dice.u8(..8) {
            0 => drop(sim.players.remove(chosen)),
            1 => sim.players[chosen].guest.close(sim.now),
            2 => sim.players[chosen].guest.chat("still here"),
            _ => sim.players[chosen].set_link(dice.choice(links).unwrap()),
        }
        sim.run(1.0);
        sim.players.retain(|player| player.guest.ended() != Some(hindsight::transport::Reason::Quit));
        rounds += sim
            .host
            .reports
            .drain(..)
            .filter(|report| matches!(report, hindsight::session::HostReport::RoundBegan { .. }))
            .count();

        let (server, listener) = (&sim.host.host.server, &sim.host.host.listener);
        assert!(
            server.queued() < 24 * 50 && server.history().iter().len() <= 181 && sim.host.world().rockets.len() < 30
        );
        assert!(listener.remembered() < 64 && listener.backlog() < 100_000 && sim.host.roster().len() <= 24);
        for player in &mut sim.players {
            assert_eq!(player.guest.ended(), None, "second {second}");
            player.guest.reports.clear();
            let Some(client) = player.guest.guest.client() else { continue };
            let (prediction, snapshots) = (client.prediction(), client.snapshots().iter().len());
            assert!(
                prediction.inputs.len() < 240 && prediction.presses.len() < 16 && snapshots <= 151,
                "second {second}"
            );
        }
    }
    assert!(rounds >= 3);
}
