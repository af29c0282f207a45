//! What only the server decides: damage, deaths, where players spawn, and when the round ends.

use glam::Vec2;

use super::combat::{Combat, Evidence, Hit, Verdict};
use super::tuning::{LATEST_RESPAWN, MAX_HEALTH, RADIUS, SHIELD_TIME};
use super::units::{POSITION_STEPS, round_to};
use super::{Angle, Mode, Player, Press, Rules, Team, World, movement};
use crate::netcode::PlayerId;
use crate::netcode::server::{Action, History};

/// A spawn this far from every enemy is as good as any, which keeps spawns hard to predict and fights easy to find.
const SAFE_DISTANCE: f32 = 32.0 * RADIUS;

/// What one tick's judging has to tell the world outside.
#[derive(Default)]
pub struct Rulings {
    pub verdicts: Vec<Verdict>,
    pub deaths: Vec<(PlayerId, Evidence)>,
}

pub struct Referee {
    combat: Combat,
    dice: fastrand::Rng,
}

impl Referee {
    pub fn new(seed: u64) -> Self {
        Self { combat: Combat::default(), dice: fastrand::Rng::with_seed(seed) }
    }

    pub fn judge(&mut self, world: &mut World, actions: &[Action<Rules>], history: &History<Rules>) -> Rulings {
        let rules = history.game;
        // Every shot is judged before any does harm, so two in the same tick both count.
        actions.iter().for_each(|action| self.combat.shoot(world, action, history));
        self.combat.fly_rockets(world, history);
        let deaths = self.combat.hits.drain(..).filter_map(|hit| harm(rules, world, hit)).collect();

        let has_asked = |id| actions.iter().any(|action| action.player == id && action.press == Press::Respawn);
        for place in 0..world.players.len() {
            let player = &world.players[place];
            let has_waited = || world.tick - player.died_at >= rules.tick_rate.ticks(LATEST_RESPAWN);
            if !player.is_alive() && (has_waited() || has_asked(player.id)) {
                world.players[place] = self.spawn(rules, world, player);
            }
        }
        if !world.round.is_over() && is_decided(rules, world) {
            world.round.over_for = 1;
        }
        Rulings { verdicts: std::mem::take(&mut self.combat.verdicts), deaths }
    }

    /// Puts a newcomer in play. `player` gives their id, their score, and any team that they had.
    ///
    /// One who comes back gets the `health` that they left with, and no protection.
    pub fn enter(&mut self, rules: &Rules, world: &mut World, mut player: Player, health: Option<u8>) {
        let size = |team| world.players.iter().filter(|other| other.team == Some(team)).count();
        let smaller = Team::ALL.into_iter().min_by_key(|&team| size(team));
        player.team = player.team.or(smaller).filter(|_| rules.terms.mode == Mode::Teams);
        player = self.spawn(rules, world, &player);
        if let Some(health) = health {
            let spawned_at = world.tick - rules.tick_rate.ticks(SHIELD_TIME);
            player = Player { health, spawned_at, died_at: world.tick, ..player };
        }
        world.players.push(player);
    }

    fn spawn(&mut self, rules: &Rules, world: &World, player: &Player) -> Player {
        // Team mates count for a little too, so that they do not land on each other.
        let safety = |spot: Vec2| {
            let weight = |other: &Player| if other.is_enemy_of(player) { 1.0 } else { 8.0 };
            world.living().map(|other| other.position.distance(spot) * weight(other)).fold(SAFE_DISTANCE, f32::min)
        };
        let rated = rules.arena.spawns.iter().map(|&spot| (safety(spot) + self.dice.f32(), spot));
        let (_, spot) = rated.max_by(|a, b| a.0.total_cmp(&b.0)).expect("an arena has a spawn");
        let Player { id, team, kills, deaths, hits, ping, .. } = *player;
        Player {
            position: round_to(spot, POSITION_STEPS),
            aim: Angle::of(rules.arena.size / 2.0 - spot).coarse(8),
            health: MAX_HEALTH,
            spawned_at: world.tick,
            ..Player { id, team, kills, deaths, hits, ping, ..Player::default() }
        }
    }
}

/// Applies a hit. If it kills, returns the victim and the evidence.
fn harm(rules: &Rules, world: &mut World, hit: Hit) -> Option<(PlayerId, Evidence)> {
    let (tick, is_harmless) = (world.tick, rules.terms.practice || world.round.is_over());
    let victim = world.player_mut(hit.victim).filter(|victim| victim.is_alive() && victim.spawned_at == hit.life)?;
    if !is_harmless {
        if victim.is_shielded(tick, rules.tick_rate) {
            return None;
        }
        victim.health = victim.health.saturating_sub(hit.damage);
        victim.hurt_by = hit.evidence.shooter;
        movement::knock(victim, hit.impulse);
    }
    let is_fatal = !victim.is_alive();
    if is_fatal {
        (victim.died_at, victim.velocity, victim.deaths) = (tick, Vec2::ZERO, victim.deaths.saturating_add(1));
    }
    if let Some(shooter) = world.player_mut(hit.evidence.shooter) {
        shooter.hits = shooter.hits.wrapping_add(1);
        shooter.kills = shooter.kills.saturating_add(is_fatal.into());
        if let Some(team) = shooter.team {
            let score = &mut world.round.team_scores[team as usize];
            *score = score.saturating_add(is_fatal.into());
        }
    }
    is_fatal.then_some((hit.victim, hit.evidence))
}

fn is_decided(rules: &Rules, world: &World) -> bool {
    let best = match rules.terms.mode {
        Mode::Ffa => world.players.iter().map(|player| player.kills).max(),
        Mode::Teams => world.round.team_scores.into_iter().max(),
    };
    let has_winner = rules.terms.score_limit > 0 && best >= Some(rules.terms.score_limit);
    !rules.terms.practice && (has_winner || rules.time_left(world) == Some(0.0))
}
