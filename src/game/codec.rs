//! A world as its difference from the receiver's guess.
//!
//! Each function serves both ways. To write, `value` is the real thing. To read, it starts as a copy of `guess`, and
//! the parts that were sent are overwritten. A player who has only turned their aim costs four to seven bits.

use glam::Vec2;

use super::bits::{Coded, Coder, Reader, Writer};
use super::tuning::{MAX_HEALTH, MAX_PLAYERS, MAX_SPEED};
use super::units::{POSITION_STEPS, VELOCITY_STEPS};
use super::weapons::SHOT_ANGLE_BITS;
use super::{Arena, Player, Rocket, Round, Rules, Taken, Team, Weapon, World, arena};
use crate::netcode::{Snapshot, Tick};
use crate::wire::Malformed;

/// Each player can have about four in the air.
const MAX_ROCKETS: usize = 8 * MAX_PLAYERS;
const AIM_BITS: u32 = 8;

pub fn encode(value: &World, expected: &Snapshot<Rules>) -> Vec<u8> {
    Writer::write(|writer| world(writer, &mut value.clone(), &expected.world, expected.tick))
}

pub fn decode(bytes: &[u8], expected: &Snapshot<Rules>, arena: &Arena) -> Result<World, Malformed> {
    let mut value = World { tick: expected.tick, ..expected.world.clone() };
    world(&mut Reader::new(bytes), &mut value, &expected.world, expected.tick)?;

    let is_inside = |point: Vec2| point.cmpge(Vec2::NEG_ONE).all() && point.cmple(arena.size + 1.0).all();
    let is_sane = |p: &Player| is_inside(p.position) && p.velocity.length() < 2.0 * MAX_SPEED && p.health <= MAX_HEALTH;
    let rockets_are_sane =
        value.rockets.iter().all(|rocket| is_inside(rocket.origin) && rocket.burst.is_none_or(is_inside));
    if value.players.iter().all(is_sane) && rockets_are_sane { Ok(value) } else { Err(Malformed) }
}

fn world<C: Coder>(c: &mut C, value: &mut World, guess: &World, now: Tick) -> Coded {
    let same_player = |a: &Player, b: &Player| a.id == b.id;
    list(c, &mut value.players, &guess.players, MAX_PLAYERS, same_player, |c, value, guess| {
        player(c, value, guess, now)
    })?;
    if !c.flag((&value.rockets, &value.pickups, value.round) != (&guess.rockets, &guess.pickups, guess.round))? {
        return Ok(());
    }
    let same_rocket = |a: &Rocket, b: &Rocket| (a.owner, a.fired_at) == (b.owner, b.fired_at);
    list(c, &mut value.rockets, &guess.rockets, MAX_ROCKETS, same_rocket, |c, value, guess| {
        rocket(c, value, guess, now)
    })?;
    if c.flag(value.pickups != guess.pickups)? {
        list(c, &mut value.pickups, &guess.pickups, arena::MAX_PICKUPS, |_, _| true, |c, v, g| pickup(c, v, g, now))?;
    }
    round(c, &mut value.round, &guess.round)
}

/// Which of the guessed items remain, how many are new, and then each item against its own guess.
fn list<C: Coder, T: Copy + Default>(
    c: &mut C,
    items: &mut Vec<T>,
    guesses: &[T],
    limit: usize,
    is_same: impl Fn(&T, &T) -> bool,
    item: impl Fn(&mut C, &mut T, &T) -> Coded,
) -> Coded {
    let is_same_cast = items.len() == guesses.len() && items.iter().zip(guesses).all(|(a, b)| is_same(a, b));
    if c.flag(is_same_cast)? {
        return items.iter_mut().zip(guesses).try_for_each(|(value, guess)| item(c, value, guess));
    }
    let mut cast = Vec::new();
    for guess in guesses {
        if c.flag(items.get(cast.len()).is_some_and(|next| is_same(next, guess)))? {
            cast.push(*guess);
        }
    }
    let mut count = items.len() as u16;
    c.near::<4, u16>(&mut count, cast.len() as u16)?;
    if usize::from(count) > limit {
        return Err(Malformed);
    }
    cast.resize(count.into(), T::default());
    if C::READS {
        items.clone_from(&cast);
    }
    items.iter_mut().zip(&cast).try_for_each(|(value, guess)| item(c, value, guess))
}

