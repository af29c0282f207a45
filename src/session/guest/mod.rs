//! The joining end of a match: controls in, frames out. The hosting player has one of these too.

mod bump;
pub mod effects;
mod frame;
pub mod kill_cam;
mod news;
mod rockets;
mod standings;

use std::net::SocketAddr;
use std::sync::Arc;

use glam::Vec2;

pub use self::effects::Effect;
pub use self::frame::{DrawnRocket, Frame, NetStats};
pub use self::kill_cam::KillCam;
use self::kill_cam::Recorder;
use self::rockets::OwnRockets;
use self::standings::Standings;
use super::{Greeting, GuestNote, Handover, MAX_CHAT, MAX_NAME, PROTOCOL, Roster, Setup};
use crate::game::{Angle, Bot, Controls, Hands, Player, Press, Rocket, Rules, Sight, Weapon, World, weapons};
use crate::netcode::client::{Client, Picture, Technique};
use crate::online::{Guest, GuestEvent};
use crate::transport::{Dialer, Endpoint, Reason, Transmit};
use crate::{Seconds, text, wire};

/// Effects wait for the next frame, which a minimised window never draws.
const MAX_WAITING_EFFECTS: usize = 256;
const STANDINGS_INTERVAL: Seconds = 0.25;

/// What has happened, for the trace and the lab.
#[derive(Debug, Clone, PartialEq)]
pub enum GuestReport {
    /// The beam has fired. `frame` is the one that was on screen at the press.
    Shot {
        number: u64,
        frame: u64,
        origin: Vec2,
        angle: Angle,
    },
    Switched(Technique, bool),
    Left(Reason),
}

pub struct MatchGuest {
    pub guest: Guest<Rules>,
    pub autopilot: Option<Bot>,
    pub reports: Vec<(Seconds, GuestReport)>,
    hands: Hands,
    setup: Setup,
    roster: Arc<Roster>,
    /// The last frame: what it was called, and what it showed.
    sight: Option<Sight>,
    drawn: Option<World>,
    frames: u64,
    effects: Vec<Effect>,
    rockets: OwnRockets,
    recorder: Recorder,
    kill_cam: Option<Arc<KillCam>>,
    standings: Standings,
    standings_noted_at: Seconds,
    corrections: u64,
    has_left: bool,
}

impl MatchGuest {
    /// `hosts` are the addresses that one name stands for. An empty password is none.
    pub fn new(hosts: Vec<SocketAddr>, greeting: &Greeting, password: &str) -> Self {
        let greeting = Greeting { name: text::clean(&greeting.name, MAX_NAME), ..greeting.clone() };
        Self {
            guest: Guest::new(Dialer::new(PROTOCOL, hosts, password, wire::encode(&greeting))),
            autopilot: None,
            reports: Vec::new(),
            hands: Hands::default(),
            setup: Setup::default(),
            roster: Arc::default(),
            sight: None,
            drawn: None,
            frames: 0,
            effects: Vec::new(),
            rockets: OwnRockets::default(),
            recorder: Recorder::default(),
            kill_cam: None,
            standings: Standings::default(),
            standings_noted_at: 0.0,
            corrections: 0,
            has_left: false,
        }
    }

    pub fn controls(&self) -> Controls {
        self.hands.held()
    }

    pub fn set_controls(&mut self, controls: Controls, now: Seconds) {
        self.hands.set(controls, self.sight, now);
    }

    pub fn switch(&mut self, technique: Technique, on: bool, now: Seconds) {
        self.guest.switches = self.guest.switches.with(technique, on);
        self.reports.push((now, GuestReport::Switched(technique, on)));
    }

    /// Makes the prediction of the player's own place wrong, for reconciliation to put right. The host is not told.
    pub fn bump(&mut self, now: Seconds) {
        let is_predicting = [Technique::Prediction, Technique::InputReplay].map(|it| self.guest.switches.is_on(it));
        let Some(client) = self.guest.client().filter(|_| is_predicting == [true; 2]) else { return };
        let prediction = client.prediction();
        let Some(own) = prediction.present.world.player(prediction.me).filter(|own| own.is_alive()) else { return };
        let error = bump::error(&client.game().arena, own);
        if self.guest.bump(error, now) {
            self.show(Effect::Bumped);
        }
    }

