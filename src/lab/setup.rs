//! Two players and their server, set up for a scene.

use std::sync::Arc;

use glam::Vec2;
use hindsight_netcode::{Endpoint, Link, Seconds, TickRate};

use super::{Recording, Scene, Script};
use crate::arena::tuning::MAX_HEALTH;
use crate::arena::{Arena, Layout, ScoreLimit, Shape, Terms, movement};
use crate::lab::sim::Sim;
use crate::session::MatchConfig;

pub const A: usize = 0;
pub const B: usize = 1;
pub const ARENA: Vec2 = Vec2::new(28.0, 36.0);
/// Time enough to join on the worst link that the lab allows.
const MAX_JOIN_TIME: Seconds = 30.0;
const OUTAGE: Seconds = 0.25;
const OUTAGE_EVERY: Seconds = 1.5;
/// Added to a hit's own, so that a shove can be seen from across the room.
const SHOVE: f32 = 65.0;

pub struct Lab {
    pub sim: Sim,
    pub links: [Link; 2],
    /// `None` for a player whom somebody drives.
    pub scripts: [Option<Script>; 2],
    /// Whether A's link drops everything for a moment, again and again.
    pub has_outages: bool,
}

impl Lab {
    /// Both players have joined, and their clocks have settled, when this returns: unless the links let nobody in.
    pub fn new(scene: &Scene, mut links: [Link; 2], tick_rate: TickRate, seed: u64) -> Self {
        let wall = Shape::Box { min: Vec2::new(11.0, 21.0), max: Vec2::new(ARENA.x, 23.0) };
        let layout = Layout {
            name: "lab".into(),
            size: ARENA,
            walls: vec![wall],
            spawns: vec![Vec2::splat(4.0).into()],
            ..Layout::default()
        };
        let mut config = MatchConfig::new(Arc::new(Arena::try_from(layout).expect("the lab's arena is valid")), seed);
        config.rules.terms =
            Terms { score_limit: ScoreLimit::NONE, time_limit: 0, practice: !scene.shots_shove, ..Terms::default() };
        config.rules.tick_rate = tick_rate;
        config.setup.snapshot_rate = scene.snapshot_rate;

        let mut sim = Sim::new(config);
        sim.host.reports_ticks = true;
        for (player, name) in [(A, "A"), (B, "B")] {
            sim.join(name, links[player]);
            while sim.guests[player].last_frame.is_none() && sim.now < MAX_JOIN_TIME {
                sim.run(0.1);
            }
        }
        for (player, script) in sim.host.host.world_mut().players.iter_mut().zip(scene.scripts) {
            player.position = script.start();
        }
        links[A].down_kbit = links[A].down_kbit.min(scene.down_kbit);
        let mut lab = Self { sim, links, scripts: scene.scripts.map(Some), has_outages: scene.has_outages };
        lab.run(2.0);
        lab
    }

    pub fn has_both_players(&self) -> bool {
        self.sim.guests.iter().all(|player| player.last_frame.is_some() && player.ended().is_none())
    }

    pub fn is_in_outage(&self) -> bool {
        self.has_outages && self.sim.now % OUTAGE_EVERY < OUTAGE
    }

    /// Where each input that the server has yet to acknowledge takes a player, starting from the newest snapshot.
    pub fn unacknowledged_path(&self, player: usize) -> Vec<Vec2> {
        let guest = &self.sim.guests[player].guest;
        let newest = guest.snapshots().and_then(|snapshots| snapshots.newest());
        let (Some(rules), Some(me), Some(newest)) = (guest.game(), guest.me(), newest) else { return Vec::new() };
        let mut world = newest.world.clone();
        let places = guest.pending_inputs().filter_map(|(tick, input)| {
            rules.steer(&mut world, me, input);
            rules.step(&mut world, tick);
            Some(world.player(me)?.position)
        });
        places.collect()
    }

    /// Where the two snapshots that a player's screen is blending have the other player.
    pub fn blended_places(&self, player: usize) -> Vec<Vec2> {
        let player = &self.sim.guests[player];
        let Some((snapshots, frame)) = player.guest.snapshots().zip(player.last_frame.as_ref()) else {
            return Vec::new();
        };
        let snapshots = [frame.view.from, frame.view.to].into_iter().filter_map(|tick| snapshots.get(tick));
        let everybody = snapshots.flat_map(|snapshot| snapshot.world.living());
        everybody.filter(|other| other.id != frame.me).map(|other| other.position).collect()
    }

    pub fn run(&mut self, seconds: Seconds) -> Recording {
        let mut recording = Recording::default();
        let end = self.sim.now + seconds;
        let scripts = self.scripts;
        while self.sim.now < end {
            let cut = Link { loss: 1.0, ..self.links[A] };
            let is_in_outage = self.is_in_outage();
            let links = [if is_in_outage { cut } else { self.links[A] }, self.links[B]];
            for (player, link) in self.sim.guests.iter_mut().zip(links) {
                player.set_link(link);
            }
            self.shove_instead_of_harm();

            self.sim.run_with((end - self.sim.now).min(0.005), |sim, player| {
                recording.take(sim, player);
                if let Some(script) = scripts[player] {
                    let controls = script.controls(sim.frame(player), sim.guests[player].controls());
                    sim.guests[player].set_controls(controls);
                }
                if player == A {
                    recording.is_pushing.push((sim.now, sim.guests[A].controls().movement != Vec2::ZERO));
                    recording.outages.extend(is_in_outage.then_some(sim.now));
                }
            });
        }
        recording
    }

    /// Nobody dies in the lab.
    fn shove_instead_of_harm(&mut self) {
        let world = self.sim.host.host.world_mut();
        for player in world.players.iter_mut().filter(|player| player.health < MAX_HEALTH) {
            player.health = MAX_HEALTH;
            let aside = player.steer.vector().perp().normalize_or(Vec2::NEG_Y);
            movement::knock_back(player, aside * SHOVE);
        }
    }
}
