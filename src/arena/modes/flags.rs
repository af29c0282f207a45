//! Capture the flag: bring theirs to yours, while yours is at home.
//!
//! Picking a flag up and returning one are predicted. Dropping and capturing are the server's alone, so a replay of
//! inputs can never count a capture twice.

use glam::Vec2;
use hindsight_netcode::{PlayerId, Seconds};
use serde::{Deserialize, Serialize};

use super::{Facts, Goal, ModeEvent, ModeRules, Ruling};
use crate::arena::tuning::RADIUS;
use crate::arena::units::{POSITION_STEPS, round_to};
use crate::arena::{Layout, Player, Rules, Team, World, Zone};

const REACH: f32 = 2.2 * RADIUS;
/// How long a flag lies where it was dropped.
pub const RETURN_TIME: Seconds = 15.0;
const GUARDED: f32 = 14.0 * RADIUS;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Flag {
    pub state: FlagState,
    /// Unless it is at home.
    pub position: Vec2,
    /// When its state last changed, on the round's clock.
    pub since: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum FlagState {
    #[default]
    Home,
    Carried(PlayerId),
    Dropped,
}

impl Flag {
    fn change(&mut self, state: FlagState, now: u32) {
        self.state = state;
        self.since = now;
    }

    /// For a round that goes on under another host, where its carrier has another id.
    pub fn let_go(&mut self, now: u32) {
        if matches!(self.state, FlagState::Carried(_)) {
            self.change(FlagState::Dropped, now);
        }
    }
}

pub fn base(map: &Layout, team: Team) -> Vec2 {
    map.flag_bases.unwrap_or_default()[team as usize]
}

/// With its carrier wherever `world` has them, which on a guest is not where the last snapshot had the flag.
pub fn place(map: &Layout, world: &World, team: Team) -> Vec2 {
    let flag = world.round.flags[team as usize];
    match flag.state {
        FlagState::Home => base(map, team),
        FlagState::Carried(id) => world.player(id).map_or(flag.position, |carrier| carrier.position),
        FlagState::Dropped => flag.position,
    }
}

pub struct Flags;

impl ModeRules for Flags {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: "flags",
            title: "Flags",
            aim: "Bring their flag to yours",
            unit: "captures",
            has_teams: true,
            counts_kills: false,
        }
    }

    /// In a crowd, few carriers get through.
    fn default_limit(&self, players: usize) -> u16 {
        if players <= 12 { 5 } else { 2 }
    }

    fn lack(&self, map: &Layout) -> Option<&'static str> {
        map.flag_bases.is_none().then_some("flags")
    }

    fn shares_spawns(&self) -> bool {
        false
    }

    fn step(&self, rules: &Rules, world: &mut World) {
        for team in Team::ALL {
            let position = place(&rules.arena, world, team);
            let now = world.round.elapsed;
            let touches = |player: &&Player| player.is_on_their_feet() && player.position.distance(position) < REACH;
            let (friend, enemy) = {
                let touching = || world.players.iter().filter(touches);
                (touching().any(|it| it.team == Some(team)), touching().find(|it| it.team == Some(team.other())))
            };
            let flag = &mut world.round.flags[team as usize];
            flag.position = round_to(position, POSITION_STEPS);
            match (flag.state, enemy) {
                (FlagState::Dropped, _) if friend => flag.change(FlagState::Home, now),
                (FlagState::Home | FlagState::Dropped, Some(thief)) => flag.change(FlagState::Carried(thief.id), now),
                _ => {}
            }
        }
    }

    fn judge(&self, rules: &Rules, world: &mut World, ruling: &mut Ruling) {
        let now = world.round.elapsed;
        for (team, flag) in Team::ALL.into_iter().zip(world.round.flags).filter(|(_, flag)| flag.since == now) {
            match flag.state {
                FlagState::Carried(thief) => ruling.mode_events.push(ModeEvent::FlagTaken(team, thief)),
                FlagState::Home => ruling.mode_events.push(ModeEvent::FlagReturned(team)),
                FlagState::Dropped => {}
            }
        }
        for team in Team::ALL {
            if let Some((state, mode_event)) = next_state(rules, world, team) {
                world.round.flags[team as usize].change(state, now);
                if let ModeEvent::FlagCaptured(..) = mode_event {
                    world.round.score_for(team.other());
                }
                ruling.mode_events.push(mode_event);
            }
        }
    }

    fn goal(&self, rules: &Rules, world: &World, bot: &Player) -> Option<Goal> {
        let team = bot.team?;
        let map = &rules.arena;
        let [ours, theirs] = [team, team.other()].map(|team| world.round.flags[team as usize].state);
        let [our_flag, their_flag] = [team, team.other()].map(|team| place(map, world, team));
        let goal = |centre, radius, is_urgent| Some(Goal { zone: Zone { centre, radius }, is_urgent });
        let mates = world.players.iter().filter(|mate| mate.team == bot.team);
        let is_guard = mates.take_while(|mate| mate.id != bot.id).count() % 4 == 2;
        let is_ours_nearer = bot.position.distance(our_flag) < bot.position.distance(their_flag);
        match (ours, theirs) {
            (_, FlagState::Carried(carrier)) if carrier == bot.id => match ours {
                FlagState::Dropped if bot.position.distance(our_flag) < GUARDED => goal(our_flag, 0.0, true),
                FlagState::Home => goal(our_flag, 0.0, true),
                _ => goal(base(map, team), GUARDED / 2.0, true),
            },
            (FlagState::Home, FlagState::Carried(_)) => goal(their_flag, GUARDED, false),
            (FlagState::Home, _) if is_guard => goal(our_flag, GUARDED, false),
            (FlagState::Home, _) => goal(their_flag, 0.0, true),
            (_, FlagState::Home | FlagState::Dropped) if !is_guard && !is_ours_nearer => goal(their_flag, 0.0, true),
            (FlagState::Dropped, _) => goal(our_flag, 0.0, true),
            (FlagState::Carried(_), _) => goal(our_flag, GUARDED / 2.0, true),
        }
    }
}

fn next_state(rules: &Rules, world: &World, team: Team) -> Option<(FlagState, ModeEvent)> {
    let flag = world.round.flags[team as usize];
    let returned = (FlagState::Home, ModeEvent::FlagReturned(team));
    match flag.state {
        FlagState::Home => None,
        FlagState::Dropped => {
            let has_lain = rules.tick_rate.seconds(world.round.elapsed.saturating_sub(flag.since).into());
            (has_lain > RETURN_TIME || rules.arena.is_over_pit(flag.position)).then_some(returned)
        }
        FlagState::Carried(id) => {
            let Some(carrier) = world.player(id).filter(|it| it.is_on_their_feet() && it.team == Some(team.other()))
            else {
                return Some((FlagState::Dropped, ModeEvent::FlagDropped(team)));
            };
            let is_own_at_home = world.round.flags[team.other() as usize].state == FlagState::Home;
            let has_arrived = carrier.position.distance(base(&rules.arena, team.other())) < REACH;
            (is_own_at_home && has_arrived).then_some((FlagState::Home, ModeEvent::FlagCaptured(team, id)))
        }
    }
}
