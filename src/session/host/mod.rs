//! The hosting end of a match: runs the ticks and the rounds, and takes the host's orders.

mod admission;
mod departed;
mod links;
mod lobby;
mod seating;

use std::sync::Arc;

use glam::Vec2;
use hindsight_netcode::link::{Transport, handshake};
use hindsight_netcode::{Endpoint, Host, HostConfig, PlayerId, Reason, Seconds, TickRate, wire};

use self::departed::{Belongings, Identity};
use self::links::LinkWatch;
use self::lobby::{Lobby, Occupant};
use super::{Advert, Bid, Handover, Message, News, Rendezvous, Roster, Setup, Succession};
use crate::arena::sight::{self, Area};
use crate::arena::tuning::{MAX_PLAYERS, RESULTS_TIME, TICK_RATE};
use crate::arena::{Arena, Evidence, Press, Referee, Rules, Rulings, Score, Scores, Terms, Verdict, World, Wound};
use crate::{maps, text};

/// Connections beyond the seats, for those who are being refused. All who are seated may also be reconnecting at once.
const SPARE_CONNECTIONS: u8 = 12;
/// So that an advert is never longer than the search that it answers.
const MAX_ADVERT_TEXT: usize = 24;

#[derive(Clone)]
pub struct MatchConfig {
    pub rules: Rules,
    pub setup: Setup,
    /// Empty for none.
    pub password: String,
    pub seed: u64,
}

impl MatchConfig {
    /// The defaults, on one map.
    pub fn new(arena: Arc<Arena>, seed: u64) -> Self {
        let rules = Rules { arena, tick_rate: TickRate::new(TICK_RATE), terms: Terms::default() };
        Self { rules, setup: Setup::default(), password: String::new(), seed }
    }
}

/// What has happened, for the trace, the console and the lab.
#[derive(Debug, Clone, PartialEq)]
pub enum HostReport {
    /// Only if [`Match::reports_ticks`] is set.
    Tick {
        time: Seconds,
        players: Vec<(PlayerId, Vec2)>,
    },
    Verdict {
        time: Seconds,
        verdict: Verdict,
    },
    Joined {
        id: PlayerId,
        name: String,
    },
    Left {
        name: String,
        reason: Reason,
    },
    Chat {
        name: String,
        line: String,
    },
    /// See [`Match::link_warning`].
    LinkWarning(Option<String>),
    RoundBegan {
        map: String,
    },
    RoundEnded {
        scores: Vec<(String, u16)>,
    },
}

pub struct Match {
    pub host: Host<Rules>,
    pub reports: Vec<HostReport>,
    pub reports_ticks: bool,
    setup: Setup,
    password: String,
    rendezvous: Option<Rendezvous>,
    pub referee: Referee,
    lobby: Lobby,
    links: LinkWatch,
    bid: Bid,
    dice: fastrand::Rng,
}

impl Match {
    pub const MAX_REWIND_MS: u16 = 2000;

    pub fn new(config: MatchConfig) -> Self {
        let MatchConfig { rules, mut setup, password, seed } = config;
        // A setup may have come from another host.
        setup.max_players = setup.max_players.clamp(1, MAX_PLAYERS as u8);
        setup.snapshot_rate = setup.snapshot_rate.clamp(10, rules.tick_rate.hz());
        setup.max_rewind_ms = setup.max_rewind_ms.min(Self::MAX_REWIND_MS);

        let config = HostConfig {
            snapshot_rate: setup.snapshot_rate,
            max_rewind: f64::from(setup.max_rewind_ms) / 1000.0,
            max_guests: setup.max_players.saturating_mul(2).saturating_add(SPARE_CONNECTIONS),
            password: password.clone(),
            asks_before_admitting: true,
            relays_broadcasts: false,
        };
        let world = rules.empty_world();
        let mut dice = fastrand::Rng::with_seed(seed);
        let mut started = Self {
            host: Host::with_config(rules, world, config).expect("every arena can be sent"),
            reports: Vec::new(),
            reports_ticks: false,
            setup,
            password,
            rendezvous: None,
            referee: Referee::new(dice.u64(..)),
            lobby: Lobby::default(),
            links: LinkWatch::default(),
            bid: Bid { succession: None, lot: u64::from_le_bytes(handshake::random()) },
            dice,
        };
        started.advertise();
        started
    }

