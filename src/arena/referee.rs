//! What only the server decides: damage, deaths, where players spawn, and when the round ends.

use std::collections::BTreeMap;

use glam::Vec2;
use hindsight_netcode::{Action, History, PlayerId, Tick};
use serde::{Deserialize, Serialize};

use super::combat::{Combat, Evidence, Hit, Verdict};
use super::spawning::spawn;
use super::tuning::{FALL_TIME, LATEST_RESPAWN, LEAP_TIME, RADIUS, SHOVE_TIME};
use super::{Mode, Player, Press, Rules, Score, Scores, Shot, Steer, Weapon, World, movement};

/// What one tick's judging has to tell the world outside.
#[derive(Default)]
pub struct Rulings {
    pub verdicts: Vec<Verdict>,
    pub wounds: Vec<Wound>,
    pub kills: Vec<Kill>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Kill {
    pub victim: PlayerId,
    /// The victim themself, if nobody else is to blame.
    pub killer: PlayerId,
    pub cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    Weapon(Weapon),
    Pit,
}

pub struct Wound {
    pub victim: PlayerId,
    pub is_fatal: bool,
    pub evidence: Evidence,
}

impl Wound {
    fn as_kill(&self) -> Kill {
        Kill { victim: self.victim, killer: self.evidence.shooter, cause: Cause::Weapon(self.evidence.weapon) }
    }
}

pub struct Referee {
    pub scores: Scores,
    /// Those who cannot see yet, and so cannot be hurt.
    pub blind: Vec<PlayerId>,
    combat: Combat,
    /// Who last hit or pushed each player, and when.
    shoves: BTreeMap<PlayerId, (PlayerId, Tick)>,
    dice: fastrand::Rng,
}

impl Referee {
    pub fn new(seed: u64) -> Self {
        Self {
            scores: Scores::default(),
            blind: Vec::new(),
            combat: Combat::default(),
            shoves: BTreeMap::new(),
            dice: fastrand::Rng::with_seed(seed),
        }
    }

    pub fn judge(&mut self, world: &mut World, actions: &[Action<Rules>], history: &History<Rules>) -> Rulings {
        let rules = history.game;
        // Every shot is judged before any does harm, so two in the same tick both count.
        actions.iter().for_each(|action| self.combat.shoot(world, action, history));
        self.combat.fly_rockets(world, history);
        let wounds = self.apply_hits(rules, world);
        self.note_shoves(rules, world, &wounds);
        let mut kills = self.end_falls(rules, world);
        kills.extend(wounds.iter().filter(|wound| wound.is_fatal).map(Wound::as_kill));
        // A fall still ends a life then, but counts for nothing.
        if rules.terms.practice || world.round.is_over() {
            kills.clear();
        }
        kills.iter().for_each(|&kill| self.count(kill, world));

        let has_asked = |id| actions.iter().any(|action| action.player == id && action.press == Press::Respawn);
        for place in 0..world.players.len() {
            let player = &world.players[place];
            let has_waited = || world.tick - player.died_at >= rules.tick_rate.ticks(LATEST_RESPAWN);
            if !player.is_alive() && (has_waited() || has_asked(player.id)) {
                world.players[place] = spawn(&rules.arena, world, player, &mut self.dice);
            }
        }
        let (leader, best) = self.scores.leader().unwrap_or_default();
        world.round.leader = leader;
        if !world.round.is_over() && is_decided(rules, world, best) {
            world.round.over_for = 1;
        }
        Rulings { verdicts: std::mem::take(&mut self.combat.verdicts), wounds, kills }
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
                dashed_at: body.dashed_at.max(world.tick - rules.tick_rate.ticks(LEAP_TIME)),
                died_at: world.tick,
                ..body
            },
            None => spawn(&rules.arena, world, &Player { id, team, ..Player::default() }, &mut self.dice),
        };
        world.players.push(player);
    }

    fn apply_hits(&mut self, rules: &Rules, world: &mut World) -> Vec<Wound> {
        let tick = world.tick;
        let due = self.combat.hits.extract_if(.., |hit| hit.due <= tick);
        due.filter(|hit| !self.blind.contains(&hit.victim)).filter_map(|hit| harm(rules, world, hit)).collect()
    }

    /// Notes who has been hit or pushed by whom, in case they end in a pit.
    fn note_shoves(&mut self, rules: &Rules, world: &World, wounds: &[Wound]) {
        self.shoves.retain(|_, (_, at)| world.tick - *at < rules.tick_rate.ticks(SHOVE_TIME + FALL_TIME));
        let at_the_brink = world.living().filter(|it| !it.is_falling() && rules.arena.pit_near(it.position).is_some());
        for player in at_the_brink {
            let touches = |other: &&Player| other.position.distance(player.position) < 2.1 * RADIUS;
            if let Some(pusher) = world.living().filter(touches).find(|other| other.is_enemy_of(player)) {
                self.shoves.insert(player.id, (pusher.id, world.tick));
            }
        }
        for wound in wounds {
            self.shoves.insert(wound.victim, (wound.evidence.shooter, world.tick));
        }
    }

    fn end_falls(&mut self, rules: &Rules, world: &mut World) -> Vec<Kill> {
        let mut kills = Vec::new();
        for player in world.players.iter_mut().filter(|player| player.is_alive() && player.is_falling()) {
            if world.tick - player.fell_at >= rules.tick_rate.ticks(FALL_TIME) {
                let killer = self.shoves.get(&player.id).map_or(player.id, |&(shover, _)| shover);
                die(player, killer, world.tick);
                kills.push(Kill { victim: player.id, killer, cause: Cause::Pit });
            }
        }
        kills
    }

    fn count(&mut self, kill: Kill, world: &mut World) {
        self.scores.record_kill(kill);
        self.shoves.remove(&kill.victim);
        let team = self.scores.of(kill.killer).and_then(|score| score.team);
        if let Some(team) = team.filter(|_| kill.killer != kill.victim) {
            let score = &mut world.round.team_scores[team as usize];
            *score = score.saturating_add(1);
        }
    }
}

/// Applies a hit, unless its victim is gone or protected.
fn harm(rules: &Rules, world: &mut World, hit: Hit) -> Option<Wound> {
    let (tick, is_harmless) = (world.tick, rules.terms.practice || world.round.is_over());
    let victim =
        world.player_mut(hit.victim).filter(|victim| victim.is_on_their_feet() && victim.spawned_at == hit.life)?;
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
        die(victim, hit.evidence.shooter, tick);
    }
    if let Some(shooter) = world.player_mut(hit.evidence.shooter) {
        shooter.hits = shooter.hits.wrapping_add(1);
    }
    // A hit that was held back is dated by its harm, as the death is.
    let rewound = hit.evidence.rewound + rules.tick_rate.seconds(tick - hit.evidence.tick);
    Some(Wound { victim: hit.victim, is_fatal, evidence: Evidence { tick, rewound, ..hit.evidence } })
}

fn die(player: &mut Player, killer: PlayerId, tick: Tick) {
    *player = Player { health: 0, hurt_by: killer, died_at: tick, velocity: Vec2::ZERO, ..*player };
}

fn is_decided(rules: &Rules, world: &World, best: Score) -> bool {
    let best = match rules.terms.mode {
        Mode::Ffa => best.kills,
        Mode::Teams => world.round.team_scores.into_iter().fold(0, u16::max),
    };
    let has_winner = rules.terms.score_limit > 0 && best >= rules.terms.score_limit;
    !rules.terms.practice && (has_winner || rules.time_left(world) == Some(0.0))
}
