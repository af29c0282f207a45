//! `lab --headless`: what each technique buys on one link.

use std::fmt;

use hindsight_netcode::{Link, TickRate};
use serde::Serialize;

use super::{Cure, TOUR};
use crate::runtime::technique_name;

#[derive(Debug, PartialEq, Serialize)]
pub struct Row {
    pub scene: &'static str,
    pub technique: &'static str,
    pub figure: &'static str,
    pub unit: &'static str,
    pub off: f64,
    pub on: f64,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Table {
    pub lag_ms: f64,
    pub jitter_ms: f64,
    pub loss_percent: f64,
    pub tick_rate: u16,
    pub seed: u64,
    pub rows: Vec<Row>,
}

impl Table {
    /// Plays every scene twice. `None` if the link is too bad to play on.
    pub fn measure(link: Link, tick_rate: TickRate, seed: u64) -> Option<Self> {
        let rounded = |value: f64| (100.0 * value).round() / 100.0;
        let rows = TOUR.iter().map(|scene| {
            let with =
                |on| scene.measure(link, tick_rate, on != matches!(scene.switch, Cure::OffForB(_)), seed).map(rounded);
            let (figure, unit) = scene.figure;
            Some(Row {
                scene: scene.title,
                technique: scene.switch.technique().map_or("pacing", technique_name),
                figure,
                unit,
                off: with(false)?,
                on: with(true)?,
            })
        });
        Some(Self {
            lag_ms: rounded(1000.0 * link.lag),
            jitter_ms: rounded(1000.0 * link.jitter),
            loss_percent: rounded(100.0 * link.loss),
            tick_rate: tick_rate.hz(),
            seed,
            rows: rows.collect::<Option<_>>()?,
        })
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { lag_ms, jitter_ms, loss_percent, tick_rate, seed, rows } = self;
        writeln!(
            f,
            "Lag {lag_ms} ms, jitter {jitter_ms} ms, loss {loss_percent}%, {tick_rate} ticks a second, seed {seed}\n"
        )?;
        write!(f, "{:<34}{:<18}{:<40}{:>8}{:>8}", "Scene", "Technique", "Figure (less is better)", "Off", "On")?;
        rows.iter().try_for_each(|Row { scene, technique, figure, unit, off, on }| {
            let technique = if *technique == "reconcile" { "smoothing" } else { technique };
            write!(f, "\n{scene:<34}{technique:<18}{:<40}{off:>8.2}{on:>8.2}", format!("{figure} ({unit})"))
        })
    }
}