    /// Carries on a match whose host has gone. Each player gets their score and team back as they join.
    pub fn resume(handover: Handover, seed: u64) -> Self {
        let Handover { rules, setup, password, round, standings, .. } = handover;
        let mut resumed = Self::new(MatchConfig { rules, setup, password, seed });
        resumed.host.world_mut().round = round;
        for (member, score) in standings {
            let identity = Identity { claim: member.claim, known_as: (!member.is_bot).then_some((member.name, None)) };
            resumed.lobby.departed.remember(identity, Belongings { score, ..Belongings::default() });
        }
        resumed
    }

    pub fn rules(&self) -> &Rules {
        self.host.game()
    }

    pub fn world(&self) -> &World {
        self.host.world()
    }

    pub fn scores(&self) -> &Scores {
        &self.referee.scores
    }

    pub fn setup(&self) -> Setup {
        self.setup
    }

    pub fn roster(&self) -> Roster {
        self.lobby.roster()
    }

    /// `reason` is [`Reason::Kicked`], or [`Reason::Banned`] to keep their address out as well.
    pub fn expel(&mut self, player: PlayerId, reason: Reason) {
        self.host.dismiss(player, reason);
    }

    /// Empty for none.
    pub fn password(&self) -> &str {
        &self.password
    }

    pub fn set_password(&mut self, password: &str) {
        self.transport_mut().set_password(password);
        self.password = password.to_owned();
        self.tell_all(News::Password(password.to_owned()));
        self.advertise();
    }

    pub fn set_rendezvous(&mut self, rendezvous: Rendezvous) {
        self.tell_all(News::Rendezvous(rendezvous.clone()));
        self.rendezvous = Some(rendezvous);
    }

    /// Tells searches that this host is bidding to take over, or with `None`, that it has. Returns the bid.
    pub fn set_bid(&mut self, succession: Option<Succession>) -> Bid {
        self.bid.succession = succession;
        self.advertise();
        self.bid
    }

    pub fn set_snapshot_rate(&mut self, hz: u16) {
        self.setup.snapshot_rate = hz.min(self.rules().tick_rate.hz());
        self.host.set_snapshot_rate(self.setup.snapshot_rate);
        self.tell_all(News::Setup(self.setup));
    }

    /// Starts a new round on `arena`. Nobody is disconnected, and teams stay as they are.
    pub fn start_round(&mut self, arena: Arc<Arena>) {
        let rules = Rules { arena, ..self.rules().clone() };
        let world = World { tick: self.host.tick(), ..rules.empty_world() };
        let players = std::mem::replace(&mut self.referee, Referee::new(self.dice.u64(..))).scores.0;
        for (&id, &Score { team, .. }) in &players {
            self.referee.enrol(&rules, id, Score { team, ..Score::default() });
        }
        self.lobby.forget_scores();
        self.reports.push(HostReport::RoundBegan { map: rules.arena.name.clone() });
        self.host.restart(rules, world).expect("every arena can be sent");
        self.tell_all(News::Scores(self.scores().clone()));
        players.into_keys().for_each(|id| self.enter_world(id));
        self.advertise();
    }

    pub fn restart(&mut self) {
        self.start_round(self.rules().arena.clone());
    }

    /// Deals the teams anew, and restarts.
    pub fn shuffle_teams(&mut self) {
        let mut players = Vec::from_iter(std::mem::take(&mut self.referee.scores.0).into_keys());
        self.dice.shuffle(&mut players);
        for id in players {
            self.referee.enrol(self.host.game(), id, Score::default());
        }
        self.restart();
    }

    fn play_tick(&mut self) {
        self.steer_bots();
        self.referee.blind = self.host.still_blind();
        let was_over = self.world().round.is_over();
        let (mut rulings, mut too_slow) = (Rulings::default(), Vec::new());
        self.host.play_tick(|world, actions, history, _| {
            too_slow.extend(actions.iter().filter(|action| action.is_beyond_bound).map(|action| action.player));
            rulings = self.referee.judge(world, actions, history);
        });
        self.pass_on(rulings);
        let now = self.now();
        for id in too_slow {
            if self.lobby.seats.get_mut(&id).is_some_and(|seat| seat.warning_limit.allow(now)) {
                self.tell(id, News::LinkTooSlow);
            }
        }

        let round = self.world().round;
        if round.is_over() && !was_over {
            let name = |id| self.lobby.seats.get(&id).map(|seat| seat.member.name.clone()).unwrap_or_default();
            let scores = self.scores().ranked().into_iter().map(|(id, score)| (name(id), score.kills)).collect();
            self.reports.push(HostReport::RoundEnded { scores });
        }
        if self.rules().tick_rate.seconds(round.over_for.into()) >= RESULTS_TIME {
            self.start_round(self.next_arena());
        }
    }

