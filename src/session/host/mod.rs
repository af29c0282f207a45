//! The hosting end of a match: runs the ticks and the rounds, and takes the host's orders.

mod lobby;
mod seating;

use std::net::SocketAddr;
use std::sync::Arc;

use glam::Vec2;

use self::lobby::{Identity, Lobby, Occupant};
use super::{Advert, Handover, HostNote, PROTOCOL, Roster, Setup};
use crate::game::tuning::{MAX_PLAYERS, RESULTS_TIME};
use crate::game::{Arena, Player, Referee, Rules, Rulings, Terms, Verdict, World};
use crate::netcode::server::{self, Server};
use crate::netcode::{Command, PlayerId, TickRate};
use crate::online::Host;
use crate::transport::{Endpoint, Listener, Reason, Transmit};
use crate::{Seconds, maps, text, wire};

/// Connections beyond the seats, for those who are being refused or are taking their own seat back.
const SPARE_CONNECTIONS: usize = 12;
const PING_INTERVAL: Seconds = 2.0;
/// So that an advert is never longer than the search that it answers.
const MAX_ADVERT_TEXT: usize = 24;

#[derive(Clone)]
pub struct HostConfig {
    pub rules: Rules,
    pub setup: Setup,
    /// Empty for none.
    pub password: String,
    pub seed: u64,
}

impl HostConfig {
    /// The defaults, on one map.
    pub fn new(arena: Arc<Arena>, seed: u64) -> Self {
        let rules = Rules { arena, tick_rate: TickRate::default(), terms: Terms::default() };
        Self { rules, setup: Setup::default(), password: String::new(), seed }
    }
}

/// What has happened, for the trace, the console and the lab.
#[derive(Debug, Clone, PartialEq)]
pub enum HostReport {
    /// Only if [`MatchHost::reports_ticks`] is set.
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
    RoundBegan {
        map: String,
    },
    RoundEnded {
        scores: Vec<(String, u16)>,
    },
}

pub struct MatchHost {
    pub host: Host<Rules>,
    pub reports: Vec<HostReport>,
    pub reports_ticks: bool,
    setup: Setup,
    password: String,
    rotation: Vec<Arc<Arena>>,
    referee: Referee,
    lobby: Lobby,
    dice: fastrand::Rng,
}

impl MatchHost {
    pub const MAX_REWIND_MS: u16 = 2000;

    pub fn new(config: HostConfig, now: Seconds) -> Self {
        let HostConfig { rules, mut setup, password, seed } = config;
        // A setup may have come from another host.
        setup.max_players = setup.max_players.clamp(1, MAX_PLAYERS as u8);
        setup.snapshot_rate = setup.snapshot_rate.clamp(10, rules.tick_rate.hz());
        setup.max_rewind_ms = setup.max_rewind_ms.min(Self::MAX_REWIND_MS);

        let config =
            server::Config { snapshot_rate: setup.snapshot_rate, max_rewind: f64::from(setup.max_rewind_ms) / 1000.0 };
        let world = World { tick: rules.tick_rate.tick_at(now), ..rules.empty_world() };
        let listener = Listener::new(PROTOCOL, &password, usize::from(setup.max_players) + SPARE_CONNECTIONS);
        let mut dice = fastrand::Rng::with_seed(seed);
        let mut started = Self {
            host: Host::new(Server::new(rules, world, config, now), listener),
            reports: Vec::new(),
            reports_ticks: false,
            setup,
            password,
            rotation: if setup.rotates { maps::rotation() } else { Vec::new() },
            referee: Referee::new(dice.u64(..)),
            lobby: Lobby::default(),
            dice,
        };
        started.advertise();
        started
    }

    /// Carries on a match whose host has gone. Each player gets their score and team back as they join.
    pub fn resume(handover: Handover, password: String, seed: u64, now: Seconds) -> Self {
        let mut resumed = Self::new(HostConfig { rules: handover.rules, setup: handover.setup, password, seed }, now);
        resumed.host.server.world_mut().round = handover.round;
        for (member, record) in handover.standings {
            resumed.lobby.remember(Identity { claim: member.claim, known_as: None }, record, None);
        }
        resumed
    }

