//! Players and bots coming and going.

use super::lobby::{Identity, Knock, Occupant};
use super::{HostReport, MatchHost};
use crate::game::{Bot, Hands, Player, Rules};
use crate::netcode::PlayerId;
use crate::online::{Host, HostEvent};
use crate::session::{CONSOLE_NAME, Claim, Greeting, GuestNote, HostNote, MAX_CHAT, Member, Record};
use crate::transport::Reason;
use crate::{Seconds, text, wire};

/// A live client sends at least twenty times a second.
const SILENCE_OF_THE_DEAD: Seconds = 0.6;
const BOT_NAMES: [&str; 12] =
    ["Bolt", "Comet", "Flint", "Gizmo", "Jinx", "Nova", "Pixel", "Quark", "Rivet", "Sprocket", "Volt", "Widget"];

impl MatchHost {
    pub(super) fn handle(&mut self, id: PlayerId, event: HostEvent, now: Seconds) {
        match event {
            HostEvent::Knocked { greeting, household } => match wire::decode(&greeting) {
                Ok(greeting) => drop(self.lobby.knocks.insert(id, Knock { greeting, household, at: now })),
                Err(_) => self.host.dismiss(id, Reason::Misbehaved, now),
            },
            HostEvent::Joined => self.enter_world(id),
            HostEvent::Note(note) => self.handle_note(id, &note, now),
            HostEvent::Left(reason) => self.unseat(id, reason),
        }
    }

    fn handle_note(&mut self, id: PlayerId, note: &[u8], now: Seconds) {
        let Some(seat) = self.lobby.seats.get_mut(&id) else { return };
        if !seat.note_limit.allow(now) {
            if seat.warning_limit.allow(now) {
                self.tell(id, &HostNote::Chat(None, "Too fast: that was not passed on.".into()));
            }
            return;
        }
        match wire::decode(note) {
            Ok(GuestNote::Chat(line)) => self.chat(Some(id), &line),
            Ok(GuestNote::Watch(watching)) if seat.watching != watching => {
                seat.watching = watching;
                if watching { self.leave_world(id) } else { self.enter_world(id) }
            }
            _ => {}
        }
    }

    /// With no sender, it is the host's console that speaks.
    pub fn chat(&mut self, from: Option<PlayerId>, line: &str) {
        let line = text::clean(line, MAX_CHAT);
        if !line.is_empty() {
            let name = from.and_then(|id| self.lobby.seats.get(&id)).map_or(CONSOLE_NAME, |seat| &seat.member.name);
            self.reports.push(HostReport::Chat { name: name.to_owned(), line: line.clone() });
            self.tell_all(&HostNote::Chat(from, line));
        }
    }

    /// Seats or refuses each newcomer, unless it has yet to show whether they are somebody who is seated already.
    pub(super) fn answer_knocks(&mut self, now: Seconds) {
        for (id, knock) in std::mem::take(&mut self.lobby.knocks) {
            let identity = Identity::new(&knock.greeting, knock.household);
            if let Some((earlier, is_certain)) = self.lobby.earlier_seat(&identity) {
                let last_heard = self.host.last_heard(earlier).unwrap_or(f64::MIN);
                if is_certain || now - last_heard > SILENCE_OF_THE_DEAD {
                    self.host.dismiss(earlier, Reason::Replaced, now);
                    self.unseat(earlier, Reason::Replaced);
                } else if last_heard <= knock.at {
                    self.lobby.knocks.insert(id, knock);
                    continue;
                }
            }
            if let Err(reason) = self.lobby.check_room(knock.household, self.setup.max_players.into()) {
                self.host.dismiss(id, reason, now);
                continue;
            }
            let member = self.lobby.seat(id, &knock.greeting, identity, Occupant::Person(knock.household));
            self.balance_bots();
            self.announce(id, member);
            self.host.admit(id, now);
            self.tell(id, &HostNote::Setup(self.setup));
            self.tell(id, &HostNote::Roster(self.lobby.roster()));
        }
    }

    /// Adds or removes bots until there are as many as were asked for, or as there is room for.
    pub(super) fn balance_bots(&mut self) {
        let people = self.lobby.people().count();
        let wanted = usize::from(self.setup.bots).min(usize::from(self.setup.max_players).saturating_sub(people));
        let id_of = |index: usize| PlayerId(Host::<Rules>::FIRST_LOCAL_ID + index as u16);
        while self.lobby.seats.len() - people > wanted {
            self.unseat(id_of(self.lobby.seats.len() - people - 1), Reason::Quit);
        }
        for index in self.lobby.seats.len() - people..wanted {
            let greeting = Greeting::new(BOT_NAMES[index % BOT_NAMES.len()]);
            let bot = Occupant::Bot(Box::new((Bot::new(self.setup.skill, self.dice.u64(..)), Hands::default())));
            let member =
                self.lobby.seat(id_of(index), &greeting, Identity { claim: Claim::of_bot(index), known_as: None }, bot);
            self.announce(id_of(index), member);
            self.enter_world(id_of(index));
        }
    }

    fn announce(&mut self, id: PlayerId, member: Member) {
        if !member.is_bot {
            self.reports.push(HostReport::Joined { id, name: member.name.clone() });
        }
        self.tell_all(&HostNote::Arrived(id, member));
        self.advertise();
    }

    fn unseat(&mut self, id: PlayerId, reason: Reason) {
        self.lobby.knocks.remove(&id);
        self.leave_world(id);
        let Some(seat) = self.lobby.seats.remove(&id) else { return };
        if !seat.member.is_bot {
            self.reports.push(HostReport::Left { name: seat.member.name, reason });
        }
        self.lobby.remember(seat.identity, seat.record, seat.health);
        self.tell_all(&HostNote::Left(id));
        self.advertise();
    }

    fn enter_world(&mut self, id: PlayerId) {
        let Some(seat) = self.lobby.seats.get(&id).filter(|seat| !seat.watching) else { return };
        if self.world().player(id).is_none() {
            let (rules, Record { team, kills, deaths }) = (self.rules().clone(), seat.record);
            let player = Player { id, team, kills, deaths, ..Player::default() };
            self.referee.enter(&rules, self.host.server.world_mut(), player, seat.health);
        }
    }

    fn leave_world(&mut self, id: PlayerId) {
        let world = self.host.server.world_mut();
        if let (Some(player), Some(seat)) = (world.player(id), self.lobby.seats.get_mut(&id)) {
            (seat.record, seat.health) = (Record::of(player), Some(player.health));
        }
        world.players.retain(|player| player.id != id);
    }
}