/// Fields are grouped by what changes together, from the commonest to the rarest.
fn player(c: &mut impl Coder, value: &mut Player, guess: &Player, now: Tick) -> Coded {
    c.turn(&mut value.aim.0, guess.aim.0, AIM_BITS)?;
    if !c.flag(*value != Player { aim: value.aim, ..*guess })? {
        return Ok(());
    }
    if c.flag(value.steer != guess.steer)? {
        value.steer.0.iter_mut().try_for_each(|part| c.near::<7, i8>(part, 0))?;
    }
    if c.flag((value.position, value.velocity) != (guess.position, guess.velocity))? {
        c.vector(&mut value.position, guess.position, POSITION_STEPS)?;
        c.vector(&mut value.velocity, guess.velocity, VELOCITY_STEPS)?;
    }
    if c.flag((value.shot, value.hits) != (guess.shot, guess.hits))? {
        c.moment(&mut value.shot.tick, guess.shot.tick, now)?;
        c.choice(&mut value.shot.weapon, Weapon::ALL)?;
        c.turn(&mut value.shot.angle.0, value.aim.0, SHOT_ANGLE_BITS)?;
        if c.flag((value.shot.reach, value.hits) != (0, guess.hits))? {
            c.near::<4, u8>(&mut value.shot.reach, 0)?;
            c.near::<3, u8>(&mut value.hits, guess.hits)?;
        } else {
            value.shot.reach = 0;
        }
    }
    if c.flag((value.health, value.hurt_by) != (guess.health, guess.hurt_by))? {
        c.near::<6, u8>(&mut value.health, guess.health)?;
        c.rare(&mut value.hurt_by.0, guess.hurt_by.0)?;
    }

    let rest = |p: &Player| {
        (p.id, p.team, p.carried, p.ammo, [p.dashed_at, p.spawned_at, p.died_at], [p.kills, p.deaths, p.ping])
    };
    if c.flag(rest(value) != rest(guess))? {
        c.rare(&mut value.id.0, guess.id.0)?;
        c.choice(&mut value.team, [None].into_iter().chain(Team::ALL.map(Some)))?;
        c.choice(&mut value.carried, Weapon::ALL)?;
        c.rare(&mut value.ammo, guess.ammo)?;
        c.moment(&mut value.dashed_at, guess.dashed_at, now)?;
        c.moment(&mut value.spawned_at, guess.spawned_at, now)?;
        c.moment(&mut value.died_at, guess.died_at, now)?;
        c.rare(&mut value.kills, guess.kills)?;
        c.rare(&mut value.deaths, guess.deaths)?;
        c.rare(&mut value.ping, guess.ping)?;
    }
    Ok(())
}

fn rocket(c: &mut impl Coder, value: &mut Rocket, guess: &Rocket, now: Tick) -> Coded {
    if !c.flag(value != guess)? {
        return Ok(());
    }
    if c.flag(*value != Rocket { burst: value.burst, ..*guess })? {
        c.rare(&mut value.owner.0, guess.owner.0)?;
        c.choice(&mut value.weapon, Weapon::ALL)?;
        c.moment(&mut value.fired_at, guess.fired_at, now)?;
        c.vector(&mut value.origin, guess.origin, POSITION_STEPS)?;
        c.near::<9, u16>(&mut value.angle.0, guess.angle.0)?;
    }
    if c.flag(value.burst.is_some())? {
        c.vector(value.burst.get_or_insert_default(), value.origin, POSITION_STEPS)
    } else {
        value.burst = None;
        Ok(())
    }
}

fn pickup(c: &mut impl Coder, value: &mut Taken, guess: &Taken, now: Tick) -> Coded {
    if c.flag(value != guess)? {
        c.moment(&mut value.at, guess.at, now)?;
        c.rare(&mut value.by.0, guess.by.0)?;
    }
    Ok(())
}

fn round(c: &mut impl Coder, value: &mut Round, guess: &Round) -> Coded {
    c.rare(&mut value.elapsed, guess.elapsed)?;
    c.rare(&mut value.over_for, guess.over_for)?;
    value.team_scores.iter_mut().zip(guess.team_scores).try_for_each(|(score, guess)| c.rare(score, guess))
}
