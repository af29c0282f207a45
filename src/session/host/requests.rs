//! What players ask of the host, and what the host does about a player.

use hindsight_netcode::link::Household;
use hindsight_netcode::{Endpoint, PlayerId, Reason, Seconds};

use super::lobby::Occupant;
use super::{HostReport, Match};
use crate::arena::tuning::MAX_HEALTH;
use crate::session::{CONSOLE_NAME, MAX_CHAT, News, Request};
use crate::text;

/// Somebody who is wounded stays in play this long, so that watching is no way out of a fight.
const WAIT_TO_WATCH: Seconds = 2.0;

pub struct Ban {
    pub name: String,
    household: Household,
}

impl Match {
    pub(super) fn handle_request(&mut self, id: PlayerId, request: Request) {
        let now = self.now();
        let Some(seat) = self.lobby.seats.get_mut(&id) else { return };
        // Nobody else is told whom a watcher follows.
        if !matches!(request, Request::Follow(_)) && !seat.request_limit.allow(now) {
            if seat.warning_limit.allow(now) {
                self.tell(id, News::Chat(None, "Too fast: that was not passed on.".into()));
            }
            return;
        }
        match request {
            Request::Chat(line) => self.chat(Some(id), &line),
            Request::TeamChat(line) => self.team_chat(id, &line),
            Request::Team(team) => self.choose_team(id, team),
            Request::Ready(is_ready) => self.change_member(id, |member| member.is_ready = is_ready),
            Request::Vote(place) => {
                if self.results.as_ref().is_some_and(|results| usize::from(place) < results.ballot.len()) {
                    self.change_member(id, |member| member.vote = Some(place));
                }
            }
            Request::Follow(chosen) => {
                let follows = &mut self.host.world_mut().host_only.follows;
                follows.retain(|&(watcher, _)| watcher != id);
                follows.push((id, chosen));
            }
            Request::Watch(true) => {
                let is_wounded = self.host.world().player(id).is_some_and(|it| (1..MAX_HEALTH).contains(&it.health));
                seat.watches_from.get_or_insert(if is_wounded { now + WAIT_TO_WATCH } else { now });
                if is_wounded {
                    self.tell(id, News::Chat(None, format!("You will be watching in {WAIT_TO_WATCH} seconds.")));
                }
            }
            Request::Watch(false) => {
                seat.watches_from = None;
                if std::mem::take(&mut seat.watching) {
                    self.start_playing(id);
                    let is_round_on = !self.world().round.is_warm_up;
                    self.change_member(id, |member| member.is_ready |= is_round_on);
                }
            }
        }
    }

    /// With no sender, it is the host's console that speaks.
    pub fn chat(&mut self, from: Option<PlayerId>, line: &str) {
        let line = text::clean(line, MAX_CHAT);
        if !line.is_empty() {
            let name = from.and_then(|id| self.lobby.seats.get(&id)).map_or(CONSOLE_NAME, |seat| &seat.member.name);
            self.reports.push(HostReport::Chat { name: name.to_owned(), line: line.clone() });
            self.tell_all(News::Chat(from, line));
        }
    }

    /// It is not logged, since the host may be playing for the other team. With no team, it goes to everybody.
    fn team_chat(&mut self, from: PlayerId, line: &str) {
        let Some(team) = self.scores().of(from).and_then(|score| score.team) else {
            return self.chat(Some(from), line);
        };
        let line = text::clean(line, MAX_CHAT);
        for mate in Vec::from_iter(self.scores().members_of(team).filter(|_| !line.is_empty())) {
            self.tell(mate, News::TeamChat(from, line.clone()));
        }
    }

    /// `reason` is [`Reason::Kicked`], or [`Reason::Banned`] to keep their address out as well.
    pub fn expel(&mut self, player: PlayerId, reason: Reason) {
        let Some(seat) = self.lobby.seats.get(&player) else { return };
        let Occupant::Person(household) = &seat.occupant else { return };
        let name = seat.member.name.clone();
        if reason == Reason::Banned {
            self.bans.retain(|ban| ban.household != *household);
            self.bans.push(Ban { name: name.clone(), household: *household });
        }
        self.host.dismiss(player, reason);
        let verb = if reason == Reason::Banned { "banned" } else { "kicked" };
        self.tell_all(News::Chat(None, format!("The host has {verb} {name}.")));
    }

    pub fn bans(&self) -> &[Ban] {
        &self.bans
    }

    /// Lifts the bans whose names are `wanted`, and says how many there were.
    pub fn unban(&mut self, wanted: impl Fn(&str) -> bool) -> usize {
        let lifted = Vec::from_iter(self.bans.extract_if(.., |ban| wanted(&ban.name)));
        for ban in lifted.iter() {
            self.transport_mut().unban(ban.household);
        }
        lifted.len()
    }
}
