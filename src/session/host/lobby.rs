//! Who has a place in the match, and who may have one.

use std::collections::{BTreeMap, VecDeque};

use crate::arena::{Bot, Controller, Score};
use crate::session::{COLOURS, CONSOLE_NAME, Claim, Greeting, MAX_NAME, Member, Roster};
use crate::text;
use hindsight_netcode::PlayerId;
use hindsight_netcode::link::{Household, RateLimit};
use hindsight_netcode::{Reason, Seconds};

/// The transport lets a few more connect, to be refused here or to take their own seat back.
const MAX_SEATS_FOR_A_HOUSEHOLD: usize = 8;
const MAX_REMEMBERED: usize = 256;
/// Chat and changes between playing and watching, both of which everybody else is sent.
const REQUESTS: RateLimit = RateLimit::new(1.0, 5.0);
const WARNINGS: RateLimit = RateLimit::new(0.3, 1.0);

/// How a player who comes back is known again.
#[derive(Debug, Clone, Default)]
pub struct Identity {
    pub claim: Claim,
    /// A program that has been restarted has lost its token, but has the same name and address.
    pub known_as: Option<(String, Household)>,
}

impl Identity {
    pub fn new(greeting: &Greeting, household: Household) -> Self {
        let name = text::clean(&greeting.name, MAX_NAME);
        Self { claim: greeting.claim(), known_as: (!name.is_empty()).then_some((name, household)) }
    }

    fn is_namesake_of(&self, other: &Self) -> bool {
        self.known_as.is_some() && self.known_as == other.known_as
    }
}

pub enum Occupant {
    Person(Household),
    Bot(Box<(Bot, Controller)>),
}

pub struct Seat {
    pub member: Member,
    pub occupant: Occupant,
    pub identity: Identity,
    /// Their score while they are watching.
    pub score: Score,
    /// What they had on leaving the world in this round. Coming back is no way to heal.
    pub health: Option<u8>,
    pub watching: bool,
    pub request_limit: RateLimit,
    pub warning_limit: RateLimit,
}

/// A connection that is waiting for a seat.
pub struct Applicant {
    pub greeting: Greeting,
    pub household: Household,
    pub at: Seconds,
}

#[derive(Default)]
pub struct Lobby {
    pub seats: BTreeMap<PlayerId, Seat>,
    pub applicants: BTreeMap<PlayerId, Applicant>,
    departed: VecDeque<(Identity, Score, Option<u8>)>,
}

impl Lobby {
    pub fn roster(&self) -> Roster {
        self.seats.iter().map(|(&id, seat)| (id, seat.member.clone())).collect()
    }

    pub fn people(&self) -> impl Iterator<Item = (PlayerId, &Seat)> {
        self.seats.iter().filter(|(_, seat)| !seat.member.is_bot).map(|(&id, seat)| (id, seat))
    }

    /// The seat that may be this player's own, from a connection that has died, and whether that is certain.
    pub fn earlier_seat(&self, identity: &Identity) -> Option<(PlayerId, bool)> {
        let by_token = self.people().find(|(_, seat)| seat.identity.claim == identity.claim).map(|(id, _)| (id, true));
        by_token.or_else(|| {
            self.people().find(|(_, seat)| seat.identity.is_namesake_of(identity)).map(|(id, _)| (id, false))
        })
    }

    /// Bots are not counted: they make room.
    pub fn check_room(&self, household: Household, max_players: usize) -> Result<(), Reason> {
        let housemates =
            self.people().filter(|(_, seat)| matches!(seat.occupant, Occupant::Person(h) if h == household));
        if self.people().count() >= max_players {
            Err(Reason::Full)
        } else if !household.is_loopback()
            && housemates.count() >= (max_players - 1).clamp(1, MAX_SEATS_FOR_A_HOUSEHOLD)
        {
            Err(Reason::TooManyFromAddress)
        } else {
            Ok(())
        }
    }

    pub fn seat(&mut self, id: PlayerId, greeting: &Greeting, identity: Identity, occupant: Occupant) -> Member {
        let by_token = self.departed.iter().position(|(left, ..)| left.claim == identity.claim);
        let returning = by_token.or_else(|| self.departed.iter().position(|(left, ..)| left.is_namesake_of(&identity)));
        let (_, score, health) = returning.and_then(|place| self.departed.remove(place)).unwrap_or_default();

        let wearers = |colour| self.seats.values().filter(|seat| seat.member.colour == colour).count();
        let rarest = (0..COLOURS).min_by_key(|&colour| wearers(colour)).unwrap_or_default();
        let member = Member {
            name: self.unique_name(&greeting.name),
            colour: greeting.colour.map_or(rarest, |colour| colour % COLOURS),
            is_bot: matches!(occupant, Occupant::Bot(_)),
            claim: identity.claim,
            ping: 0,
        };
        let (watching, request_limit, warning_limit) = (greeting.watching, REQUESTS, WARNINGS);
        self.seats.insert(
            id,
            Seat { member: member.clone(), occupant, identity, score, health, watching, request_limit, warning_limit },
        );
        member
    }

    pub fn remember(&mut self, identity: Identity, score: Score, health: Option<u8>) {
        self.departed.truncate(MAX_REMEMBERED - 1);
        self.departed.push_front((identity, score, health));
    }

    pub fn forget_scores(&mut self) {
        self.departed.clear();
        self.seats.values_mut().for_each(|seat| (seat.score, seat.health) = Default::default());
    }

    fn unique_name(&self, wanted: &str) -> String {
        let wanted = Some(text::clean(wanted, MAX_NAME)).filter(|name| !name.is_empty()).unwrap_or("Player".into());
        let numbered = (2..).map(|number| format!("{} {number}", text::clean(&wanted, MAX_NAME - 4)));
        let is_free = |name: &String| {
            self.seats
                .values()
                .map(|seat| seat.member.name.as_str())
                .chain([CONSOLE_NAME])
                .all(|taken| taken.to_lowercase() != name.to_lowercase())
        };
        [wanted.clone()].into_iter().chain(numbered).find(is_free).expect("there are more numbers than seats")
    }
}
