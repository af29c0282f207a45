//! What only the server decides: damage, deaths, where players spawn, and when the round ends.

use glam::Vec2;
use hindsight_netcode::{Action, History, PlayerId};

use super::combat::{Combat, Evidence, Hit, Verdict};
use super::tuning::{DASH_TIME, LATEST_RESPAWN, MAX_HEALTH, RADIUS};
use super::units::{AIM_BITS, POSITION_STEPS, round_to};
use super::{Angle, Mode, Player, Press, Rules, Score, Scores, Shot, Steer, World, movement};

/// A spawn this far from every enemy is as good as any, which keeps spawns hard to predict and fights easy to find.
const SAFE_DISTANCE: f32 = 32.0 * RADIUS;

/// What one tick's judging has to tell the world outside.
#[derive(Default)]
pub struct Rulings {
    pub verdicts: Vec<Verdict>,
    pub wounds: Vec<Wound>,
}

pub struct Wound {
    pub victim: PlayerId,
    pub is_fatal: bool,
    pub evidence: Evidence,
}

pub struct Referee {
    pub scores: Scores,
    /// Those who cannot see yet, and so cannot be hurt.
    pub blind: Vec<PlayerId>,
    combat: Combat,
    dice: fastrand::Rng,
}

impl Referee {
    pub fn new(seed: u64) -> Self {
        Self {
            scores: Scores::default(),
            blind: Vec::new(),
            combat: Combat::default(),
            dice: fastrand::Rng::with_seed(seed),
        }
    }

    pub fn judge(&mut self, world: &mut World, actions: &[Action<Rules>], history: &History<Rules>) -> Rulings {
        let rules = history.game;
        // Every shot is judged before any does harm, so two in the same tick both count.
        actions.iter().for_each(|action| self.combat.shoot(world, action, history));
        self.combat.fly_rockets(world, history);
        let tick = world.tick;
        let hits =
            self.combat.hits.extract_if(.., |hit| hit.due <= tick).filter(|hit| !self.blind.contains(&hit.victim));
        let wounds = Vec::from_iter(hits.filter_map(|hit| harm(rules, world, hit)));
        for wound in wounds.iter().filter(|wound| wound.is_fatal) {
            self.scores.record_kill(wound.victim, wound.evidence.shooter);
        }

        let has_asked = |id| actions.iter().any(|action| action.player == id && action.press == Press::Respawn);
        for place in 0..world.players.len() {
            let player = &world.players[place];
            let has_waited = || world.tick - player.died_at >= rules.tick_rate.ticks(LATEST_RESPAWN);
            if !player.is_alive() && (has_waited() || has_asked(player.id)) {
                world.players[place] = self.spawn(rules, world, player);
            }
        }
        let (leader, best) = self.scores.leader().unwrap_or_default();
        world.round.leader = leader;
        if !world.round.is_over() && is_decided(rules, world, best) {
            world.round.over_for = 1;
        }
        Rulings { verdicts: std::mem::take(&mut self.combat.verdicts), wounds }
    }

    /// Gives a player their place in the scores, with a team if they need one and have none.
    pub fn enrol(&mut self, rules: &Rules, id: PlayerId, mut score: Score) -> Score {
        score.team = score.team.or(Some(self.scores.smaller_team())).filter(|_| rules.terms.mode == Mode::Teams);
        self.scores.0.insert(id, score);
        score
    }

    /// Puts an enrolled player in play. One who comes back gets the `body` that they left, with every wait begun anew.
    pub fn enter(&mut self, rules: &Rules, world: &mut World, id: PlayerId, body: Option<Player>) {
        let Some(Score { team, .. }) = self.scores.of(id).filter(|_| world.player(id).is_none()) else { return };
        let player = match body {
            Some(body) => Player {
                id,
                team,
                velocity: Vec2::ZERO,
                steer: Steer::default(),
                shot: Shot { tick: world.tick, ..body.shot },
                dashed_at: body.dashed_at.max(world.tick - rules.tick_rate.ticks(DASH_TIME)),
                died_at: world.tick,
                ..body
            },
            None => self.spawn(rules, world, &Player { id, team, ..Player::default() }),
        };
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
        let Player { id, team, hits, .. } = *player;
        Player {
            position: round_to(spot, POSITION_STEPS),
            aim: Angle::of(rules.arena.size / 2.0 - spot).coarse(AIM_BITS),
            health: MAX_HEALTH,
            spawned_at: world.tick,
            ..Player { id, team, hits, ..Player::default() }
        }
    }
}

/// Applies a hit, unless its victim is gone or protected.
fn harm(rules: &Rules, world: &mut World, hit: Hit) -> Option<Wound> {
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
        victim.died_at = tick;
        victim.velocity = Vec2::ZERO;
    }
    if let Some(shooter) = world.player_mut(hit.evidence.shooter) {
        shooter.hits = shooter.hits.wrapping_add(1);
        if let Some(team) = shooter.team {
            let score = &mut world.round.team_scores[team as usize];
            *score = score.saturating_add(is_fatal.into());
        }
    }
    // A hit that was held back is dated by its harm, as the death is.
    let rewound = hit.evidence.rewound + rules.tick_rate.seconds(tick - hit.evidence.tick);
    Some(Wound { victim: hit.victim, is_fatal, evidence: Evidence { tick, rewound, ..hit.evidence } })
}

fn is_decided(rules: &Rules, world: &World, best: Score) -> bool {
    let best = match rules.terms.mode {
        Mode::Ffa => best.kills,
        Mode::Teams => world.round.team_scores.into_iter().fold(0, u16::max),
    };
    let has_winner = rules.terms.score_limit > 0 && best >= rules.terms.score_limit;
    !rules.terms.practice && (has_winner || rules.time_left(world) == Some(0.0))
}
