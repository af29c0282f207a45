//! Everybody's score in this round, kept in case the host goes.

use std::collections::BTreeMap;

use crate::game::World;
use crate::game::tuning::MAX_PLAYERS;
use crate::session::{Claim, Member, Record, Roster};

const MAX_REMEMBERED: usize = 2 * MAX_PLAYERS;

/// Those who have since left or begun to watch stay in it.
#[derive(Clone, Default)]
pub struct Standings(BTreeMap<Claim, (Member, Record)>);

impl Standings {
    pub fn note(&mut self, world: &World, roster: &Roster) {
        if self.0.len() > MAX_REMEMBERED {
            self.0.clear();
        }
        for (player, member) in world.players.iter().filter_map(|player| Some((player, roster.get(&player.id)?))) {
            self.0.insert(member.claim, (member.clone(), Record::of(player)));
        }
    }

    /// The best first.
    pub fn ranked(self) -> Vec<(Member, Record)> {
        let mut ranked = Vec::from_iter(self.0.into_values());
        ranked.sort_by_key(|(_, record)| (std::cmp::Reverse(record.kills), record.deaths));
        ranked
    }
}
