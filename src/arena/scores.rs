//! Who is playing, on which team, and how well. It travels apart from the world, of which a player sees only a part.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hindsight_netcode::PlayerId;
use serde::{Deserialize, Serialize};

use super::{Kill, ModeEvent, Team};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub team: Option<Team>,
    pub kills: u16,
    pub deaths: u16,
    /// Captures, seconds on the hill, or bouts won.
    pub points: u16,
    /// Kills since the last death, and the most of those.
    pub streak: u8,
    pub best_streak: u8,
}

impl Score {
    /// Sorts the best first.
    pub fn rank(self) -> (Reverse<(u16, u16)>, u16) {
        (Reverse((self.points, self.kills)), self.deaths)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores(pub BTreeMap<PlayerId, Score>);

impl Scores {
    /// `None` for somebody who is watching.
    pub fn of(&self, player: PlayerId) -> Option<Score> {
        self.0.get(&player).copied()
    }

    pub fn record_kill(&mut self, Kill { victim, killer, .. }: Kill) {
        if let Some(score) = self.0.get_mut(&victim) {
            score.deaths = score.deaths.saturating_add(1);
            score.streak = 0;
        }
        if let Some(score) = self.0.get_mut(&killer).filter(|_| killer != victim) {
            score.kills = score.kills.saturating_add(1);
            score.streak = score.streak.saturating_add(1);
            score.best_streak = score.best_streak.max(score.streak);
        }
    }

    pub fn record_mode_event(&mut self, mode_event: ModeEvent) {
        if let Some(score) = mode_event.scorer().and_then(|scorer| self.0.get_mut(&scorer)) {
            score.points = score.points.saturating_add(1);
        }
    }

    /// The best first.
    pub fn ranked(&self) -> Vec<(PlayerId, Score)> {
        let mut ranked = Vec::from_iter(self.0.clone());
        ranked.sort_by_key(|(_, score)| score.rank());
        ranked
    }

    /// The best of `players`.
    pub fn best_of(&self, players: impl Iterator<Item = PlayerId>) -> Option<PlayerId> {
        players.filter_map(|id| Some((self.of(id)?.rank(), id))).min().map(|(_, id)| id)
    }

    pub fn members_of(&self, team: Team) -> impl DoubleEndedIterator<Item = PlayerId> {
        self.0.iter().filter(move |(_, score)| score.team == Some(team)).map(|(&id, _)| id)
    }
}