    fn pass_on(&mut self, rulings: Rulings) {
        let time = self.rules().tick_rate.time_of(self.host.tick());
        if self.reports_ticks {
            let players = self.world().living().map(|player| (player.id, player.position)).collect();
            self.reports.push(HostReport::Tick { time, players });
        }
        self.reports.extend(rulings.verdicts.into_iter().map(|verdict| HostReport::Verdict { time, verdict }));
        rulings.wounds.into_iter().for_each(|wound| self.tell_of(wound));
        rulings.kills.into_iter().for_each(|kill| self.tell_all(News::Kill(kill)));
    }

    fn tell_of(&mut self, Wound { victim, is_fatal, mut evidence }: Wound) {
        let area = Area::around(self.rules().arena.size, sight::focus_of(self.rules(), self.world(), victim), 0.0);
        let is_from_outside = !area.contains(evidence.origin) && !evidence.weapon.is_rocket();
        evidence.crop(area);
        if is_from_outside {
            self.tell(victim, News::ShotFromOutside(Evidence { seen: Vec::new(), ..evidence }));
        }
        if is_fatal {
            self.tell(victim, News::Evidence(evidence));
        }
    }

    fn next_arena(&self) -> Arc<Arena> {
        let current = &self.rules().arena;
        if self.setup.rotates { maps::next(Some(current), self.scores().0.len()) } else { current.clone() }
    }

    fn steer_bots(&mut self) {
        let now = self.rules().tick_rate.time_of(self.host.tick());
        for (&id, seat) in self.lobby.seats.range_mut(PlayerId::FIRST_LOCAL..) {
            let (rules, world) = (self.host.game(), self.host.world());
            let (Occupant::Bot(bot), Some(me)) = (&mut seat.occupant, world.player(id)) else { continue };
            let (bot, controller) = &mut **bot;
            controller.set(bot.act(rules, world, me, controller.weapon(me), now), now);
            let command = controller.command(rules, world, id, now);
            let fire = command.fire.map(|fire| Press::Fire(fire.weapon, fire.aim.from(me.position), None));
            self.host.set_input(id, command.input);
            fire.into_iter().chain(command.dash).for_each(|press| self.host.press(id, press));
        }
    }

    fn advertise(&mut self) {
        let name =
            self.lobby.people().next().map_or("Open match".into(), |(_, seat)| format!("{}'s match", seat.member.name));
        let advert = Advert {
            match_id: self.setup.match_id,
            bid: self.bid,
            name: text::clean(&name, MAX_ADVERT_TEXT),
            map: text::clean(&self.rules().arena.name, MAX_ADVERT_TEXT),
            players: self.lobby.seats.len().min(self.setup.max_players.into()) as u8,
            max_players: self.setup.max_players,
            has_password: !self.password.is_empty(),
        };
        self.transport_mut().advertise(wire::encode(&advert));
    }

    /// It fails only for a bot, or for a guest who is leaving.
    fn tell(&mut self, player: PlayerId, news: News) {
        drop(self.host.send(player, &Message::FromHost(news)));
    }

    fn tell_all(&mut self, news: News) {
        self.host.broadcast(&Message::FromHost(news)).expect("all news is far shorter than a message may be");
    }
}

impl Endpoint for Match {
    fn transport(&self) -> &Transport {
        self.host.transport()
    }

    fn transport_mut(&mut self) -> &mut Transport {
        self.host.transport_mut()
    }

    fn advance(&mut self) {
        self.host.receive();
        // The host skips the ticks that it has slept through.
        self.host.world_mut().tick = self.host.tick();
        for event in self.host.events() {
            self.handle(event);
        }
        self.answer_applicants();
        self.release_watchers();
        while self.host.is_tick_due() {
            self.balance_bots();
            self.play_tick();
        }
        self.check_links();
        self.host.flush();
    }

    fn next_wake(&self) -> Seconds {
        let is_empty = self.lobby.seats.is_empty() && self.setup.bots == 0;
        if is_empty { self.transport().next_wake() } else { self.host.next_wake() }
    }
}
