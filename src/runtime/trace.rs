//! `--trace`: what the server decided and what the client drew, as JSON Lines.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use glam::Vec2;
use serde::Serialize;

use crate::arena::tuning::RADIUS;
use crate::session::{Frame, GuestReport, HostReport};
use hindsight_netcode::PlayerId;
use hindsight_netcode::Seconds;
use hindsight_netcode::Technique;
use hindsight_netcode::clock;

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

/// Some twenty seconds of them. A reader that falls further behind ends the run, since it must not hold up the match.
const MAX_WAITING_LINES: usize = 8192;
const LAST_WAIT: Seconds = 2.0;

#[derive(Default)]
struct Progress {
    unwritten: AtomicUsize,
    failure: OnceLock<String>,
}

/// The default writes nothing. Clones write to the same place, through one thread.
#[derive(Clone, Default)]
pub struct Trace {
    sink: Option<SyncSender<Vec<u8>>>,
    progress: Arc<Progress>,
    pub uses_stdout: bool,
}

impl Trace {
    /// `-` is standard output. A file keeps what it holds until there is a first line to replace that.
    pub fn open(path: &Path) -> Result<Self> {
        let uses_stdout = path == Path::new("-");
        let file = (!uses_stdout).then(|| File::options().create(true).append(true).open(path)).transpose();
        let file = file.with_context(|| format!("cannot write the trace to {path:?}"))?;
        let (sink, lines) = mpsc::sync_channel(MAX_WAITING_LINES);
        let (trace, path) = (Self { sink: Some(sink), progress: Arc::default(), uses_stdout }, path.to_owned());
        let progress = trace.progress.clone();
        std::thread::spawn(move || {
            let Ok(first) = lines.recv() else { return };
            let writer = match file {
                Some(_) => File::create(path).map(|file| Box::new(file) as Box<dyn Write>),
                None => Ok(Box::new(io::stdout()) as _),
            };
            let written = writer.and_then(|mut writer| {
                [first].into_iter().chain(lines).try_for_each(|line| {
                    writer.write_all(&line).and_then(|()| writer.flush())?;
                    progress.unwritten.fetch_sub(1, Ordering::Relaxed);
                    Ok(())
                })
            });
            let _ = written.map_err(|error| progress.failure.set(error.to_string()));
        });
        Ok(trace)
    }

    pub fn is_on(&self) -> bool {
        self.sink.is_some()
    }

    /// Fails once a line has been lost, as on a full disk.
    pub fn check(&self) -> Result<()> {
        self.progress.failure.get().map_or(Ok(()), |cause| Err(anyhow!("cannot go on writing the trace: {cause}")))
    }

    /// Waits for the last lines to be written.
    pub fn finish(&self) -> Result<()> {
        let give_up = clock::now() + LAST_WAIT;
        while self.progress.unwritten.load(Ordering::Relaxed) > 0 {
            self.check()?;
            ensure!(clock::now() < give_up, "cannot finish the trace: nothing is reading it");
            clock::sleep_until(clock::now() + 0.002);
        }
        self.check()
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
                Event::Switch { name: technique_name(technique), value: technique_state(technique, on) }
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
        self.progress.unwritten.fetch_add(1, Ordering::Relaxed);
        if let Err(TrySendError::Full(_)) = sink.try_send(line) {
            let _ = self.progress.failure.set("its reader has fallen too far behind".into());
        }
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

fn places(players: impl Iterator<Item = (PlayerId, Vec2)>) -> Vec<Place> {
    players.map(|(id, position)| Place { id, x: position.x, y: position.y }).collect()
}
