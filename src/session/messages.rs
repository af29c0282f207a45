//! What the two ends of a match tell each other, besides inputs and snapshots.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use blake2::{Blake2s, Digest, digest::consts::U8};
use hindsight_netcode::link::handshake;
use hindsight_netcode::{PlayerId, Seconds};
use serde::{Deserialize, Serialize};

use super::{Invite, PublicKey};
use crate::arena::{
    AwardWinner, HitRecord, Kill, Mode, ModeEvent, Positions, Round, Rules, Score, Scores, Skill, Team,
};

pub const MAX_NAME: usize = 16;
pub const MAX_CHAT: usize = 200;
/// How many are kept to be read.
pub const MAX_CHAT_LINES: usize = 10_000;
/// Whom the chat says the host's console is. No player can be called so.
pub const CONSOLE_NAME: &str = "Server";
pub const MAX_CERTIFICATE_BYTES: usize = 64 << 10;
/// Of a kill cam or a replay.
pub const CLIP_LENGTH: Seconds = 0.6;
pub const REPLAY_STEPS: u32 = 18;
pub const BALLOT: usize = 3;
pub const COLOURS: u8 = 16;

/// Who a player says they are. It travels with the handshake.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Greeting {
    /// The host makes one up if it is empty.
    pub name: String,
    /// The host chooses one if there is none.
    pub colour: Option<u8>,
    /// A secret that lasts as long as the program runs. Whoever comes back with it gets their score back.
    pub token: [u8; 16],
    pub watching: bool,
    /// Whether they would take the match over if its host went.
    pub can_host: bool,
    /// What they would answer to at a relay then.
    pub host_key: Option<PublicKey>,
    pub is_invited: bool,
    /// Whether the game is reconnecting by itself, with nobody having asked it to.
    pub is_automatic: bool,
}

impl Greeting {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            colour: None,
            token: handshake::random(),
            watching: false,
            can_host: true,
            host_key: None,
            is_invited: false,
            is_automatic: false,
        }
    }

    pub fn claim(&self) -> Claim {
        Claim(Blake2s::<U8>::digest(self.token).into())
    }
}

/// The hash of a token. Everybody has it, so that any of them can know the player again after taking over as host.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Claim([u8; 8]);

impl Claim {
    /// The same on every host, so that a bot too keeps its score. Nobody knows a token for it.
    pub fn of_bot(index: usize) -> Self {
        Self((index as u64).to_le_bytes())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub colour: u8,
    pub is_bot: bool,
    pub claim: Claim,
    /// In milliseconds.
    pub ping: u16,
    pub succession: Option<Succession>,
    /// See [`Greeting::host_key`].
    pub host_key: Option<PublicKey>,
    pub is_invited: bool,
    pub is_ready: bool,
    /// A place on the ballot of the [`Results`].
    pub vote: Option<u8>,
    /// Rounds won this evening.
    pub wins: u16,
}

/// What is shown when a round is over, besides its scores.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub award_winners: Vec<AwardWinner>,
    /// Built-in maps to vote among. There are none if the host has chosen the map.
    pub ballot: Vec<String>,
    pub last_kill: Option<Replay>,
}

/// The moments before a kill, from the killer's side. The host cuts it, since most players were not sent them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub kill: Kill,
    /// There is none for a fall.
    pub shot: Option<HitRecord>,
    pub clip: Vec<Positions>,
}

/// The match's invite, which all its players are told. With another key in it, it leads to whoever takes over.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rendezvous {
    pub invite: Invite,
    /// In DER, if the relay is the host's own.
    pub certificates: Vec<Vec<u8>>,
}

impl Rendezvous {
    pub fn is_sane(&self) -> bool {
        self.invite.is_sane() && hindsight_netcode::wire::encode(&self.certificates).len() <= MAX_CERTIFICATE_BYTES
    }
}

/// A place in the line to take over as host, the least first. The host deals these out as players join, so all agree
/// on the line whenever it dies.
pub type Succession = (bool, u32);