    pub fn rules(&self) -> &Rules {
        self.host.server.game()
    }

    pub fn world(&self) -> &World {
        &self.host.server.present().world
    }

    pub fn setup(&self) -> Setup {
        self.setup
    }

    pub fn roster(&self) -> Roster {
        self.lobby.roster()
    }

    /// `reason` is [`Reason::Kicked`], or [`Reason::Banned`] to keep their address out as well.
    pub fn expel(&mut self, player: PlayerId, reason: Reason, now: Seconds) {
        self.host.dismiss(player, reason, now);
    }

    /// Empty for none.
    pub fn password(&self) -> &str {
        &self.password
    }

    pub fn set_password(&mut self, password: &str) {
        self.host.listener.set_password(password);
        self.password = password.to_owned();
        self.advertise();
    }

    pub fn set_snapshot_rate(&mut self, hz: u16) {
        self.setup.snapshot_rate = hz.min(self.rules().tick_rate.hz());
        self.host.server.config.snapshot_rate = self.setup.snapshot_rate;
        self.tell_all(&HostNote::Setup(self.setup));
    }

    /// Starts a new round on `arena`. Nobody is disconnected, and teams stay as they are.
    pub fn start_round(&mut self, arena: Arc<Arena>, now: Seconds) {
        let rules = Rules { arena, ..self.rules().clone() };
        let mut world = World { tick: self.world().tick, ..rules.empty_world() };
        self.referee = Referee::new(self.dice.u64(..));
        for &Player { id, team, ping, .. } in &self.host.server.present().world.players {
            self.referee.enter(&rules, &mut world, Player { id, team, ping, ..Player::default() }, None);
        }
        self.lobby.forget_scores();
        self.reports.push(HostReport::RoundBegan { map: rules.arena.name.clone() });
        self.host.restart(rules, world, now);
        self.advertise();
    }

    pub fn restart(&mut self, now: Seconds) {
        self.start_round(self.rules().arena.clone(), now);
    }

    /// Deals the teams anew, and restarts.
    pub fn shuffle_teams(&mut self, now: Seconds) {
        let players = &mut self.host.server.world_mut().players;
        self.dice.shuffle(players);
        players.iter_mut().for_each(|player| player.team = None);
        self.restart(now);
    }

    fn tick(&mut self, now: Seconds) {
        let (commands, was_over) = (self.bot_commands(), self.world().round.is_over());
        let (mut rulings, mut too_slow) = (Rulings::default(), Vec::new());
        self.host.tick(now, commands, |world, actions, history| {
            too_slow.extend(actions.iter().filter(|action| action.beyond_bound).map(|action| action.player));
            rulings = self.referee.judge(world, actions, history);
        });

        let (rate, round) = (self.rules().tick_rate, self.world().round);
        let time = rate.time_of(self.world().tick);
        if self.reports_ticks {
            let players = self.world().living().map(|player| (player.id, player.position)).collect();
            self.reports.push(HostReport::Tick { time, players });
        }
        self.reports.extend(rulings.verdicts.into_iter().map(|verdict| HostReport::Verdict { time, verdict }));
        for (victim, evidence) in rulings.deaths {
            self.tell(victim, &HostNote::Killed(evidence));
        }
        for id in too_slow {
            if self.lobby.seats.get_mut(&id).is_some_and(|seat| seat.warning_limit.allow(now)) {
                self.tell(id, &HostNote::LinkTooSlow);
            }
        }
        self.update_pings();

        if round.is_over() && !was_over {
            let name = |id| self.lobby.seats.get(&id).map(|seat| seat.member.name.clone()).unwrap_or_default();
            let mut scores = Vec::from_iter(self.world().players.iter().map(|player| (name(player.id), player.kills)));
            scores.sort_by_key(|&(_, kills)| std::cmp::Reverse(kills));
            self.reports.push(HostReport::RoundEnded { scores });
        }
        if rate.seconds(round.over_for.into()) >= RESULTS_TIME {
            self.start_round(self.next_arena(), now);
        }
    }

