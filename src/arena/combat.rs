//! Who was hit. Only the server decides that, against the world that each shooter saw.

use std::collections::BTreeMap;

use glam::Vec2;
use hindsight_netcode::{Action, History, PlayerId, Seconds, Tick};
use serde::{Deserialize, Serialize};

use super::sight::Area;
use super::tuning::RADIUS;
use super::units::{POSITION_STEPS, round_to};
use super::{Angle, Player, Positions, Press, Rocket, Rules, Weapon, World, weapons};

/// Longer than the slowest snapshot interval with a few losses.
const BURST_LINGERS: Seconds = 0.5;
/// The kill cam shows no more than this round the victim.
const KILL_CAM_REACH: f32 = 36.0 * RADIUS;

/// A shot that has landed, as the server judged it. If it kills, the victim gets this for the kill cam.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HitRecord {
    pub shooter: PlayerId,
    pub weapon: Weapon,
    /// When it was judged.
    pub tick: Tick,
    /// How much earlier than that the shooter's picture was.
    pub rewound: Seconds,
    /// The shot's start, each bounce, and its end.
    pub way: Vec<Vec2>,
    /// How long it was in the air.
    pub flight: Seconds,
    /// Where that picture had everybody.
    pub seen: Positions,
}

pub struct Hit {
    pub victim: PlayerId,
    /// Which life of the victim was hit. They may have died and come back since.
    pub life: Tick,
    /// When it does its harm.
    pub due: Tick,
    pub damage: u8,
    pub impulse: Vec2,
    pub hit_record: HitRecord,
}

/// A shot of the beam, and whom it hit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Verdict {
    pub player: PlayerId,
    pub shot: u64,
    pub hit: Option<PlayerId>,
    /// Where the shooter's picture had the enemy nearest to the ray.
    pub rewound_target: Option<Vec2>,
}

struct Flight {
    rocket: Rocket,
    shooter: Player,
    /// How far behind the rocket its shooter sees everybody else. It is judged so for all of its flight.
    lag: Seconds,
    judged_until: Tick,
    /// How many ticks its harm is held back.
    delay: i64,
}

#[derive(Default)]
pub struct Combat {
    flights: Vec<Flight>,
    /// When each shooter's next shot may do harm. Shots that arrive together, after a silence, are judged as they were
    /// seen, but hurt no faster than they could have been fired.
    next_harm: BTreeMap<PlayerId, Tick>,
    pub hits: Vec<Hit>,
    pub verdicts: Vec<Verdict>,
}

impl Combat {
    /// Judges one press, if it is a shot.
    pub fn shoot(&mut self, world: &mut World, action: &Action<Rules>, history: &History<Rules>) {
        let Press::Fire(weapon, angle, mark) = action.press else { return };
        let Some(&shooter) = world.player(action.player) else { return };
        let then = history.before(action).and_then(|world| world.player(shooter.id));
        let origin = then.filter(|then| then.spawned_at == shooter.spawned_at).unwrap_or(&shooter).position;
        let rate = history.game.tick_rate;
        let seen = history.seen(action).unwrap_or_default();
        let shooter = Player { position: origin, ..shooter };
        let angle = mark.map_or(angle, |mark| weapons::as_marked(&history.game.arena, &seen, &shooter, angle, mark));

        self.next_harm.retain(|_, next| *next > world.tick);
        let due = self.next_harm.get(&shooter.id).copied().unwrap_or(world.tick);
        let hits_before = self.hits.len();
        if weapon.is_rocket() {
            let rocket = Rocket { owner: shooter.id, weapon, fired_at: action.tick, origin, angle, burst: None };
            let Some(view) = action.view else { return };
            let lag = (rocket.launch_time(rate) - view.time(rate)).max(0.0);
            self.flights.push(Flight { rocket, shooter, lag, judged_until: action.tick - 1, delay: due - world.tick });
        } else {
            self.cast_rays(world, action, history.game, &seen, (weapon, angle), &shooter);
            for hit in self.hits[hits_before..].iter_mut() {
                hit.due = due;
            }
        }
        if weapon.is_rocket() || self.hits.len() > hits_before {
            self.next_harm.insert(shooter.id, due + rate.cooldown(action.tick, weapon.stats().reload));
        }
    }