/// Of several who host the same match, the least stays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bid {
    /// `None` for a host who is settled.
    pub succession: Option<Succession>,
    /// Tells any two hosts apart.
    pub lot: u64,
}

/// Everybody in the match. Those who are not also in the scores are watching.
pub type Roster = BTreeMap<PlayerId, Member>;

/// The host's settings that are not among the [`Rules`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// Stays the same when another player takes over as host.
    pub match_id: [u8; 8],
    /// Whether each round brings the next built-in map.
    pub rotates: bool,
    pub max_players: u8,
    pub bots: u8,
    /// Whether `bots` counts the people too, so that a bot leaves for each who plays.
    pub fills: bool,
    /// Whether a round waits for those who are not ready.
    pub warms_up: bool,
    pub skill: Skill,
    pub snapshot_rate: u16,
    pub max_rewind_ms: u16,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            match_id: handshake::random(),
            rotates: false,
            max_players: 16,
            bots: 0,
            fills: false,
            warms_up: false,
            skill: Skill::default(),
            snapshot_rate: 60,
            max_rewind_ms: 500,
        }
    }
}

/// All that it takes to carry a match on elsewhere. Every client has it at every moment.
#[derive(Debug, Clone)]
pub struct Handover {
    pub rules: Rules,
    pub setup: Setup,
    pub round: Round,
    /// Empty for none.
    pub password: String,
    /// The best first.
    pub standings: Vec<(Member, Score)>,
    pub old_host: SocketAddr,
    pub succession: Option<Succession>,
    /// Who is first in line, if that is somebody else.
    pub heir: Option<String>,
    /// The keys of the others who may take over, in line.
    pub heir_keys: Vec<PublicKey>,
    /// How many are ahead in the line.
    pub place_in_line: usize,
    /// If anybody has come by invite.
    pub rendezvous: Option<Rendezvous>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Message {
    FromHost(News),
    FromGuest(Request),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum News {
    Setup(Setup),
    /// Who was there first.
    Roster(Roster),
    Arrived(PlayerId, Member),
    Left(PlayerId),
    /// All of them, for a newcomer or a new round.
    Scores(Scores),
    /// Somebody has begun to play, or with `None`, has stopped.
    Score(PlayerId, Option<Score>),
    Kill(Kill),
    /// Those that have changed, in milliseconds.
    Pings(Vec<(PlayerId, u16)>),
    /// With no sender, it is from the host's console.
    Chat(Option<PlayerId>, String),
    /// For the victim's kill cam.
    HitRecord(HitRecord),
    LinkTooSlow,
    /// A hit by somebody whom its victim is not sent, from the edge of their screen on.
    ShotFromOutside(HitRecord),
    /// A new one, which those who are playing need to reconnect or to take over.
    Password(String),
    Rendezvous(Rendezvous),
    ModeEvent(ModeEvent),
    /// Somebody is ready, has voted, or has won a round.
    Changed(PlayerId, Member),
    Results(Results),
    TeamChat(PlayerId, String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Request {
    Chat(String),
    Watch(bool),
    TeamChat(String),
    Team(Team),
    Ready(bool),
    Vote(u8),
    /// Whom a watcher's camera is on.
    Follow(PlayerId),
}

/// A host's answer to a search on the LAN.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Advert {
    pub match_id: [u8; 8],
    pub bid: Bid,
    pub name: String,
    pub map: String,
    pub mode: Mode,
    pub people: u8,
    pub bots: u8,
    pub max_players: u8,
    pub has_password: bool,
}

impl Advert {
    /// Such as "1 person and 2 bots".
    pub fn company(&self) -> String {
        let people = if self.people == 1 { "1 person".into() } else { format!("{} people", self.people) };
        match self.bots {
            0 => people,
            1 => format!("{people} and 1 bot"),
            bots => format!("{people} and {bots} bots"),
        }
    }
}