    fn next_arena(&self) -> Arc<Arena> {
        let current = &self.rules().arena;
        let next = self.rotation.iter().position(|arena| arena.name == current.name).map_or(0, |place| place + 1);
        self.rotation.get(next).or(self.rotation.first()).unwrap_or(current).clone()
    }

    fn bot_commands(&mut self) -> Vec<(PlayerId, Command<Rules>)> {
        let (rules, world) = (self.host.server.game(), &self.host.server.present().world);
        let now = rules.tick_rate.time_of(world.tick);
        let bots = self.lobby.seats.range_mut(PlayerId(Host::<Rules>::FIRST_LOCAL_ID)..);
        let commands = bots.filter_map(|(&id, seat)| {
            let (Occupant::Bot(bot), me) = (&mut seat.occupant, world.player(id)?) else { return None };
            let (bot, hands) = &mut **bot;
            hands.set(bot.act(rules, world, me, hands.weapon(me), now), None, now);
            Some((id, hands.command(rules, world, id, None, now)))
        });
        commands.collect()
    }

    /// Pings are state like any other, so they change seldom, and not all in one snapshot.
    fn update_pings(&mut self) {
        let (period, tick) = (self.rules().tick_rate.ticks(PING_INTERVAL), self.world().tick.0);
        for place in 0..self.world().players.len() {
            let id = self.world().players[place].id;
            if (tick + 7 * i64::from(id.0)) % period == 0 {
                let ping = 1000.0 * self.host.server.round_trip(id).unwrap_or_default();
                self.host.server.world_mut().players[place].ping = ping as u16;
            }
        }
    }

    fn advertise(&mut self) {
        let name =
            self.lobby.people().next().map_or("Open match".into(), |(_, seat)| format!("{}'s match", seat.member.name));
        self.host.listener.advertise(wire::encode(&Advert {
            match_id: self.setup.match_id,
            name: text::clean(&name, MAX_ADVERT_TEXT),
            map: text::clean(&self.rules().arena.name, MAX_ADVERT_TEXT),
            players: self.lobby.seats.len().min(self.setup.max_players.into()) as u8,
            max_players: self.setup.max_players,
            has_password: !self.password.is_empty(),
        }));
    }

    fn tell(&mut self, player: PlayerId, note: &HostNote) {
        self.host.send_note(player, &wire::encode(note));
    }

    fn tell_all(&mut self, note: &HostNote) {
        self.host.broadcast_note(&wire::encode(note));
    }
}

impl Endpoint for MatchHost {
    fn receive(&mut self, from: SocketAddr, datagram: &[u8], now: Seconds) {
        self.host.receive(from, datagram, now);
    }

    fn update(&mut self, now: Seconds) {
        self.host.update(now);
        while self.host.is_tick_due(now) {
            self.balance_bots();
            self.tick(now);
        }
        while let Some((id, event)) = self.host.poll_event() {
            self.handle(id, event, now);
        }
        self.answer_knocks(now);
        // Once more, to send what all that had to say.
        self.host.update(now);
    }

    fn close(&mut self, now: Seconds) {
        self.host.close(now);
    }

    fn poll_transmit(&mut self) -> Option<Transmit> {
        self.host.poll_transmit()
    }

    fn read_interval(&self) -> Seconds {
        self.host.read_interval()
    }

    fn next_wake(&self, now: Seconds) -> Seconds {
        let is_empty = self.lobby.seats.is_empty() && self.setup.bots == 0;
        if is_empty { self.host.listener.next_wake(now) } else { self.host.next_wake(now) }
    }
}
