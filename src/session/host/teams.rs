//! Keeps the teams even: in people first, and then in all, by moving bots.

use hindsight_netcode::PlayerId;

use super::Match;
use crate::arena::{Score, Team};
use crate::session::News;

impl Match {
    fn people_in(&self, team: Team) -> usize {
        self.scores().members_of(team).filter(|&id| id < PlayerId::FIRST_LOCAL).count()
    }

    fn size_of(&self, team: Team) -> usize {
        self.scores().members_of(team).count()
    }

    /// For somebody who is not in the scores yet. One who comes back keeps the team that they `had`.
    pub(super) fn team_for(&self, id: PlayerId, had: Option<Team>) -> Option<Team> {
        let is_person = id < PlayerId::FIRST_LOCAL;
        let weakest =
            Team::ALL.into_iter().min_by_key(|&team| (is_person.then(|| self.people_in(team)), self.size_of(team)));
        had.or(weakest).filter(|_| self.rules().terms.mode.facts().has_teams)
    }

    /// In the warm-up anybody may choose. Later, only if that makes the teams more even.
    pub(super) fn choose_team(&mut self, id: PlayerId, team: Team) {
        if self.scores().of(id).and_then(|score| score.team) != Some(team.other()) {
            return;
        }
        if !self.world().round.is_warm_up && self.people_in(team) >= self.people_in(team.other()) {
            return self.tell(id, News::Chat(None, "That would make the teams uneven.".into()));
        }
        self.lobby.choosers.retain(|&earlier| earlier != id);
        self.lobby.choosers.push(id);
        self.change_team(id, team);
        if self.people_in(team) > self.people_in(team.other()) + 1 {
            self.tell(id, News::Chat(None, "The teams are uneven: somebody will be moved at the start.".into()));
        }
    }

    /// A bot goes over while one team has two more than the other.
    pub(super) fn even_out_bots(&mut self) {
        for team in Team::ALL {
            while self.size_of(team) > self.size_of(team.other()) + 1
                && let Some(bot) = self.last_of(team).filter(|&id| id >= PlayerId::FIRST_LOCAL)
            {
                self.change_team(bot, team.other());
            }
        }
    }

    fn last_of(&self, team: Team) -> Option<PlayerId> {
        self.scores().members_of(team).next_back()
    }

    /// Between rounds. Those who never chose a side go over first, and then those who chose last.
    pub(super) fn even_out_people(&mut self) {
        for team in Team::ALL {
            while self.people_in(team) > self.people_in(team.other()) + 1 {
                let people = self.scores().members_of(team).filter(|&id| id < PlayerId::FIRST_LOCAL);
                let chose_as =
                    |id: &PlayerId| self.lobby.choosers.iter().position(|chooser| chooser == id).unwrap_or(usize::MAX);
                let Some(moved) = people.max_by_key(chose_as) else { break };
                self.change_team(moved, team.other());
                self.tell(
                    moved,
                    News::Chat(None, format!("You are {} now, to keep the teams even.", team.other().name())),
                );
            }
        }
    }

    fn change_team(&mut self, id: PlayerId, team: Team) {
        let Some(score) = self.scores().of(id) else { return };
        self.set_score(id, Score { team: Some(team), ..score });
        let before = self.world().player(id).copied();
        self.host.world_mut().players.retain(|player| player.id != id);
        self.enter_world(id);
        // It is no way to heal, or to come back sooner.
        if let (Some(before), Some(body)) = (before, self.host.world_mut().player_mut(id)) {
            body.health = before.health;
            body.died_at = before.died_at;
        }
    }

    /// Deals the teams anew, and restarts.
    pub fn shuffle_teams(&mut self) {
        let mut players = Vec::from_iter(std::mem::take(&mut self.referee.scores.0).into_keys());
        self.dice.shuffle(&mut players);
        players.sort_by_key(|&id| id >= PlayerId::FIRST_LOCAL);
        for id in players {
            let team = self.team_for(id, None);
            self.referee.scores.0.insert(id, Score { team, ..Score::default() });
        }
        self.restart();
    }
}
