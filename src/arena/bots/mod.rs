//! Players that the computer plays. A bot looks at a world and holds controls, as a person does, so the same one serves
//! on the server and behind `--autopilot`.

mod aim;
mod navigation;

use std::f32::consts::TAU;

use glam::Vec2;
use hindsight_netcode::Seconds;
use serde::{Deserialize, Serialize};

use self::aim::Aimer;
use self::navigation::Navigator;
use super::sight::Area;
use super::tuning::{MAX_HEALTH, RADIUS};
use super::{Aim, Angle, Controls, Item, Player, Rules, Weapon, World, Zone, fog};

/// About what a person sees on screen.
const SIGHT: f32 = 48.0 * RADIUS;
const THINK_INTERVAL: Seconds = 0.15;
/// How far a dash carries, with the skid after it.
const DASH_REACH: f32 = 14.0 * RADIUS;
/// How long a pickup that is hard to get to is left out of account.
const SULK_TIME: Seconds = 5.0;
const WAIT_TO_RESPAWN: Seconds = 2.0;
const HIDING_TIME: Seconds = 2.5;
const BADLY_HURT: u8 = MAX_HEALTH * 2 / 5;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Skill {
    Easy,
    #[default]
    Normal,
    Hard,
}

struct Talent {
    /// The time between two glances at a target.
    reaction: Seconds,
    /// The most that the aim strays, in radians.
    tremor: f32,
    /// How fast the aim closes in, for each second.
    agility: f32,
    /// The chance of a dash at each thought, in a fight.
    daring: f32,
    /// The share of a fight that it spends firing.
    zeal: f32,
}

impl Skill {
    fn talent(self) -> &'static Talent {
        match self {
            Self::Easy => &Talent { reaction: 0.4, tremor: 0.26, agility: 7.0, daring: 0.0, zeal: 0.45 },
            Self::Normal => &Talent { reaction: 0.26, tremor: 0.14, agility: 12.0, daring: 0.04, zeal: 0.75 },
            Self::Hard => &Talent { reaction: 0.16, tremor: 0.06, agility: 22.0, daring: 0.12, zeal: 1.0 },
        }
    }
}

/// What a bot has made up its mind to do, until it next thinks.
#[derive(Default)]
struct Plan {
    target: Option<hindsight_netcode::PlayerId>,
    movement: Vec2,
    shoots: bool,
    is_hurrying: bool,
    until: Seconds,
}

pub struct Bot {
    talent: &'static Talent,
    dice: fastrand::Rng,
    aimer: Aimer,
    plan: Plan,
    navigator: Navigator,
    /// Where it is going for want of anything better.
    stroll: Option<Vec2>,
    runs_errands_from: Seconds,
    /// 1 or -1: which way it circles its target.
    strafe: f32,
    /// Where it is taking cover, and until when.
    hideout: Option<(Vec2, Seconds)>,
    last_acted: Seconds,
    swapped: bool,
}

impl Bot {
    pub fn new(skill: Skill, seed: u64) -> Self {
        Self {
            talent: skill.talent(),
            dice: fastrand::Rng::with_seed(seed),
            aimer: Aimer::default(),
            plan: Plan::default(),
            navigator: Navigator::default(),
            stroll: None,
            runs_errands_from: 0.0,
            strafe: 1.0,
            hideout: None,
            last_acted: 0.0,
            swapped: false,
        }
    }

    /// What to hold now. `in_hand` is the weapon that would fire.
    pub fn act(&mut self, rules: &Rules, world: &World, me: &Player, in_hand: Weapon, now: Seconds) -> Controls {
        let dt = (now - self.last_acted) as f32;
        self.last_acted = now;
        if !me.is_alive() {
            self.hideout = None;
            let dash = rules.tick_rate.seconds(world.tick - me.died_at) > WAIT_TO_RESPAWN;
            return Controls { dash, ..Controls::default() };
        }
        let thinks = now >= self.plan.until;
        if thinks {
            self.plan = self.think(rules, world, me, now);
        }

        let target = self.plan.target.and_then(|id| world.player(id)).filter(|target| target.is_alive());
        let fire = match target {
            Some(target) => self.aimer.track((me, in_hand), target, self.talent, &mut self.dice, (now, dt)),
            None => {
                self.aimer.look(self.plan.movement, self.talent, dt);
                false
            }
        };
        let is_too_far = |target: &Player| me.position.distance(target.position) > 2.5 * me.carried.stats().best_range;
        let wanted = if target.is_some_and(is_too_far) { Weapon::Beam } else { me.carried };
        self.swapped = wanted != in_hand && !self.swapped;
        let movement = by_keys(navigation::keeping_safe(self.plan.movement, &rules.arena, me));
        let wants_dash = thinks && (target.is_some() || self.plan.is_hurrying) && self.dice.f32() < self.talent.daring;
        let is_safe = |step| !rules.arena.is_over_pit(me.position + movement * DASH_REACH * step as f32 / 8.0);
        Controls {
            movement,
            aim: Aim::Radians(self.aimer.angle.radians()),
            fire: fire && self.plan.shoots,
            dash: wants_dash && movement != Vec2::ZERO && (4..=8).all(is_safe),
            swap: self.swapped,
        }
    }

