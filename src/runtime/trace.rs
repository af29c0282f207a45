//! `--trace`: what the server decided and what the client drew, as JSON Lines.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow};
use glam::Vec2;
use serde::Serialize;

use super::clock;
use crate::Seconds;
use crate::game::tuning::RADIUS;
use crate::netcode::PlayerId;
use crate::session::{Frame, GuestReport, HostReport};

#[derive(Serialize)]
struct Place {
    id: PlayerId,
    x: f32,
    y: f32,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event<'a> {
    Listening { port: u16 },
    Tick { players: Vec<Place> },
    Verdict { player: PlayerId, shot: u64, hit: Option<PlayerId> },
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

/// Where the lines go, or why they cannot.
type Sink = io::Result<Box<dyn Write + Send>>;

/// The default writes nothing. Clones write to the same place.
#[derive(Clone, Default)]
pub struct Trace {
    sink: Option<Arc<Mutex<Sink>>>,
    pub uses_stdout: bool,
}

impl Trace {
    /// `-` is standard output.
    pub fn open(path: &Path) -> Result<Self> {
        let uses_stdout = path == Path::new("-");
        let writer: Box<dyn Write + Send> = match uses_stdout {
            true => Box::new(io::stdout()),
            false => {
                Box::new(std::fs::File::create(path).with_context(|| format!("cannot write the trace to {path:?}"))?)
            }
        };
        Ok(Self { sink: Some(Arc::new(Mutex::new(Ok(writer)))), uses_stdout })
    }

    pub fn is_on(&self) -> bool {
        self.sink.is_some()
    }

    /// Fails once a line has been lost, as on a full disk.
    pub fn check(&self) -> Result<()> {
        match self.sink.as_ref().and_then(|sink| sink.lock().ok()).as_deref() {
            Some(Err(error)) => Err(anyhow!("cannot go on writing the trace: {error}")),
            _ => Ok(()),
        }
    }

    pub fn listening(&self, port: u16) {
        self.write(clock::now(), || Event::Listening { port });
    }

    pub fn host_report(&self, report: &HostReport) {
        match report {
            HostReport::Tick { time, players } => {
                self.write(*time, || Event::Tick { players: places(players.iter().copied()) })
            }
            HostReport::Verdict { time, verdict } => {
                self.write(*time, || Event::Verdict { player: verdict.player, shot: verdict.shot, hit: verdict.hit });
            }
            _ => {}
        }
    }

    pub fn guest_report(&self, time: Seconds, report: GuestReport) {
        self.write(time, || match report {
            GuestReport::Shot { number, frame, origin, angle } => {
                Event::Shot { shot: number, frame, x: origin.x, y: origin.y, angle: angle.radians() }
            }
            GuestReport::Switched(technique, on) => {
                Event::Switch { name: technique.name(), value: technique.value(on) }
            }
            GuestReport::Left(reason) => Event::Left { reason: reason.to_string() },
        });
    }

    /// For a connection that could not even be tried.
    pub fn never_joined(&self, error: &anyhow::Error) {
        self.write(clock::now(), || Event::Left { reason: format!("{error:#}") });
    }

    pub fn frame(&self, frame: &Frame) {
        if frame.number == 1 {
            self.write(frame.now, || Event::Joined { player: frame.me, radius: RADIUS, arena: frame.rules.arena.size });
        }
        let players = frame.world.living().map(|player| (player.id, player.position));
        self.write(frame.now, || Event::Frame { frame: frame.number, players: places(players) });
    }

    fn write<'a>(&self, time: Seconds, event: impl FnOnce() -> Event<'a>) {
        let Some(sink) = &self.sink else { return };
        let mut line =
            serde_json::to_vec(&Line { event: event(), t: clock::to_unix(time) }).expect("a record is plain data");
        line.push(b'\n');
        if let Ok(mut sink) = sink.lock()
            && let Ok(writer) = &mut *sink
            && let Err(error) = writer.write_all(&line).and_then(|()| writer.flush())
        {
            *sink = Err(error);
        }
    }
}

fn places(players: impl Iterator<Item = (PlayerId, Vec2)>) -> Vec<Place> {
    players.map(|(id, position)| Place { id, x: position.x, y: position.y }).collect()
}
