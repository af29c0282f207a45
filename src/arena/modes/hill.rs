//! King of the hill: a team scores for each second that it is alone in a zone, which moves now and then.

use hindsight_netcode::Seconds;
use serde::{Deserialize, Serialize};

use super::{Facts, Goal, ModeEvent, ModeRules, Ruling};
use crate::arena::{Layout, Player, Round, Rules, Team, World, Zone};

pub const STAY: Seconds = 35.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Holder {
    #[default]
    Nobody,
    Team(Team),
    Both,
}

/// Where the hill is, or will be after so many `moves`. It follows from the round's clock, so nothing is sent.
pub fn zone(rules: &Rules, round: &Round, moves: usize) -> Zone {
    let hills = &rules.arena.hills;
    let turn = (rules.played(round) / STAY) as usize + moves;
    hills.get(turn % hills.len().max(1)).copied().unwrap_or_default()
}

pub fn moves_in(rules: &Rules, round: &Round) -> Seconds {
    STAY - rules.played(round) % STAY
}

pub struct Hill;

impl ModeRules for Hill {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: "hill",
            title: "Hill",
            aim: "Stand on the hill, and keep the other team off it",
            unit: "seconds",
            has_teams: true,
            counts_kills: false,
        }
    }

    /// In a crowd, nobody has the hill alone for long.
    fn default_limit(&self, players: usize) -> u16 {
        if players <= 12 { 75 } else { 50 }
    }

    fn lack(&self, map: &Layout) -> Option<&'static str> {
        map.hills.is_empty().then_some("hills")
    }

    fn judge(&self, rules: &Rules, world: &mut World, ruling: &mut Ruling) {
        let hill = zone(rules, &world.round, 0);
        let on_it =
            Vec::from_iter(world.living().filter(|player| hill.contains(player.position)).map(|it| (it.id, it.team)));
        let [has_orange, has_blue] = Team::ALL.map(|team| on_it.iter().any(|&(_, theirs)| theirs == Some(team)));
        world.round.holder = match (has_orange, has_blue) {
            (true, true) => Holder::Both,
            (true, false) => Holder::Team(Team::Orange),
            (false, true) => Holder::Team(Team::Blue),
            (false, false) => Holder::Nobody,
        };
        let is_full_second = world.round.elapsed.is_multiple_of(rules.tick_rate.hz().into());
        if let (Holder::Team(team), true) = (world.round.holder, is_full_second) {
            world.round.score_for(team);
            ruling.mode_events.extend(on_it.into_iter().map(|(id, _)| ModeEvent::Scored(id)));
        }
    }

    fn goal(&self, rules: &Rules, world: &World, bot: &Player) -> Option<Goal> {
        let is_ours = bot.team.is_some_and(|team| world.round.holder == Holder::Team(team));
        // A few seconds early, to be there first.
        let hill = zone(rules, &world.round, (moves_in(rules, &world.round) < 2.0).into());
        Some(Goal { zone: Zone { radius: 0.7 * hill.radius, ..hill }, is_urgent: !is_ours })
    }
}
