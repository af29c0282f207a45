//! Runs with no window: `serve`, and a client with `--headless`.

use std::io::{BufRead, Read};
use std::net::SocketAddr;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Result, bail};

use super::input_lines::InputLines;
use super::{Hosting, PlayerOptions, PlayerThread, Stop, Trace, console};
use crate::reach::address::Address;
use crate::reach::lan;
use crate::session::{Frame, Handover};
use hindsight_netcode::Reason;
use hindsight_netcode::Seconds;
use hindsight_netcode::clock;

/// How long to look for a match that somebody else is taking over.
const REJOIN_TIME: Seconds = 30.0;
const MAX_COMMAND: u64 = 4096;

/// What a client with nobody to ask does when its host has gone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Takeover {
    /// Carry the match on from this machine
    Host,
    /// Find it again on the LAN
    Rejoin,
}

pub fn announce(hosting: &Hosting, trace: &Trace) {
    let lines = hosting.addresses().into_iter().map(|(reach, address)| format!("\n  {reach:<12} {address}"));
    say(trace, &format!("Hosting. Friends can join at:{}", lines.collect::<String>()));
}

/// Standard output, unless the trace has that. A closed pipe is no reason to stop a match.
fn say(trace: &Trace, words: &str) {
    use std::io::Write;
    let _ =
        if trace.uses_stdout { writeln!(std::io::stderr(), "{words}") } else { writeln!(std::io::stdout(), "{words}") };
}

/// Takes orders from standard input until told to stop. The server runs on if that is closed.
pub fn serve(hosting: &Hosting, stop: &Stop, trace: &Trace) -> Result<()> {
    let (sender, lines) = mpsc::sync_channel(1);
    let keeps_channel_open = sender.clone();
    std::thread::spawn(move || {
        let mut line = Vec::new();
        while matches!(std::io::stdin().lock().take(MAX_COMMAND).read_until(b'\n', &mut line), Ok(1..)) {
            drop(sender.send(String::from_utf8_lossy(&std::mem::take(&mut line)).into_owned()));
        }
    });
    say(trace, console::HELP);
    while !stop.is_due() {
        trace.check()?;
        // Fails loudly if the server's thread has died, so that a supervisor can restart the program.
        hosting.server.with(|_| ());
        match lines.recv_timeout(Duration::from_millis(200)).map(|line| console::obey(&line, hosting, stop)) {
            Ok(Ok(answer)) if !answer.is_empty() => say(trace, &answer),
            Ok(Err(error)) => say(trace, &format!("error: {error:#}")),
            _ => {}
        }
    }
    drop(keeps_channel_open);
    Ok(())
}

pub struct Headless {
    pub player: PlayerOptions,
    pub fps: u16,
    pub input: Option<InputLines>,
    pub takeover: Option<Takeover>,
    pub stop: Stop,
    pub trace: Trace,
}

impl Headless {
    /// Plays until told to stop, and sums up on standard error.
    pub fn play(&mut self, address: &Address, mut hosting: Option<Hosting>) -> Result<()> {
        let mut hosts = address.resolve().inspect_err(|error| self.trace.never_joined(error))?;
        loop {
            let thread = Arc::new(self.player.join(&hosts, &self.trace)?);
            let last_frame = self.draw_frames(&thread)?;
            let (ended, handover) = thread.with(|player| (player.ended(), player.handover()));
            if let Some(frame) = &last_frame {
                eprintln!("{}", summary(frame));
            }
            hosts = match (ended, self.takeover.zip(handover)) {
                (Some(reason), Some((takeover, handover))) if reason.is_host_gone() => {
                    log::info!("The host has gone: {reason}");
                    vec![self.carry_on(takeover, handover, &mut hosting)?]
                }
                (None, _) if last_frame.is_none() => {
                    log::warn!("The run ended before {address} had let this client in");
                    break;
                }
                (None, _) => break,
                (Some(Reason::HostEnded), _) => {
                    log::info!("The host ended the match");
                    break;
                }
                (Some(reason), _) if last_frame.is_none() => bail!("cannot join {address}: {reason}"),
                (Some(reason), _) => bail!("left the match at {address}: {reason}"),
            };
            drop(thread);
        }
        Ok(())
    }

    fn draw_frames(&mut self, thread: &Arc<PlayerThread>) -> Result<Option<Frame>> {
        let (mut due, mut last) = (0.0, None);
        while !self.stop.is_due() && thread.with(|player| player.ended().is_none()) {
            self.trace.check()?;
            let frame = self.trace.draw(thread);
            if let (Some(input), Some(_), None) = (&mut self.input, &frame, &last) {
                input.drive(thread);
            }
            last = frame.or(last);
            // After a delay it carries on from the present, with no burst to catch up.
            due = clock::now().max(due + 1.0 / f64::from(self.fps));
            clock::sleep_until(due);
        }
        Ok(last)
    }

    fn carry_on(&self, takeover: Takeover, handover: Handover, hosting: &mut Option<Hosting>) -> Result<SocketAddr> {
        if takeover == Takeover::Host {
            let resumed = hosting.insert(Hosting::resume(handover, &self.player.password, &self.trace)?);
            announce(resumed, &self.trace);
            return Ok(resumed.own_address());
        }
        let give_up = clock::now() + REJOIN_TIME;
        while clock::now() < give_up && !self.stop.is_due() {
            if let Some(address) = lan::find_match(handover.setup.match_id)? {
                return Ok(address);
            }
        }
        bail!("the host has gone, and nobody on the LAN has taken the match over")
    }
}

fn summary(frame: &Frame) -> String {
    let best = frame.scores.ranked().into_iter().take(8);
    let scores = Vec::from_iter(best.map(|(id, score)| format!("{} {}", frame.name(id), score.kills)));
    format!(
        "{} played {} frames: ping {:.0} ms, loss {:.0}%, {} corrections. Scores: {}",
        frame.name(frame.me),
        frame.number,
        1000.0 * frame.net.link.round_trip,
        100.0 * frame.net.link.loss,
        frame.net.corrections,
        scores.join(", "),
    )
}
