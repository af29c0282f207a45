//! Every sound, made from a sliding tone and filtered noise.

use std::f32::consts::TAU;

pub const SAMPLE_RATE: i32 = 44_100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sound {
    Beam,
    Scatter,
    Launch,
    Rail,
    Lob,
    Blast,
    Dash,
    Fall,
    Throw,
    Warp,
    Hit,
    Hurt,
    Death,
    Kill,
    Spawn,
    Pickup,
    Chat,
    RoundOver,
    GoodNews,
    BadNews,
    Triumph,
    Tick,
    MatchPoint,
    Heartbeat,
}

/// One layer of a sound.
struct Voice {
    start: f32,
    length: f32,
    /// In hertz, at its start and its end. For noise, this is where the filter cuts off.
    pitch: (f32, f32),
    is_noise: bool,
    level: f32,
}

impl Sound {
    fn voices(self) -> Vec<Voice> {
        let tone = |length, pitch, level| Voice { start: 0.0, length, pitch, is_noise: false, level };
        let noise = |length, pitch, level| Voice { is_noise: true, ..tone(length, pitch, level) };
        let tune = |step: f32, notes: &[f32]| {
            let note = |(index, &hz)| Voice { start: step * index as f32, ..tone(2.5 * step, (hz, hz), 0.25) };
            notes.iter().enumerate().map(note).collect()
        };
        match self {
            Self::Beam => vec![tone(0.11, (1500.0, 280.0), 0.22), noise(0.03, (7000.0, 2000.0), 0.15)],
            Self::Scatter => vec![noise(0.24, (5000.0, 400.0), 0.7), tone(0.12, (170.0, 55.0), 0.45)],
            Self::Launch => vec![noise(0.35, (500.0, 2600.0), 0.6), tone(0.2, (90.0, 210.0), 0.3)],
            Self::Rail => vec![tone(0.4, (2600.0, 140.0), 0.3), noise(0.25, (9000.0, 900.0), 0.45)],
            Self::Lob => vec![tone(0.13, (130.0, 330.0), 0.55), noise(0.06, (900.0, 300.0), 0.4)],
            Self::Blast => vec![noise(0.65, (1900.0, 70.0), 1.3), tone(0.4, (105.0, 32.0), 0.6)],
            Self::Dash => vec![noise(0.18, (700.0, 4200.0), 0.45)],
            Self::Fall => vec![tone(0.6, (900.0, 110.0), 0.3)],
            Self::Throw => vec![tone(0.22, (140.0, 620.0), 0.4), noise(0.3, (600.0, 3000.0), 0.25)],
            Self::Warp => vec![tone(0.25, (1800.0, 300.0), 0.18), tone(0.25, (300.0, 1800.0), 0.18)],
            Self::Hit => vec![tone(0.06, (1900.0, 1900.0), 0.3)],
            Self::Hurt => vec![tone(0.14, (210.0, 90.0), 0.5), noise(0.07, (1500.0, 400.0), 0.4)],
            Self::Death => vec![tone(0.45, (420.0, 48.0), 0.4), noise(0.4, (3200.0, 160.0), 0.6)],
            Self::Kill => tune(0.07, &[988.0, 1319.0]),
            Self::Spawn => vec![tone(0.28, (220.0, 880.0), 0.18)],
            Self::Pickup => tune(0.05, &[523.0, 659.0, 1047.0]),
            Self::GoodNews => tune(0.09, &[523.0, 784.0]),
            Self::BadNews => tune(0.12, &[440.0, 311.0, 440.0, 311.0]),
            Self::Triumph => tune(0.09, &[523.0, 659.0, 784.0, 1047.0, 1319.0]),
            Self::MatchPoint => tune(0.14, &[659.0, 659.0, 880.0]),
            Self::Heartbeat => [0.0, 0.2].map(|start| Voice { start, ..tone(0.14, (95.0, 50.0), 0.55) }).into(),
            Self::Tick => tune(0.06, &[880.0]),
            Self::Chat => tune(0.04, &[784.0]),
            Self::RoundOver => tune(0.16, &[392.0, 523.0, 659.0, 784.0]),
        }
    }

    pub fn render(self) -> Vec<f32> {
        let rate = SAMPLE_RATE as f32;
        let mut samples = Vec::new();
        let mut dice = fastrand::Rng::with_seed(1);
        for Voice { start, length, pitch: (from, to), is_noise, level } in self.voices() {
            let first = (start * rate) as usize;
            let count = (length * rate) as usize;
            samples.resize(samples.len().max(first + count), 0.0);
            let mut phase = 0.0_f32;
            let mut filtered = 0.0;
            for (index, sample) in samples[first..first + count].iter_mut().enumerate() {
                let progress = index as f32 / count as f32;
                let step = TAU * from * (to / from).powf(progress) / rate;
                phase += step;
                filtered += step.min(1.0) * (2.0 * dice.f32() - 1.0 - filtered);
                let wave = if is_noise { filtered } else { phase.sin() + 0.2 * (3.0 * phase).sin() };
                // A ramp of two milliseconds keeps the start from clicking.
                *sample += wave * level * (index as f32 / (0.002 * rate)).min(1.0) * (1.0 - progress).powi(2);
            }
        }
        samples
    }
}