    fn think(&mut self, rules: &Rules, world: &World, me: &Player, now: Seconds) -> Plan {
        let (target, quarry) = self.look_round(rules, world, me);
        let goal = rules.mode_now(&world.round).goal(rules, world, me);
        let urgent = goal.filter(|goal| goal.is_urgent && !goal.zone.contains(me.position));
        let movement = urgent
            .and_then(|goal| self.navigator.head_for(goal.zone.centre, true, &rules.arena, me, now))
            .or_else(|| self.look_after_self(target, rules, world, me, now))
            .unwrap_or_else(|| match (goal, target) {
                (Some(goal), _) => self.hold(goal.zone, target, rules, me, now),
                (None, Some(target)) => self.circle(target, rules, me),
                (None, None) => self.hunt(quarry, rules, me, now),
            });
        let until = now + THINK_INTERVAL * (0.7 + 0.6 * self.dice.f64());
        let shoots = self.dice.f32() < self.talent.zeal;
        Plan { target: target.map(|target| target.id), movement, shoots, is_hurrying: urgent.is_some(), until }
    }

    /// The enemy to shoot at, and where the nearest that it knows of is.
    fn look_round<'a>(&self, rules: &Rules, world: &'a World, me: &Player) -> (Option<&'a Player>, Option<Vec2>) {
        let mut enemies =
            Vec::from_iter(world.living().filter(|other| other.is_enemy_of(me) && !is_idle(other, rules, world)));
        // The present target seems nearer, so that the aim does not flit between two.
        let seems = |enemy: &Player| {
            enemy.position.distance(me.position) * if Some(enemy.id) == self.plan.target { 0.6 } else { 1.0 }
        };
        enemies.sort_by_cached_key(|enemy| seems(enemy).to_bits());
        let screen = Area::screen(rules.arena.size, me.position);
        let is_visible = |enemy: &&Player| {
            me.position.distance(enemy.position) < SIGHT
                && screen.contains(enemy.position)
                && rules.arena.is_clear(me.position, enemy.position)
        };
        let target = enemies.iter().copied().take(6).find(is_visible);
        let is_known =
            |enemy: &&Player| !rules.terms.fog || (fog::is_spotted(world, enemy.id) && screen.contains(enemy.position));
        (target, enemies.into_iter().find(is_known).map(|enemy| enemy.position))
    }

    /// The way to a pickup or to cover, if it needs either.
    fn look_after_self(
        &mut self,
        target: Option<&Player>,
        rules: &Rules,
        world: &World,
        me: &Player,
        now: Seconds,
    ) -> Option<Vec2> {
        if now < self.runs_errands_from {
            return None;
        }
        let errand = self.wanted_pickup(rules, world, me, target.is_some());
        let threat = target.filter(|target| me.health < BADLY_HURT && target.health > me.health);
        let found = threat.and_then(|threat| cover_from(threat.position, rules, me));
        let kept = self.hideout.filter(|&(_, until)| now < until);
        self.hideout = found.map(|place| (place, now + HIDING_TIME)).or(kept);
        let place = errand.or(self.hideout.map(|(place, _)| place))?;
        if errand.is_none() && place.distance(me.position) < 3.0 * RADIUS {
            return Some(Vec2::ZERO);
        }
        let way = self.navigator.head_for(place, false, &rules.arena, me, now);
        if way.is_none() {
            self.runs_errands_from = now + SULK_TIME;
        }
        way
    }

    /// Fights from inside a zone, and with nobody to fight, keeps moving in it.
    fn hold(&mut self, zone: Zone, target: Option<&Player>, rules: &Rules, me: &Player, now: Seconds) -> Vec2 {
        let arena = &rules.arena;
        if !zone.contains(me.position) {
            return self.navigator.head_for(zone.centre, true, arena, me, now).unwrap_or_default();
        }
        if let Some(target) = target {
            return self.circle(target, rules, me);
        }
        let going_on = self.stroll.filter(|&end| zone.contains(end) && end.distance(me.position) > 2.0 * RADIUS);
        let step = Vec2::from_angle(self.dice.f32() * TAU) * 6.0 * RADIUS;
        let end = going_on.unwrap_or(me.position + step);
        self.stroll = Some(end).filter(|&end| zone.contains(end) && navigation::is_walkable(arena, me.position, end));
        self.stroll.map_or(Vec2::ZERO, |end| (end - me.position).normalize_or_zero())
    }

    /// The nearest pickup that is worth the detour.
    fn wanted_pickup(&self, rules: &Rules, world: &World, me: &Player, is_fighting: bool) -> Option<Vec2> {
        let worth_a_walk_of = |item| match item {
            Item::Health if me.health < BADLY_HURT => SIGHT,
            Item::Weapon(_) if me.ammo > 0 => 0.0,
            _ if is_fighting => SIGHT / 5.0,
            _ => SIGHT * 0.7,
        };
        let there = rules
            .arena
            .pickups
            .iter()
            .zip(&world.pickups)
            .filter(|(_, taken)| taken.is_back(world.tick, rules.tick_rate));
        let distance = |place: &Vec2| place.distance(me.position);
        there
            .filter(|(pickup, _)| {
                pickup.item.is_of_use_to(me) && distance(&pickup.position) < worth_a_walk_of(pickup.item)
            })
            .map(|(pickup, _)| pickup.position)
            .filter(|&place| !rules.terms.fog || rules.arena.is_clear(me.position, place))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Sidesteps round a target, at the range that suits the weapon.
    fn circle(&mut self, target: &Player, rules: &Rules, me: &Player) -> Vec2 {
        let (towards, distance) = (target.position - me.position).normalize_and_length();
        let aside = me.position + towards.perp() * self.strafe * 4.0 * RADIUS;
        let is_blocked = !rules.arena.is_clear(me.position, aside) || rules.arena.pit_near(aside).is_some();
        if is_blocked || self.dice.f32() < 0.25 {
            self.strafe = -self.strafe;
        }
        let approach = ((distance - me.carried.stats().best_range) / (8.0 * RADIUS)).clamp(-0.6, 1.5);
        (towards * approach + towards.perp() * self.strafe).normalize_or_zero()
    }

    /// Goes for an enemy, or with none that it can get to, strolls from spawn to spawn.
    fn hunt(&mut self, enemy: Option<Vec2>, rules: &Rules, me: &Player, now: Seconds) -> Vec2 {
        let arena = &rules.arena;
        if let Some(way) = enemy.and_then(|enemy| self.navigator.head_for(enemy, true, arena, me, now)) {
            return way;
        }
        let going_on = self.stroll.filter(|end| end.distance(me.position) > 3.0 * RADIUS);
        let end = going_on.unwrap_or_else(|| arena.spawns[self.dice.usize(..arena.spawns.len())].position);
        let way = self.navigator.head_for(end, true, arena, me, now);
        self.stroll = way.and(Some(end));
        way.unwrap_or_default()
    }
}