    fn cast_rays(
        &mut self,
        world: &mut World,
        action: &Action<Rules>,
        rules: &Rules,
        seen: &World,
        (weapon, angle): (Weapon, Angle),
        shooter: &Player,
    ) {
        let stats = weapon.stats();
        let origin = shooter.position;
        let rewound = action.view.map_or(0.0, |view| rules.tick_rate.time_of(world.tick) - view.time(rules.tick_rate));
        for ray in weapons::rays(&rules.arena, seen, shooter, weapon, origin, angle) {
            if weapon == Weapon::Beam {
                let aside = |at: &Vec2| ray.direction.perp_dot(at - origin).abs();
                let enemies = seen.living().filter(|other| other.is_enemy_of(shooter)).map(|enemy| enemy.position);
                let rewound_target = enemies.min_by(|a, b| aside(a).total_cmp(&aside(b)));
                let hit = ray.victim.map(|victim| victim.id);
                self.verdicts.push(Verdict { player: shooter.id, shot: action.number, hit, rewound_target });
            }
            let Some(victim) = ray.victim else { continue };
            let hit_record = HitRecord::new(shooter.id, weapon, world.tick, rewound, ray.corners.clone(), seen);
            self.hits.push(Hit::new(victim, stats.damage, ray.direction * stats.knockback, hit_record));
            if let Some(shooter) = world.player_mut(shooter.id) {
                shooter.shot.reach = weapons::length_of(&ray.corners).ceil().max(1.0) as u8;
            }
        }
    }

    /// Flies every rocket up to the present. One that was fired late has several ticks to make up.
    pub fn fly_rockets(&mut self, world: &mut World, history: &History<Rules>) {
        let rules = history.game;
        let rate = history.game.tick_rate;
        for Flight { rocket, shooter, lag, judged_until, delay } in &mut self.flights {
            while rocket.burst.is_none() && *judged_until < world.tick {
                let span = (rate.time_of(*judged_until), rate.time_of(*judged_until + 1));
                *judged_until = *judged_until + 1;
                let seen = history.at(span.1 - *lag).unwrap_or_default();
                let Some(impact) = rocket.impact(&rules.arena, &seen, shooter, span, rate) else { continue };
                rocket.burst = Some(round_to(impact.end(), POSITION_STEPS));
                let hit_record = HitRecord::new(shooter.id, rocket.weapon, world.tick, *lag, impact.corners, &seen);
                let hit_record = HitRecord { flight: span.1 - rocket.launch_time(rate), ..hit_record };
                let hits = blast(rules, &seen, shooter, impact.victim, &hit_record);
                self.hits.extend(hits.into_iter().map(|hit| Hit { due: hit.due + *delay, ..hit }));
            }
        }
        self.flights.retain(|flight| world.tick - flight.judged_until < rate.ticks(BURST_LINGERS));
        world.rockets = self.flights.iter().map(|flight| flight.rocket).collect();
    }
}

/// The blast spares its owner, who could not have predicted being thrown by it.
fn blast(rules: &Rules, seen: &World, shooter: &Player, struck: Option<&Player>, hit_record: &HitRecord) -> Vec<Hit> {
    let stats = hit_record.weapon.stats();
    let centre = hit_record.end();
    let Some(splash) = hit_record.weapon.splash() else { return Vec::new() };
    let hits = seen.living().filter(|other| other.is_enemy_of(shooter)).filter_map(|victim| {
        let (away, distance) = (victim.position - centre).normalize_and_length();
        let is_direct = struck.is_some_and(|struck| struck.id == victim.id);
        let force = if is_direct { 1.0 } else { (1.0 - (distance - RADIUS) / splash).min(0.8) };
        let is_exposed = || is_direct || rules.arena.is_clear(centre, victim.position);
        let damage = (f32::from(stats.damage) * force) as u8;
        let impulse = away * stats.knockback * force;
        (damage > 0 && is_exposed()).then(|| Hit::new(victim, damage, impulse, hit_record.clone()))
    });
    hits.collect()
}

impl HitRecord {
    fn new(shooter: PlayerId, weapon: Weapon, tick: Tick, rewound: Seconds, way: Vec<Vec2>, seen: &World) -> Self {
        Self { shooter, weapon, tick, rewound, way, flight: 0.0, seen: seen.positions() }
    }

    pub fn origin(&self) -> Vec2 {
        self.way[0]
    }

    pub fn end(&self) -> Vec2 {
        self.way[self.way.len() - 1]
    }

    /// Leaves out all that its victim, who was sent `area`, could not see. A shot from outside starts at the edge.
    pub fn crop(&mut self, area: Area) {
        let end = self.end();
        self.seen.retain(|&(_, place)| area.contains(place) && place.distance(end) < KILL_CAM_REACH);
        let Some(outside) = self.way[..self.way.len() - 1].iter().rposition(|&corner| !area.contains(corner)) else {
            return;
        };
        self.way.drain(..outside);
        let inside = self.way[1];
        let leg = self.way[0] - self.way[1];
        let room = Vec2::select(leg.cmpgt(Vec2::ZERO), area.max - inside, inside - area.min);
        self.way[0] = inside + leg * (room / leg.abs()).min_element().clamp(0.0, 1.0);
    }
}

impl Hit {
    fn new(victim: &Player, damage: u8, impulse: Vec2, hit_record: HitRecord) -> Self {
        Self { victim: victim.id, life: victim.spawned_at, due: hit_record.tick, damage, impulse, hit_record }
    }
}
