//! Who is playing, on which team, and how well. It travels apart from the world, of which a player sees only a part.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hindsight_netcode::PlayerId;
use serde::{Deserialize, Serialize};

use super::{Kill, Team};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub team: Option<Team>,
    pub kills: u16,
    pub deaths: u16,
}

impl Score {
    /// Sorts the best first.
    pub fn rank(self) -> (Reverse<u16>, u16) {
        (Reverse(self.kills), self.deaths)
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
        }
        if let Some(score) = self.0.get_mut(&killer).filter(|_| killer != victim) {
            score.kills = score.kills.saturating_add(1);
        }
    }

    /// The best first.
    pub fn ranked(&self) -> Vec<(PlayerId, Score)> {
        let mut ranked = Vec::from_iter(self.0.clone());
        ranked.sort_by_key(|(_, score)| score.rank());
        ranked
    }

    pub fn leader(&self) -> Option<(PlayerId, Score)> {
        self.0.iter().map(|(&id, &score)| (id, score)).min_by_key(|(_, score)| score.rank())
    }

    pub fn smaller_team(&self) -> Team {
        let size = |team| self.0.values().filter(|score| score.team == Some(team)).count();
        if size(Team::Blue) < size(Team::Orange) { Team::Blue } else { Team::Orange }
    }
}
