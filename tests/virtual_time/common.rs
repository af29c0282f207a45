//! Short ways to set a scene.

use std::sync::Arc;

use glam::Vec2;
pub use hindsight::arena::ScoreLimit;
use hindsight::arena::{Aim, Arena, Controls, Layout, Player, Score, Shape, Verdict};
use hindsight::lab::feel::{Duel, Figures};
use hindsight::lab::sim::Sim;
pub use hindsight::session::LocalPlayer;
use hindsight::session::{Effect, HostReport, MatchConfig};
pub use hindsight_netcode::Endpoint;
use hindsight_netcode::Link;

pub const SLOW: Link = Link::new(200.0, 0.0, 0.0);
pub const CUT: Link = Link::new(0.0, 0.0, 100.0);

/// A real match on the map with no walls, with no limits.
pub fn config() -> MatchConfig {
    let mut config = MatchConfig::new(hindsight::maps::built_in("open"), 1);
    config.rules.terms.score_limit = ScoreLimit::NONE;
    config.rules.terms.time_limit = 0;
    config
}

pub fn arena_with(walls: &[[f32; 4]]) -> Arc<Arena> {
    let walls =
        walls.iter().map(|&[x, y, w, h]| Shape::Box { min: Vec2::new(x, y), max: Vec2::new(x + w, y + h) }).collect();
    let spawns = vec![Vec2::new(62.0, 27.0).into(), Vec2::new(16.0, 27.0).into()];
    Arc::new(Layout { size: Vec2::new(96.0, 54.0), walls, spawns, ..Layout::default() }.try_into().unwrap())
}

/// Players who have joined, lost their spawn protection, and stand at `places`.
pub fn standing(config: MatchConfig, link: Link, places: &[[f32; 2]]) -> Sim {
    let mut sim = Sim::new(config);
    for index in 0..places.len() {
        sim.join(&format!("P{index}"), link);
    }
    sim.run(3.0);
    while sim.guests.iter().any(|player| player.last_frame.is_none() && player.ended().is_none()) {
        sim.run(0.5);
    }
    for (index, &place) in places.iter().enumerate() {
        truth(&mut sim, index).position = place.into();
    }
    sim.run(2.0);
    sim
}

pub fn score(sim: &Sim, player: usize) -> Score {
    sim.host.scores().of(sim.id(player)).expect("the player is not watching")
}

pub fn change_score(sim: &mut Sim, player: usize, change: impl FnOnce(&mut Score)) {
    let id = sim.id(player);
    let mut score = score(sim, player);
    change(&mut score);
    sim.host.set_score(id, score);
}

/// Changes some of what a player holds.
pub fn hold(sim: &mut Sim, player: usize, change: impl FnOnce(Controls) -> Controls) {
    let controls = change(sim.guests[player].controls());
    sim.guests[player].set_controls(controls);
}

/// The server's copy of a player.
pub fn truth(sim: &mut Sim, player: usize) -> &mut Player {
    let id = sim.id(player);
    sim.host.host.world_mut().player_mut(id).expect("the player is in the world")
}

/// Where `viewer` draws `player`.
pub fn seen(sim: &Sim, viewer: usize, player: usize) -> Vec2 {
    sim.frame(viewer).position(sim.id(player)).expect("the player is drawn")
}

pub fn run_towards(sim: &mut Sim, player: usize, movement: Vec2) {
    hold(sim, player, |held| Controls { movement, ..held });
}

/// A click that is over before the next tick.
pub fn click(sim: &mut Sim, player: usize, at: Vec2) {
    for fire in [true, false] {
        hold(sim, player, |held| Controls { aim: Aim::At(at), fire, ..held });
    }
}

pub fn shoot(sim: &mut Sim, player: usize, target: usize) {
    click(sim, player, seen(sim, player, target));
}

pub fn dash(sim: &mut Sim, player: usize) {
    for dash in [true, false] {
        hold(sim, player, |held| Controls { dash, ..held });
    }
}

/// Those since the last call.
pub fn verdicts(sim: &mut Sim) -> Vec<Verdict> {
    let verdict = |report| if let HostReport::Verdict { verdict, .. } = report { Some(verdict) } else { None };
    sim.host.reports.drain(..).filter_map(verdict).collect()
}

/// Runs on, and returns all that one player is shown meanwhile.
pub fn effects(sim: &mut Sim, player: usize, seconds: f64) -> Vec<Effect> {
    let mut effects = Vec::new();
    sim.run_with(seconds, |sim, drawer| {
        effects.extend(sim.frame(drawer).effects.iter().filter(|_| drawer == player).cloned());
    });
    effects
}

/// A runner and a watcher who have had time to learn their link.
pub fn settled_duel(config: MatchConfig, link: Link) -> Duel {
    let seed = config.seed;
    let mut duel = Duel::new(Sim::new(config), link, seed);
    duel.play(8.0);
    duel
}

#[track_caller]
pub fn assert_smooth_and_true(figures: Figures, most_delay_ms: f64) {
    let is_smooth = figures.own_hitch_pct <= 0.5 && figures.remote_hitch_pct <= 0.5 && figures.remote_error_p99 <= 0.1;
    assert!(is_smooth && figures.disputed_shots == 0 && figures.shots > 0, "{figures:?}");
    assert!(figures.added_delay_ms <= most_delay_ms, "over {most_delay_ms} ms: {figures:?}");
}
