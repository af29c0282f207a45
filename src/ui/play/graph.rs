//! The link over the last few seconds.

use std::collections::VecDeque;

use egui::{Align2, Painter, Rect, Shape, Stroke, pos2, vec2};
use hindsight_netcode::Seconds;

use super::hud;
use crate::session::{Effect, Frame};
use crate::ui::draw::Pen;
use crate::ui::theme::{self, faded};

const STEP: Seconds = 0.1;
const STEPS: usize = 80;

#[derive(Clone, Copy)]
pub enum Series {
    RoundTrip,
    Jitter,
    Loss,
    InputMargin,
    InterpolationDelay,
    Corrections,
    Snapshots,
    Down,
    Up,
}

/// Each series, its name and unit, and the least that the top of its plot stands for.
const SERIES: [(Series, &str, &str, f64); 9] = [
    (Series::RoundTrip, "round trip", "ms", 50.0),
    (Series::Jitter, "jitter", "ms", 10.0),
    (Series::Loss, "loss", "%", 10.0),
    (Series::InputMargin, "input margin", "ms", 20.0),
    (Series::InterpolationDelay, "interpolation delay", "ms", 40.0),
    (Series::Corrections, "corrections", "radii", 1.0),
    (Series::Snapshots, "snapshots", "a second", 60.0),
    (Series::Down, "down", "kB/s", 10.0),
    (Series::Up, "up", "kB/s", 10.0),
];

#[derive(Default)]
pub struct Graph {
    samples: VecDeque<[f64; SERIES.len()]>,
    /// The time and the byte counts at the last sample.
    last: Option<(Seconds, u64, u64)>,
    largest_correction: f32,
}

impl Graph {
    pub fn absorb(&mut self, frame: &Frame) {
        for effect in &frame.effects {
            if let Effect::Corrected { from, to } = effect {
                self.largest_correction = self.largest_correction.max(from.distance(*to));
            }
        }
        let timing = frame.net.timing;
        let traffic = frame.net.link;
        let (then, bytes_in, bytes_out) = *self.last.get_or_insert((frame.now, traffic.bytes_in, traffic.bytes_out));
        if frame.now - then < STEP {
            return;
        }
        // Averaged over a few samples, since each holds only a few datagrams.
        let rate = |series: Series, bytes: u64| {
            let rate = bytes as f64 / 1000.0 / (frame.now - then);
            self.samples.back().map_or(rate, |last| 0.7 * last[series as usize] + 0.3 * rate)
        };
        self.samples.push_back([
            1000.0 * traffic.round_trip,
            1000.0 * traffic.jitter,
            (100.0 * traffic.loss).into(),
            1000.0 * timing.input_margin,
            1000.0 * timing.interpolation_delay,
            self.largest_correction.into(),
            timing.snapshot_rate,
            rate(Series::Down, traffic.bytes_in.saturating_sub(bytes_in)),
            rate(Series::Up, traffic.bytes_out.saturating_sub(bytes_out)),
        ]);
        if self.samples.len() > STEPS {
            self.samples.pop_front();
        }
        self.last = Some((frame.now, traffic.bytes_in, traffic.bytes_out));
        self.largest_correction = 0.0;
    }

    /// Every series, down the left of the arena.
    pub fn draw_panel(&self, pen: &Pen, frame: &Frame) {
        let panel = Rect::from_min_size(
            pen.camera.screen.left_top() + vec2(16.0, 58.0),
            vec2(230.0, 12.0 + 42.0 * SERIES.len() as f32),
        );
        let painter = &hud::making_way(pen, frame, panel);
        painter.rect_filled(panel, 6.0, faded(theme::VOID, 0.85));
        for (row, (series, ..)) in SERIES.into_iter().enumerate() {
            self.draw_series(
                painter,
                Rect::from_min_size(panel.min + vec2(10.0, 8.0 + 42.0 * row as f32), vec2(210.0, 36.0)),
                series,
            );
        }
    }

    pub fn draw_series(&self, painter: &Painter, rect: Rect, series: Series) {
        let (_, name, unit, least_top) = SERIES[series as usize];
        let values = Vec::from_iter(self.samples.iter().map(|sample| sample[series as usize]));
        let (top, bottom) =
            values.iter().fold((least_top, 0.0), |(top, bottom), &value| ((1.2 * value).max(top), value.min(bottom)));
        let figure_drop = if rect.width() < 130.0 { 14.0 } else { 0.0 };
        let y = |value: f64| {
            rect.bottom() - (rect.height() - 17.0 - figure_drop) * ((value - bottom) / (top - bottom)) as f32
        };
        let x = |place: usize| rect.right() - rect.width() * (values.len() - 1 - place) as f32 / (STEPS - 1) as f32;
        painter.hline(rect.x_range(), y(0.0), Stroke::new(1.0, theme::WALL));
        let points = values.iter().enumerate().map(|(place, &value)| pos2(x(place), y(value))).collect();
        let is_corrections = matches!(series, Series::Corrections);
        painter.add(Shape::line(points, Stroke::new(1.3, if is_corrections { theme::WARNING } else { theme::ACCENT })));

        // Corrections are brief, so the figure is the largest of the last second.
        let latest =
            values.iter().rev().take(if is_corrections { 10 } else { 1 }).copied().reduce(f64::max).unwrap_or(0.0);
        let figure = format!("{latest:.*} {unit}", if is_corrections { 2 } else { usize::from(latest.abs() < 10.0) });
        let name = if rect.width() < 170.0 { name.trim_start_matches("interpolation ") } else { name };
        hud::write(painter, rect.left_top(), Align2::LEFT_TOP, 12.0, &[(name, theme::DIM)]);
        hud::write(
            painter,
            rect.right_top() + vec2(0.0, figure_drop),
            Align2::RIGHT_TOP,
            12.0,
            &[(&figure, theme::TEXT)],
        );
    }
}