    pub fn chat(&mut self, line: &str) {
        self.guest.send_note(&wire::encode(&GuestNote::Chat(text::clean(line, MAX_CHAT))));
    }

    pub fn watch(&mut self, watching: bool) {
        self.guest.send_note(&wire::encode(&GuestNote::Watch(watching)));
    }

    pub fn ended(&self) -> Option<Reason> {
        self.guest.dialer.ended()
    }

    /// The match as this client last knew it.
    pub fn handover(&self) -> Option<Handover> {
        let client = self.guest.client()?;
        let world = &client.snapshots().newest()?.world;
        let mut standings = self.standings.clone();
        standings.note(world, &self.roster);
        Some(Handover {
            rules: client.game().clone(),
            setup: self.setup,
            round: world.round,
            standings: standings.ranked(),
        })
    }

    /// What to draw now. `None` until the first snapshot of a round has come.
    pub fn frame(&mut self, now: Seconds) -> Option<Frame> {
        self.update(now);
        let client = self.guest.client()?;
        let (rules, me, present) = (client.game().clone(), client.prediction().me, &client.prediction().present);
        let picture = client.picture(now)?;
        let (view, own_time) = (picture.view, picture.own_time);
        let predicted = Some(me).filter(|_| self.guest.switches.is_on(Technique::Prediction));
        let world = if predicted.is_some() { self.with_prediction(client, picture) } else { picture.world };

        let mut effects = std::mem::take(&mut self.effects);
        effects.extend(self.drawn.iter().flat_map(|before| effects::between(&rules, before, &world, me, predicted)));
        let own = world.player(me);
        effects.extend(own.into_iter().flat_map(|own| self.rockets.fly(&rules, &world, own, own_time)));
        let others = world.rockets.iter().filter(|rocket| rocket.burst.is_none() && Some(rocket.owner) != predicted);
        let others = others.map(|rocket| rockets::drawn(rocket, &rules, view.time(rules.tick_rate)));
        let rockets = others.chain(self.rockets.drawn(&rules)).collect();

        match own {
            Some(own) if !own.is_alive() && self.kill_cam.is_none() => {
                self.kill_cam = self.recorder.cut(&rules, client.snapshots(), own.died_at).map(Arc::new);
            }
            Some(own) if !own.is_alive() => {}
            _ => {
                self.kill_cam = None;
                self.recorder.record(&world, now);
            }
        }

        self.frames += 1;
        let frame = Frame {
            number: self.frames,
            now,
            setup: self.setup,
            roster: self.roster.clone(),
            me,
            view,
            own_tick: if predicted.is_some() { present.tick } else { world.tick },
            weapon: own.map_or(Weapon::Beam, |own| self.hands.weapon(own)),
            rockets,
            ghosts: client.snapshots().newest()?.world.living().map(|player| (player.id, player.position)).collect(),
            effects,
            kill_cam: self.kill_cam.clone(),
            switches: self.guest.switches,
            net: self.net_stats(client, now),
            world: world.clone(),
            rules,
        };
        (self.sight, self.drawn) = (Some(Sight { frame: frame.number, view }), Some(world));
        if let (Some(bot), Some(own)) = (&mut self.autopilot, frame.own()) {
            let controls = bot.act(&frame.rules, &frame.world, own, frame.weapon, now);
            self.set_controls(controls, now);
        }
        Some(frame)
    }

    /// The interpolated world, with the local player and what they have picked up taken from the prediction.
    fn with_prediction(&self, client: &Client<Rules>, picture: Picture<Rules>) -> World {
        let (me, predicted, mut world) = (client.prediction().me, &client.prediction().present.world, picture.world);
        if let (Some(drawn), Some(own)) = (world.player_mut(me), predicted.player(me)) {
            let position = picture.own_position.unwrap_or(own.position);
            *drawn = Player { position, aim: self.hands.held().aim.from(position), ..*own };
        }
        for (drawn, taken) in world.pickups.iter_mut().zip(&predicted.pickups).filter(|(_, taken)| taken.by == me) {
            *drawn = *taken;
        }
        world
    }

