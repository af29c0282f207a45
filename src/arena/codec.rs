//! A world as its difference from the receiver's guess.
//!
//! Each function serves both ways. To write, `value` is the real thing. To read, it starts as a copy of `guess`, and
//! the parts that were sent are overwritten. A player who has only turned their aim costs four bits or so.

use glam::Vec2;
use hindsight_netcode::wire::Malformed;
use hindsight_netcode::{PlayerId, Tick, TickRate};

use super::bits::{Coded, Coder, Reader, Writer};
use super::layout::MAX_PICKUPS;
use super::modes::flags::{Flag, FlagState};
use super::modes::hill::Holder;
use super::tuning::{MAX_HEALTH, MAX_PLAYERS, MAX_SPEED};
use super::units::{AIM_BITS, POSITION_STEPS, VELOCITY_STEPS};
use super::weapons::SHOT_ANGLE_BITS;
use super::{Arena, PickupState, Player, Rocket, Round, Steer, Team, Weapon, World, movement};

/// Each player can have about four in the air.
const MAX_ROCKETS: usize = 8 * MAX_PLAYERS;
/// How far back a change of direction is looked for.
const MAX_TURN_AGE: usize = 64;

pub fn encode(value: &World, guess: &World, rate: TickRate) -> Vec<u8> {
    Writer::write(|writer| world(writer, &mut value.clone(), guess, rate))
}

pub fn decode(bytes: &[u8], guess: &World, rate: TickRate) -> Result<World, Malformed> {
    let mut value = guess.clone();
    world(&mut Reader::new(bytes), &mut value, guess, rate).map(|()| value)
}

/// Whether a world from the network can be stepped and drawn.
pub fn is_sane(world: &World, arena: &Arena) -> bool {
    let is_inside = |point: Vec2| point.cmpge(Vec2::NEG_ONE).all() && point.cmple(arena.size + 1.0).all();
    let is_past = |tick: &Tick| (Tick::LONG_AGO..=world.tick).contains(tick);
    let is_player_sane = |player: &Player| {
        is_inside(player.position)
            && player.velocity.length() < 2.0 * MAX_SPEED
            && player.health <= MAX_HEALTH
            && [player.shot.tick, player.dashed_at, player.spawned_at, player.died_at].iter().all(is_past)
            && [player.fell_at, player.thrown_at, player.warped_at].iter().all(is_past)
    };
    let is_rocket_sane =
        |rocket: &Rocket| is_inside(rocket.origin) && rocket.burst.is_none_or(is_inside) && is_past(&rocket.fired_at);
    (Tick(0)..Tick::LAST).contains(&world.tick)
        && world.players.len() <= MAX_PLAYERS
        && world.rockets.len() <= MAX_ROCKETS
        && world.pickups.len() == arena.pickups.len()
        && world.players.iter().all(is_player_sane)
        && world.rockets.iter().all(is_rocket_sane)
        && world.round.flags.iter().all(|flag| is_inside(flag.position))
        && is_inside(world.round.bout.centre)
        && world.pickups.iter().all(|taken| is_past(&taken.at))
}

fn world<C: Coder>(c: &mut C, value: &mut World, guess: &World, rate: TickRate) -> Coded {
    let now = guess.tick;
    let same_player = |a: &Player, b: &Player| a.id == b.id;
    list(c, &mut value.players, &guess.players, MAX_PLAYERS, same_player, |c, value, guess| {
        player(c, value, guess, now, rate)
    })?;
    if !c.flag((&value.rockets, &value.pickups, value.round) != (&guess.rockets, &guess.pickups, guess.round))? {
        return Ok(());
    }
    let same_rocket = |a: &Rocket, b: &Rocket| (a.owner, a.fired_at) == (b.owner, b.fired_at);
    list(c, &mut value.rockets, &guess.rockets, MAX_ROCKETS, same_rocket, |c, value, guess| {
        rocket(c, value, guess, now)
    })?;
    if c.flag(value.pickups != guess.pickups)? {
        list(c, &mut value.pickups, &guess.pickups, MAX_PICKUPS, |_, _| true, |c, v, g| pickup(c, v, g, now))?;
    }
    round(c, &mut value.round, &guess.round)
}

