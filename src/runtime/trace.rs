//! `--trace`: what the server decided and what the client drew, as JSON Lines.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::Vec2;
use hindsight_netcode::{PlayerId, Seconds, Technique, clock};
use serde::Serialize;

use super::Hosting;
use super::output::Output;
use crate::arena::tuning::RADIUS;
use crate::arena::{Mode, Positions, Team};
use crate::session::{Frame, GuestReport, HostReport, Invite};

#[derive(Serialize)]
struct Place {
    id: PlayerId,
    x: f32,
    y: f32,
}

#[derive(Serialize)]
struct Standing<'a> {
    id: PlayerId,
    name: &'a str,
    team: Option<&'static str>,
    /// In what the mode counts.
    score: u16,
    kills: u16,
    deaths: u16,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event<'a> {
    Listening { port: u16 },
    Invite { code: String },
    Route { route: &'a str },
    Tick { players: Vec<Place> },
    Verdict { player: PlayerId, shot: u64, hit: Option<PlayerId> },
    Round { mode: Mode, map: &'a str, scores: Vec<Standing<'a>>, teams: Option<BTreeMap<&'static str, u16>> },
    Joined { player: PlayerId, radius: f32, arena: Vec2 },
    Frame { frame: u64, players: Vec<Place> },
    Shot { shot: u64, frame: u64, x: f32, y: f32, angle: f32 },
    Switch { name: &'a str, value: &'a str },
    Left { reason: String },
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    event: Event<'a>,
    t: Seconds,
}

/// The default writes nothing. Clones write to the same place.
#[derive(Clone, Default)]
pub struct Trace {
    output: Option<Output>,
    pub uses_stdout: bool,
}

impl Trace {
    /// `-` is standard output. A file keeps what it holds until there is a first line to replace that.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self { output: Some(Output::start("the trace", || Ok(io::stdout()))), uses_stdout: true });
        }
        let tried = File::options().create(true).append(true).open(path);
        let held = tried.with_context(|| format!("cannot write the trace to {path:?}"))?;
        let path = path.to_owned();
        // Held until then, since the reader of a named pipe would take its closing for the end.
        let create = move || File::create(path).inspect(|_| drop(held));
        Ok(Self { output: Some(Output::start("the trace", create)), uses_stdout: false })
    }

    pub fn is_on(&self) -> bool {
        self.output.is_some()
    }

    /// Fails once a write has, as on a closed pipe or a full disk. That ends a run, unless others are playing on it.
    pub fn check(&self, hosting: Option<&Hosting>) -> Result<()> {
        match self.output.as_ref().and_then(Output::failure) {
            Some(cause) if hosting.is_none_or(|hosting| hosting.people(None).len() <= 1) => {
                bail!("cannot go on writing the trace: {cause}")
            }
            _ => Ok(()),
        }
    }

    /// Waits for the last lines, and fails if any was lost.
    pub fn finish(&self) -> Result<()> {
        let Some(output) = &self.output else { return Ok(()) };
        let lost = output.finish();
        let cause = output.failure().unwrap_or("its reader did not keep up");
        ensure!(lost == 0, "{lost} lines of the trace were not written: {cause}");
        Ok(())
    }

    pub fn listening(&self, port: u16) {
        self.write(clock::now(), || Event::Listening { port });
    }

    pub fn invite(&self, invite: &Invite) {
        self.write(clock::now(), || Event::Invite { code: invite.code() });
    }

    pub fn host_report(&self, report: &HostReport) {
        match report {
            HostReport::Tick { time, players } => self.write(*time, || Event::Tick { players: places(players) }),
            HostReport::Verdict { time, verdict } => {
                self.write(*time, || Event::Verdict { player: verdict.player, shot: verdict.shot, hit: verdict.hit });
            }
            HostReport::RoundEnded { mode, map, scores, team_scores } => self.write(clock::now(), || {
                let standings = scores.iter().map(|&(id, ref name, score)| Standing {
                    id,
                    name,
                    team: score.team.map(Team::name),
                    score: mode.facts().score_of(score),
                    kills: score.kills,
                    deaths: score.deaths,
                });
                let teams = team_scores.map(|scores| Team::ALL.map(Team::name).into_iter().zip(scores).collect());
                Event::Round { mode: *mode, map, scores: standings.collect(), teams }
            }),
            _ => {}
        }
    }

    pub fn guest_report(&self, time: Seconds, report: GuestReport) {
        self.write(time, || match report {
            GuestReport::Shot { number, frame, origin, angle } => {
                Event::Shot { shot: number, frame, x: origin.x, y: origin.y, angle: angle.radians() }
            }
            GuestReport::Switched(technique, on) => {
                Event::Switch { name: technique_name(technique), value: technique_state(technique, on) }
            }
            GuestReport::Routed(route) => Event::Route { route: route.name() },
            GuestReport::Left(reason) => Event::Left { reason: reason.to_string() },
        });
    }

    /// For a connection that could not even be tried.
    pub fn never_joined(&self, error: &anyhow::Error) {
        self.write(clock::now(), || Event::Left { reason: format!("{error:#}") });
    }

    pub fn frame(&self, frame: &Frame) {
        if frame.is_first {
            self.write(frame.now, || Event::Joined { player: frame.me, radius: RADIUS, arena: frame.rules.arena.size });
        }
        self.write(frame.now, || Event::Frame { frame: frame.number, players: places(&frame.world.positions()) });
    }

    fn write<'a>(&self, time: Seconds, event: impl FnOnce() -> Event<'a>) {
        let Some(output) = &self.output else { return };
        let mut line =
            serde_json::to_vec(&Line { event: event(), t: clock::to_unix(time) }).expect("a record is plain data");
        line.push(b'\n');
        output.send(line);
    }
}

/// As on the command line and in the trace.
pub fn technique_name(technique: Technique) -> &'static str {
    match technique {
        Technique::Smoothing => "reconcile",
        Technique::Prediction => "prediction",
        Technique::InputReplay => "input-replay",
        Technique::Interpolation => "interpolation",
        Technique::Extrapolation => "extrapolation",
        Technique::LagCompensation => "lag-compensation",
    }
}

fn technique_state(technique: Technique, on: bool) -> &'static str {
    match (technique, on) {
        (Technique::Smoothing, true) => "smooth",
        (Technique::Smoothing, false) => "snap",
        (_, true) => "on",
        (_, false) => "off",
    }
}

fn places(players: &Positions) -> Vec<Place> {
    players.iter().map(|&(id, position)| Place { id, x: position.x, y: position.y }).collect()
}