    fn net_stats(&self, client: &Client<Rules>, now: Seconds) -> NetStats {
        NetStats {
            timing: client.timing(),
            traffic: self.guest.dialer.traffic(),
            interpolation_delay: client.interpolation_delay(),
            unacknowledged_inputs: client.prediction().inputs.len(),
            corrections: self.corrections,
            silence: self.guest.dialer.last_heard().map_or(0.0, |heard| now - heard),
            link: self.guest.dialer.link(),
        }
    }

    /// Plays one tick, and shows at once whatever the player has done in it.
    fn play_tick(&mut self, now: Seconds) -> Option<()> {
        let client = self.guest.client()?;
        let (rules, me, present) = (client.game().clone(), client.prediction().me, &client.prediction().present);
        let (tick, own) = (present.tick + 1, present.world.player(me).copied());
        let mut command = self.hands.command(&rules, &present.world, me, self.sight, now);
        for (press, view) in &mut command.presses {
            let Press::Fire(weapon, angle, mark) = press else { continue };
            *mark = self.drawn.as_ref().zip(own).and_then(|(drawn, own)| weapons::mark(drawn, &own, *angle));
            // A rocket is flown against the frames to come, so it names the view of now and not of the last frame.
            if weapon.is_rocket() {
                *view = client.picture(now).map(|picture| picture.view);
            }
        }

        let is_predicting = self.guest.switches.is_on(Technique::Prediction);
        for (number, press) in self.guest.play(command, now) {
            let (own, origin) = own.map(|own| (own, own.position))?;
            if let (Press::Fire(Weapon::Beam, angle, _), Some(sight)) = (press, self.hands.shot_sight) {
                self.reports.push((now, GuestReport::Shot { number, frame: sight.frame, origin, angle }));
            }
            match press {
                Press::Fire(weapon, angle, _) if is_predicting => {
                    if weapon.is_rocket() {
                        self.rockets
                            .launch(Rocket { owner: me, weapon, fired_at: tick, origin, angle, burst: None }, &rules);
                    }
                    let nobody = World::default();
                    self.show(effects::shot(
                        &rules,
                        self.drawn.as_ref().unwrap_or(&nobody),
                        &own,
                        weapon,
                        origin,
                        angle,
                    ));
                }
                Press::Dash(_) if is_predicting => self.show(Effect::Dash { who: me, at: origin }),
                _ => {}
            }
        }
        Some(())
    }

    fn show(&mut self, effect: Effect) {
        if self.effects.len() < MAX_WAITING_EFFECTS {
            self.effects.push(effect);
        }
    }
}

impl Endpoint for MatchGuest {
    fn receive(&mut self, from: SocketAddr, datagram: &[u8], now: Seconds) {
        self.guest.receive(from, datagram, now);
    }

    fn update(&mut self, now: Seconds) {
        self.guest.update(now);
        while let Some(event) = self.guest.poll_event() {
            match event {
                GuestEvent::Started => (self.drawn, self.sight, self.rockets, self.standings) = Default::default(),
                GuestEvent::Note(note) => wire::decode(&note).into_iter().for_each(|note| self.handle_note(note)),
                GuestEvent::Corrected(correction) => {
                    self.corrections += 1;
                    self.show(Effect::Corrected(correction));
                }
            }
        }
        if now > self.standings_noted_at + STANDINGS_INTERVAL
            && let Some(newest) = self.guest.client().and_then(|client| client.snapshots().newest())
        {
            self.standings.note(&newest.world, &self.roster);
            self.standings_noted_at = now;
        }
        while self.guest.is_tick_due(now) {
            self.play_tick(now);
        }
        if let Some(reason) = self.ended().filter(|_| !self.has_left) {
            self.has_left = true;
            self.reports.push((now, GuestReport::Left(reason)));
        }
    }

    fn close(&mut self, now: Seconds) {
        self.guest.close(now);
        self.update(now);
    }

    fn poll_transmit(&mut self) -> Option<Transmit> {
        self.guest.poll_transmit()
    }

    fn next_wake(&self, now: Seconds) -> Seconds {
        self.guest.next_wake(now)
    }
}
