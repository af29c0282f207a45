//! `--input`: controls as one JSON object a line.

use std::io::{BufRead, BufReader, Read};
use std::num::NonZeroU8;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use anyhow::{Context, Result};
use glam::DVec2;
use serde::Deserialize;

use super::{PlayerThread, lines};
use crate::arena::{Aim, Controls, Team};
use crate::session::Request;
use crate::text;

/// A field that is left out keeps its value.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    #[serde(rename = "move")]
    movement: Option<[f64; 2]>,
    aim: Option<f64>,
    fire: Option<bool>,
    dash: Option<bool>,
    swap: Option<bool>,
    #[serde(default)]
    bump: bool,
    ready: Option<bool>,
    team: Option<Team>,
    vote: Option<NonZeroU8>,
}

/// What one line asks for.
#[derive(Debug, Clone)]
pub struct Order {
    pub controls: Controls,
    /// Happens once, and is not held.
    pub bump: bool,
    pub requests: Vec<Request>,
}

pub fn apply(line: &str, held: Controls) -> serde_json::Result<Order> {
    if line.is_empty() {
        return Ok(Order { controls: held, bump: false, requests: Vec::new() });
    }
    let line: Line = serde_json::from_str(&line.to_lowercase())?;
    // Scaled down first, since the length of a huge vector overflows.
    let cut = |vector: DVec2| (vector / vector.abs().max_element().max(1.0)).clamp_length_max(1.0).as_vec2();
    let controls = Controls {
        movement: line.movement.map_or(held.movement, |movement| cut(movement.into())),
        aim: line.aim.map_or(held.aim, |radians| Aim::Radians((radians % std::f64::consts::TAU) as f32)),
        fire: line.fire.unwrap_or(held.fire),
        dash: line.dash.unwrap_or(held.dash),
        swap: line.swap.unwrap_or(held.swap),
    };
    let requests = [
        line.team.map(Request::Team),
        line.ready.map(Request::Ready),
        line.vote.map(|place| Request::Vote(place.get() - 1)),
    ];
    Ok(Order { controls, bump: line.bump, requests: requests.into_iter().flatten().collect() })
}

/// Reads lines on a thread, and applies each as it comes.
pub struct InputLines {
    source: Option<Box<dyn Read + Send>>,
    target: Arc<Mutex<Weak<PlayerThread>>>,
}

impl InputLines {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let source: Box<dyn Read + Send> = match path == Path::new("-") {
            true => Box::new(std::io::stdin()),
            false => {
                Box::new(std::fs::File::open(path).with_context(|| format!("cannot read the input lines in {path:?}"))?)
            }
        };
        Ok(Self { source: Some(source), target: Arc::default() })
    }

    /// Sends the lines to this client from now on. Reading starts at the first call.
    pub fn drive(&mut self, thread: &Arc<PlayerThread>) {
        if let Ok(mut target) = self.target.lock() {
            *target = Arc::downgrade(thread);
        }
        if let Some(source) = self.source.take() {
            let target = self.target.clone();
            std::thread::spawn(move || read(BufReader::new(source), &target));
        }
    }
}

fn read(source: impl BufRead, target: &Mutex<Weak<PlayerThread>>) {
    let mut held = Controls::default();
    for (number, line) in (1..).zip(lines::read(source)) {
        let order = match line.and_then(|line| Ok(apply(&line, held)?)) {
            Ok(order) => order,
            Err(error) => {
                let cause = text::clean(&error.to_string().replace("line 1 ", ""), 200);
                log::warn!("Skipped input line {number}: {cause}");
                continue;
            }
        };
        held = order.controls;
        if let Some(thread) = target.lock().ok().and_then(|target| target.upgrade()) {
            thread.with(|player| {
                player.set_controls(held);
                for request in order.requests {
                    player.ask(request);
                }
                if order.bump {
                    player.bump();
                }
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_changes_only_what_it_names_in_any_letter_case() {
        let held = apply("{\"Move\": [3e200, 4e200], \"fire\": TRUE}", Controls::default()).unwrap().controls;
        assert!(held.movement.abs_diff_eq(glam::Vec2::new(0.6, 0.8), 1e-6));
        assert_eq!(apply("", held).unwrap().controls, held);
        assert_eq!(
            apply(r#"{"aim": 1.5}"#, held).unwrap().controls,
            Controls { aim: Aim::Radians(1.5), fire: true, ..held }
        );
    }

    #[test]
    fn a_misspelt_field_is_named() {
        assert!(apply(r#"{"fier": true}"#, Controls::default()).unwrap_err().to_string().contains("fier"));
    }
}
