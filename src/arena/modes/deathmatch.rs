//! The most kills win, alone or as a team.

use super::{Facts, ModeRules};

pub struct FreeForAll;

impl ModeRules for FreeForAll {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: "ffa",
            title: "Free for all",
            aim: "Get everybody",
            unit: "kills",
            has_teams: false,
            counts_kills: true,
        }
    }

    fn default_limit(&self, players: usize) -> u16 {
        if players <= 8 { 20 } else { 30 }
    }
}

pub struct Teams;

impl ModeRules for Teams {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: "teams",
            title: "Teams",
            aim: "Get the other team",
            unit: "kills",
            has_teams: true,
            counts_kills: true,
        }
    }

    fn default_limit(&self, players: usize) -> u16 {
        (8 * players.max(2) as u16).next_multiple_of(10)
    }
}