/// Which guess each item has, if any, and then each item against that.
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
    let mut count = items.len() as u16;
    c.near::<4, u16>(&mut count, guesses.len() as u16)?;
    if usize::from(count) > limit {
        return Err(Malformed);
    }
    let mut cast = Vec::new();
    let mut rest = guesses;
    for index in 0..count.into() {
        // How many guesses have gone before this item's own. One that has just come into view has none.
        let gone = items.get(index).and_then(|item| rest.iter().position(|guess| is_same(item, guess)));
        let gone = if c.flag(gone == Some(0))? { 0 } else { c.number::<3>(gone.map_or(-1, |gone| gone as i64))? };
        let Ok(gone) = usize::try_from(gone) else {
            cast.push(T::default());
            continue;
        };
        cast.push(*rest.get(gone).ok_or(Malformed)?);
        rest = &rest[gone + 1..];
    }
    if C::READS {
        items.clone_from(&cast);
    }
    items.iter_mut().zip(&cast).try_for_each(|(value, guess)| item(c, value, guess))
}

/// Fields are grouped by what changes together, from the commonest to the rarest.
fn player(c: &mut impl Coder, value: &mut Player, guess: &Player, now: Tick, rate: TickRate) -> Coded {
    if !guess.is_alive() && !c.flag(value != guess)? {
        return Ok(());
    }
    c.turn(&mut value.aim.0, guess.aim.0, AIM_BITS)?;
    if !c.flag(*value != Player { aim: value.aim, ..*guess })? {
        return Ok(());
    }
    motion(c, value, guess, rate)?;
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

    let hazards = |p: &Player| [p.fell_at, p.thrown_at, p.warped_at];
    let rest = |p: &Player| (p.id, p.team, p.carried, p.ammo, [p.dashed_at, p.spawned_at, p.died_at], hazards(p));
    if c.flag(rest(value) != rest(guess))? {
        c.rare(&mut value.id.0, guess.id.0)?;
        c.choice(&mut value.team, [None].into_iter().chain(Team::ALL.map(Some)))?;
        c.choice(&mut value.carried, Weapon::ALL)?;
        c.rare(&mut value.ammo, guess.ammo)?;
        c.moment(&mut value.dashed_at, guess.dashed_at, now)?;
        c.moment(&mut value.spawned_at, guess.spawned_at, now)?;
        c.moment(&mut value.died_at, guess.died_at, now)?;
        if c.flag(hazards(value) != hazards(guess))? {
            c.moment(&mut value.fell_at, guess.fell_at, now)?;
            c.moment(&mut value.thrown_at, guess.thrown_at, now)?;
            c.moment(&mut value.warped_at, guess.warped_at, now)?;
        }
    }
    Ok(())
}

/// Most news of a player's motion is a turn. Then its moment says nearly all, and what is left over is small.
fn motion<C: Coder>(c: &mut C, value: &mut Player, guess: &Player, rate: TickRate) -> Coded {
    let mut position = guess.position;
    let mut velocity = guess.velocity;
    if c.flag(value.steer != guess.steer)? {
        steer(c, &mut value.steer)?;
        let turns = || movement::had_they_turned(guess, value.steer, rate).take(MAX_TURN_AGE);
        let age = if C::READS { 0 } else { nearest(turns().map(|(place, _)| place), value.position) };
        let age = usize::try_from(c.number::<4>(age as i64 - 4)?.saturating_add(4)).map_err(|_| Malformed)?;
        (position, velocity) = turns().nth(age).ok_or(Malformed)?;
    }
    if c.flag((value.position, value.velocity) != (position, velocity))? {
        c.vector(&mut value.position, position, POSITION_STEPS)?;
        c.vector(&mut value.velocity, velocity, VELOCITY_STEPS)
    } else {
        value.position = position;
        value.velocity = velocity;
        Ok(())
    }
}

