//! The ways to win a round. Each is one file, with its state, its scoring and what its bots go for.

mod deathmatch;
pub mod flags;
pub mod hill;
pub mod survivor;

use hindsight_netcode::PlayerId;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Kill, Layout, Player, Rules, Score, Team, World, Zone};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, VariantArray)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Everybody against everybody
    #[default]
    Ffa,
    /// Orange against blue
    Teams,
    /// Two teams capture the flag
    Flags,
    /// Two teams hold a zone that moves
    Hill,
    /// Short bouts with no respawn, in an arena that closes in
    Survivor,
}

impl Mode {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.as_array().unwrap();

    pub fn rules(self) -> &'static dyn ModeRules {
        match self {
            Self::Ffa => &deathmatch::FreeForAll,
            Self::Teams => &deathmatch::Teams,
            Self::Flags => &flags::Flags,
            Self::Hill => &hill::Hill,
            Self::Survivor => &survivor::Survivor,
        }
    }

    pub fn facts(self) -> &'static Facts {
        self.rules().facts()
    }
}

pub struct Facts {
    /// As on the command line.
    pub name: &'static str,
    pub title: &'static str,
    /// What a player is told to do.
    pub aim: &'static str,
    /// What the score limit counts.
    pub unit: &'static str,
    pub has_teams: bool,
    /// Whether the score is kills, and not [`Score::points`].
    pub counts_kills: bool,
}

impl Facts {
    pub fn score_of(&self, score: Score) -> u16 {
        if self.counts_kills { score.kills } else { score.points }
    }
}

/// A mode keeps its state in the [`Round`](super::Round), which is sent, predicted and handed over with the world.
#[allow(unused_variables)]
pub trait ModeRules: Sync {
    fn facts(&self) -> &'static Facts;

    /// For a round of three to five minutes.
    fn default_limit(&self, players: usize) -> u16;

    /// What a map would need for this mode, if it does not have it.
    fn lack(&self, map: &Layout) -> Option<&'static str> {
        None
    }

    /// Part of the shared step, and so predicted.
    fn step(&self, rules: &Rules, world: &mut World) {}

    /// On the server alone, after each tick.
    fn judge(&self, rules: &Rules, world: &mut World, ruling: &mut Ruling) {}

    /// Whether the dead may come back now.
    fn lets_respawn(&self, rules: &Rules, world: &World) -> bool {
        true
    }

    /// Whether a team may spawn on the other's side when its own is watched.
    fn shares_spawns(&self) -> bool {
        true
    }

    /// What is left of the damage of a hit.
    fn damage(&self, full: u8) -> u8 {
        full
    }

    /// With none, a bot hunts.
    fn goal(&self, rules: &Rules, world: &World, bot: &Player) -> Option<Goal> {
        None
    }
}

/// What a mode has decided in one tick.
pub struct Ruling<'a> {
    pub dice: &'a mut fastrand::Rng,
    pub mode_events: Vec<ModeEvent>,
    pub kills: Vec<Kill>,
    /// Everybody is to spawn afresh.
    pub respawns_all: bool,
}

/// Everybody is told of it, once.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ModeEvent {
    /// Each names the team whose flag it is.
    FlagTaken(Team, PlayerId),
    FlagDropped(Team),
    FlagReturned(Team),
    FlagCaptured(Team, PlayerId),
    /// A point that is not announced, such as one more second on the hill.
    Scored(PlayerId),
    BoutWon(Option<PlayerId>),
}

impl ModeEvent {
    /// Who gets a point for it.
    pub fn scorer(self) -> Option<PlayerId> {
        match self {
            Self::FlagCaptured(_, player) | Self::Scored(player) => Some(player),
            Self::BoutWon(winner) => winner,
            Self::FlagTaken(..) | Self::FlagDropped(_) | Self::FlagReturned(_) => None,
        }
    }
}

/// Where a bot should be.
#[derive(Debug, Clone, Copy)]
pub struct Goal {
    pub zone: Zone,
    /// It stops for no fight and no pickup on the way.
    pub is_urgent: bool,
}
