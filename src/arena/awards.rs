//! What is worth a mention when a round is over, besides winning it.

use std::collections::BTreeMap;

use hindsight_netcode::PlayerId;
use serde::{Deserialize, Serialize};

use super::{Score, Scores};

/// With fewer, a good share of hits is luck.
const SHOTS_FOR_ACCURACY: u32 = 10;

/// What the referee counts for each player, apart from their score.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub shots: u32,
    pub hits: u32,
    pub damage: u32,
    pub shoves: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Award {
    BestStreak,
    Accuracy,
    Damage,
    Shoves,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct AwardWinner {
    pub award: Award,
    pub player: PlayerId,
    pub figure: u32,
}

impl Award {
    pub const ALL: [Self; 4] = [Self::BestStreak, Self::Accuracy, Self::Damage, Self::Shoves];

    /// 0 for nothing worth a mention.
    fn figure(self, score: Score, tally: Tally) -> u32 {
        match self {
            Self::BestStreak if score.best_streak < 2 => 0,
            Self::BestStreak => score.best_streak.into(),
            Self::Accuracy if tally.shots < SHOTS_FOR_ACCURACY => 0,
            Self::Accuracy => (100 * u64::from(tally.hits) / u64::from(tally.shots)).min(100) as u32,
            Self::Damage => tally.damage,
            Self::Shoves => tally.shoves,
        }
    }
}

pub fn award_winners(scores: &Scores, tallies: &BTreeMap<PlayerId, Tally>) -> Vec<AwardWinner> {
    let winner_of = |award: Award| {
        let figures = scores.0.iter().map(|(&player, &score)| AwardWinner {
            award,
            player,
            figure: award.figure(score, tallies.get(&player).copied().unwrap_or_default()),
        });
        figures.filter(|winner| winner.figure > 0).max_by_key(|winner| winner.figure)
    };
    Award::ALL.into_iter().filter_map(winner_of).collect()
}