/// How many of `places` come before the one that is nearest to `target`. They near it, and then pass it.
fn nearest(places: impl Iterator<Item = Vec2>, target: Vec2) -> usize {
    let mut least = f32::MAX;
    let nearing = places.map(|place| place.distance_squared(target)).take_while(|&distance| {
        let is_nearer = distance < least;
        least = distance;
        is_nearer
    });
    nearing.count().saturating_sub(1)
}

fn steer(c: &mut impl Coder, value: &mut Steer) -> Coded {
    let by_keys = Steer::BY_KEYS.iter().position(|&keys| keys == value.0).unwrap_or(Steer::BY_KEYS.len());
    match Steer::BY_KEYS.get(usize::from(c.bits::<4>(by_keys as u8)?)) {
        Some(&keys) => value.0 = keys,
        None => value.0.iter_mut().try_for_each(|part| c.near::<7, i8>(part, 0))?,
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

fn pickup(c: &mut impl Coder, value: &mut PickupState, guess: &PickupState, now: Tick) -> Coded {
    if c.flag(value != guess)? {
        c.moment(&mut value.at, guess.at, now)?;
        c.rare(&mut value.by.0, guess.by.0)?;
    }
    Ok(())
}

fn round(c: &mut impl Coder, value: &mut Round, guess: &Round) -> Coded {
    c.rare(&mut value.elapsed, guess.elapsed)?;
    c.rare(&mut value.leader.0, guess.leader.0)?;
    c.rare(&mut value.over_for, guess.over_for)?;
    for (score, guess) in value.team_scores.iter_mut().zip(guess.team_scores) {
        c.rare(score, guess)?;
    }
    let Round { elapsed, leader, over_for, team_scores, .. } = *value;
    if !c.flag(*value != Round { elapsed, leader, over_for, team_scores, ..*guess })? {
        return Ok(());
    }
    // With no `..`, so that a new mode's field cannot be forgotten here.
    let Round {
        elapsed: _,
        leader: _,
        over_for: _,
        team_scores: _,
        crowd,
        is_warm_up,
        is_paused,
        starts_at,
        flags,
        holder,
        bout,
    } = value;
    c.rare(crowd, guess.crowd)?;
    *is_warm_up = c.flag(*is_warm_up)?;
    *is_paused = c.flag(*is_paused)?;
    c.rare(starts_at, guess.starts_at)?;
    for (value, guess) in flags.iter_mut().zip(&guess.flags) {
        flag(c, value, guess)?;
    }
    c.choice(holder, [Holder::Nobody, Holder::Both].into_iter().chain(Team::ALL.map(Holder::Team)))?;
    if c.flag(*bout != guess.bout)? {
        c.rare(&mut bout.began_at, guess.bout.began_at)?;
        c.rare(&mut bout.ended_at, guess.bout.ended_at)?;
        c.vector(&mut bout.centre, guess.bout.centre, 1.0)?;
    }
    Ok(())
}

fn flag(c: &mut impl Coder, value: &mut Flag, guess: &Flag) -> Coded {
    if !c.flag(value != guess)? {
        return Ok(());
    }
    if c.flag(value.state != guess.state)? {
        let mut carrier = if let FlagState::Carried(carrier) = value.state { carrier } else { PlayerId(0) };
        c.near::<5, u16>(&mut carrier.0, 0)?;
        c.choice(&mut value.state, [FlagState::Carried(carrier), FlagState::Home, FlagState::Dropped])?;
    }
    c.rare(&mut value.since, guess.since)?;
    c.vector(&mut value.position, guess.position, POSITION_STEPS)
}