/// The nearest of the eight ways that a keyboard gives. They also cost the least to send.
fn by_keys(movement: Vec2) -> Vec2 {
    if movement == Vec2::ZERO { movement } else { Angle::of(movement).coarse(3).direction() }
}

/// Somebody who stands where they spawned, and has not fired, is reading the screen or trying the keys.
/// In a bout they are fair game, or standing still would win it.
fn is_idle(player: &Player, rules: &Rules, world: &World) -> bool {
    if !rules.lets_respawn(world) {
        return false;
    }
    let is_on_spawn = || rules.arena.spawns.iter().any(|spawn| spawn.position.abs_diff_eq(player.position, 0.01));
    player.velocity == Vec2::ZERO && player.shot.tick <= player.spawned_at && is_on_spawn()
}

/// The nearest place, within a short run, that `threat` cannot see.
fn cover_from(threat: Vec2, rules: &Rules, me: &Player) -> Option<Vec2> {
    let ring = |radius: f32| (0..12).map(move |hour| Vec2::from_angle(hour as f32 * TAU / 12.0) * radius);
    let mut places = [5.0, 10.0].into_iter().flat_map(ring).map(|offset| me.position + offset * RADIUS);
    let is_hidden = |place: Vec2| {
        let aside = (place - threat).normalize_or_zero().perp() * 2.0 * RADIUS;
        [place - aside, place, place + aside].into_iter().all(|part| !rules.arena.is_clear(threat, part))
    };
    places.find(|&place| rules.arena.has_room_at(place) && rules.arena.pit_near(place).is_none() && is_hidden(place))
}
